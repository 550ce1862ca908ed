import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, workbench } from '../adapters/testing/workbench.js';
import { gatesim } from './testing/gatesim.js';

const { folder, write } = workbench();
const RACE = join(ROOT, 'scenarios/basics/cancel-crosses-fill.yaml');
const QUOTER = [join(ROOT, 'scenarios/basics/quoter.yaml'), '--set', 'strategy.orders=200', '--set', 'expect={}'];
const ONE_ORDER = 'steps: [{ at: 0us, new: { id: A, side: buy, qty: 1, price: 1 } }]\n';
const run = (...args) => gatesim('run', '--out', folder, ...args);

test('a pass is exit 0, and --json prints one object and nothing else', async () => {
  const { code, error, json } = await run(RACE, '--json', '--seed', '7');
  const metrics = { position: 100, venuePosition: 100, maxPosition: 100, orders: 1, races: 1, refusedExposure: 1 };
  const name = 'A cancelled order counts until the venue answers';
  expect([code, error]).toEqual([0, '']);
  expect(json).toMatchObject({
    ok: true,
    runs: [{ name, ok: true, seed: 7, traceHash: expect.stringMatching(/^[\da-f]{8,}$/), violations: [], metrics }],
  });
});

test('a violation is exit 1, with the messages that led to it and a command that reproduces it', async () => {
  const { code, out } = await run(RACE, '--gateway', 'bug:cancel-frees-exposure');
  expect([code, out]).toEqual([
    1,
    expect.stringMatching(/position-limit[\s\S]*new B buy 100[\s\S]*0 passed, 1 failed/),
  ]);
  const again = await gatesim(.../replay +gatesim (.*)/.exec(out)[1].split(' '), '--json');
  expect(again).toMatchObject({ code: 1, json: { ok: false, runs: [{ ok: false, metrics: { maxPosition: 200 } }] } });
  expect(again.json.runs[0].violations).toContainEqual(
    expect.objectContaining({ invariant: 'position-limit', atNs: 700_000, message: expect.any(String) }),
  );
});

test('in a folder, a failed expectation fails the run and the rest still run', async () => {
  write('suite/a.yaml', `${ONE_ORDER}expect: { position: 1 }\n`);
  write('suite/b.yaml', ONE_ORDER);
  const junit = join(folder, 'junit.xml');
  const { code, json } = await run(join(folder, 'suite'), '--junit', junit, '--json');
  expect([code, json.runs.map(({ ok }) => ok)]).toEqual([1, [false, true]]);
  expect(readFileSync(junit, 'utf8').match(/<(testcase|failure)\b/g)).toEqual(['<testcase', '<failure', '<testcase']);
});

test('the seed fixes the trace hash, and tracing does not change it', async () => {
  const hashOf = async (...flags) => (await run(...QUOTER, '--json', ...flags)).json.runs[0].traceHash;
  const hash = await hashOf('--seed', '1');
  expect(await hashOf('--seed', '1', '--trace')).toBe(hash);
  expect(await hashOf('--seed', '2')).not.toBe(hash);
});

test('--trace prints a run that passes', async () => {
  expect((await run(RACE, '--trace')).out).toMatch(/new A buy 100.*cancel A.*new #0 [^\n]*a last order/s);
});

test('output goes through a link, and does not replace it', async () => {
  const target = write('target.xml', '');
  symlinkSync(target, join(folder, 'link.xml'));
  await run(RACE, '--junit', join(folder, 'link.xml'));
  expect(readFileSync(target, 'utf8')).toContain('<testcase');
});

mkdirSync(join(folder, 'empty'));

test.each([
  ['a missing file', [join(folder, 'none.yaml')], 'none.yaml'],
  ['an empty folder', [join(folder, 'empty')], 'empty'],
  ['a typo, before any file is run', [RACE, write('typo.yaml', `${ONE_ORDER}gatewy: {}\n`)], /typo\.yaml:2.*gateway/],
  ['a wrong --set', [RACE, '--set', 'gateway.rte=1'], 'rate'],
  ['a wrong --gateway', [RACE, '--gateway', './none.js'], 'none.js'],
  ['an unknown flag', [RACE, '--sed', '1'], '--seed'],
  ['two gateways', [RACE, '--gateway', 'bug:bust-ignored', '--gateway', 'bug:ids-roll-back'], 'one gateway'],
  ['a --junit that would overwrite a scenario', ['--junit', write('kept.yaml', ONE_ORDER), RACE], 'XML file'],
  ['a --junit that is a folder', [RACE, '--junit', folder], 'XML file'],
  ['an --out that is a file', [RACE, '--out', RACE], 'name of a folder'],
  ['an endless --jitter', [RACE, '--jitter', '90d'], 'at most 1h'],
  ['no path', [], 'paths'],
])('%s is exit 2, with no stack trace', async (_, args, advice) => {
  const { code, out, error } = await run(...args);
  expect([code, out]).toEqual([2, '']);
  expect(error).toMatch(advice);
  expect(error).not.toMatch(/^\s+at /m);
  expect((await run(...args, '--json')).json).toEqual({ ok: false, error: expect.stringMatching(advice) });
});
