import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fix, HEALTHY } from '../logs/testing/logs.js';
import { scratchFolder } from '../scenario/testing/folder.js';
import { gatesim } from './testing/gatesim.js';

const { folder, save } = scratchFolder();
const read = (file) => readFileSync(file, 'utf8');
const RACE = 'examples/cancel-race.yaml';
const LOG = 'examples/incident/session.log';
const BUG = ['--gateway', 'bug:cancel-frees-exposure'];
const MINE = 'my own notes\n';

test.each([
  ['run', [RACE, ...BUG, '--journal'], ['cancel-race.html', 'cancel-race.journal.jsonl']],
  ['run', [RACE, '--fix-log', '--set', 'venue.profile=fix'], ['cancel-race.fix.log']],
  ['shrink', [RACE, ...BUG], ['cancel-race.shrunk.yaml']],
  ['races', ['--orders', '50', '--latency', '1ms'], ['races.svg']],
  ['audit', [LOG], ['audit.html']],
  [
    'sweep',
    [RACE, '--vary', 'gateway.rate=100,200', '--seeds', '1', '--workers', '1'],
    ['report.html', 'results.csv', 'cells.csv'],
  ],
])(
  "%s saves beside a user's files, and then replaces only its own (%#)",
  async (command, args, names) => {
    const out = join(folder, names[0].replaceAll('.', '-'));
    const files = names.map((name) => save(MINE, join(names[0].replaceAll('.', '-'), name)));
    for (const _ of ['first', 'again']) {
      const printed = (await gatesim(command, ...args, '--out', out)).out;
      for (const file of files) expect(printed).toContain(file.replace(/\.\w+$/, '.new$&'));
    }
    expect(files.map(read)).toEqual(files.map(() => MINE));
  },
  30_000,
);

test("a saved failure is the user's once it is edited", async () => {
  const shrink = async () => (await gatesim('shrink', RACE, ...BUG, '--out', folder, '--json')).json.failure;
  const { file, page } = await shrink();
  const edited = read(file).replace(/qty: \d+/, 'qty: 77');
  writeFileSync(file, edited);
  const second = await shrink();
  expect(read(file)).toBe(edited);
  expect(second.page).not.toBe(page);
  expect((await gatesim('run', second.file, ...BUG, '--out', folder)).code).toBe(1);
});

test.each([
  ['--latencies', ['audit', LOG], 'latency_ns\n1200\n'],
  ['--latencies', ['audit', LOG], read(LOG)],
  [
    '--junit',
    ['run', RACE],
    '<?xml version="1.0"?>\n<testsuites tests="1">\n  <testsuite name="mine"/>\n</testsuites>',
  ],
  ['--junit', ['fuzz'], MINE],
])("%s refuses a user's file, or a link to it, before any work (%#)", async (flag, args, content) => {
  const file = save(content, 'mine.txt');
  const link = join(folder, `link-${content.length}`);
  symlinkSync(file, link);
  for (const path of [file, link]) {
    const { code, out, error } = await gatesim(...args, flag, path, '--out', folder);
    expect({ code, out }).toEqual({ code: 2, out: '' });
    expect(error).toContain(`${path} exists`);
  }
  expect(read(file)).toBe(content);
});

test('--junit and --latencies replace their own earlier output, and an empty file', async () => {
  const [junit, samples] = [save('', 'junit.xml'), join(folder, 'samples.csv')];
  await gatesim('run', RACE, '--junit', junit, '--out', folder);
  await gatesim('run', RACE, ...BUG, '--junit', junit, '--out', folder);
  expect(read(junit)).toContain('<failure');
  await gatesim('audit', LOG, '--latencies', samples, '--out', folder);
  await gatesim('audit', save(`${fix(HEALTHY).join('\n')}\n`, 'healthy.log'), '--latencies', samples, '--out', folder);
  expect(read(samples)).toBe('latency_ns\n500000\n');
});
