import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { junitXml } from '../report/junit.js';
import { formatNumber, plural, printable, shellCommand, slug, table, wrap } from './text.js';

test('a shell reads a command back as the same words', () => {
  const words = ['a b', "it's", '$HOME', '*', '', '~', 'a;b', 'plain=1'];
  const printed = execFileSync('sh', ['-c', shellCommand(['printf', '%s\\n', ...words])], { encoding: 'utf8' });
  expect(printed).toBe(`${words.join('\n')}\n`);
});

test('names lose what would steer a terminal or leave a folder', () => {
  expect(printable('a\u001b[2J\r\n\tb')).toBe('a�[2J�\n\tb');
  expect(['../A b', '…'].map(slug)).toEqual(['a-b', 'scenario']);
});

test('counts and columns', () => {
  expect([plural(1, 'run'), plural(2000, 'run')]).toEqual(['1 run', '2,000 runs']);
  expect(
    table(
      [
        ['a', '1'],
        ['bbb', '22'],
      ],
      [0],
    ),
  ).toEqual(['a     1', 'bbb  22']);
});

test('text wraps at spaces, counts wide letters twice, and says when it is cut', () => {
  expect(wrap('one two three', 7, 3)).toEqual(['one two', 'three']);
  expect(wrap('注文注文', 4, 3)).toEqual(['注文', '注文']);
  expect(wrap('x'.repeat(99), 4, 2)).toEqual(['xxxx', 'xxx…']);
  expect(wrap('', 4, 2)).toEqual([]);
});

test('JUnit XML counts its cases, and keeps text as text', () => {
  const failure = { type: 'expect', message: '"', detail: '</failure>\u0000' };
  const xml = junitXml('s', [{ name: 'a' }, { name: '<b>', failure }, { name: 'c', skipped: '&' }]);
  expect(xml).toContain('<testsuite name="s" tests="3" failures="1" skipped="1">');
  expect(xml).toContain('name="&#60;b&#62;"><failure type="expect" message="&#34;">&#60;/failure&#62;�</failure>');
  expect(xml).toContain('<skipped message="&#38;"/>');
});

test('numbers are written with no exponent', () => {
  expect([1e-8, -1.25e-7, 0.3, 5, 1e21, Number.NaN].map(formatNumber).join(' ')).toBe(
    '0.00000001 -0.000000125 0.3 5 1000000000000000000000 NaN',
  );
});
