import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { runGuide } from './run-guide.js';

const folder = mkdtempSync(join(tmpdir(), 'gatesim-'));
afterAll(() => rmSync(folder, { recursive: true }));

function run(...blocks: [fence: string, body: string][]) {
  const path = join(folder, 'guide.md');
  writeFileSync(path, blocks.map(([fence, body]) => `\`\`\`${fence}\n${body}\n\`\`\`\n`).join('\n'));
  return runGuide(path);
}

test('blocks share a directory and variables, and may be skipped or expected to fail', () => {
  const ran = run(
    ['sh', 'mkdir inner; cd inner; export WORD=kept'],
    ['sh skip', 'false'],
    ['sh exit=3', 'echo "$WORD in $(basename "$PWD")"; exit 3'],
    ['text output', 'kept … inner'],
  );
  expect(ran.map(({ output }) => output)).toEqual(['', 'kept in inner\n']);
});

test('a guide that has gone wrong fails, with the line', () => {
  expect(() => run(['sh', 'false\ntrue'])).toThrow('guide.md:1: expected exit 0, got 1');
  expect(() => run(['sh exit=1', 'true'])).toThrow('expected exit 1, got 0');
  expect(() => run(['sh', 'echo a'], ['text output', 'b'])).toThrow('guide.md:5: the output lacks "b"');
  expect(() => run(['sh skp', 'true'])).toThrow('unknown mark');
  expect(() => run(['sh skip', 'true'])).toThrow('no sh block');
});
