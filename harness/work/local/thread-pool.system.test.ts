import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CANCEL_RACE, ROOT, workbench } from '../../adapters/testing/workbench.js';
import { CRITERIA, GRID, JITTERY, PACED_GATEWAY, rowsOf } from '../../sweep/testing/floods.js';
import { savedRuns, startGatesim, until } from '../testing/processes.js';

const { folder, write, gatesim } = workbench();
const jittery = write('jittery.yaml', JITTERY);

function isGone(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // Where nothing reaps orphans, the dead stay in the table.
    return /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch (error) {
    return error.code === 'ESRCH';
  }
}

test.each(['its end', 'SIGINT', 'SIGKILL'])("no exec: gateway outlives a sweep's threads after %s", async (end) => {
  const pids = write(`${end}.pids`, '');
  const program = join(ROOT, 'harness/adapters/testing/stdio-gateway.mjs');
  const gateway = `exec:echo $$ >> "${pids}"; "${process.execPath}" "${program}"; sleep 600`;
  const args = ['--gateway', gateway, '--workers', '2', '--seeds', end === 'its end' ? '8' : '10000', '--out', end];
  const { child, ended } = startGatesim(['sweep', CANCEL_RACE, ...args], folder);
  const started = () => readFileSync(pids, 'utf8').split('\n').filter(Boolean).map(Number);
  await until(() => started().length === 3);
  if (end !== 'its end') child.kill(end);
  expect(await ended).toBe(end === 'its end' ? 0 : end);
  await until(() => started().every(isGone));
});

test('Ctrl-C leaves only the saved runs, and the same command goes on from them', async () => {
  const [out, args] = [join(folder, 'stopped'), ['sweep', jittery, ...GRID, '--seeds', '100', '--out', 'stopped']];
  const { child, ended } = startGatesim([...args, '--workers', '2'], folder);
  await until(() => savedRuns(out) > 0);
  child.kill('SIGINT');
  expect(await ended).toBe('SIGINT');
  expect(readdirSync(out)).toEqual([expect.stringMatching(/^sweep-\w+\.1-of-1\.log$/)]);
  const saved = savedRuns(out);
  expect(gatesim([...args, '--workers', '1']).stdout).toContain(`resuming after ${saved} of 400 runs`);
  expect(rowsOf(out).map(({ seed }) => Number(seed))).toEqual(Array.from({ length: 400 }, (_, run) => 1 + (run % 100)));
});

test('bad input that only a thread meets is still bad input', () => {
  const guard = "import { isMainThread } from 'node:worker_threads';\nif (!isMainThread) throw new Error('not here');";
  const { status, stderr } = gatesim([
    'sweep',
    jittery,
    '--gateway',
    write('g.ts', guard + PACED_GATEWAY),
    '--workers',
    '2',
  ]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: --gateway .*not here\n$/)]);
});

test.each([
  ['bug:replace-forgets-partial', []],
  ['bug:cancel-frees-exposure', ['--keep-going', '--runs', '130', '--profile', 'fix']],
])('fuzzing %s %j gives the same failures for any number of workers', (bug, flags) => {
  const [one, three] = ['1', '3'].map((workers) => {
    const json = JSON.parse(gatesim(['fuzz', '--gateway', bug, ...flags, '--workers', workers, '--json']).stdout);
    return { json, saved: json.failures.map(({ file }) => readFileSync(join(folder, file), 'utf8')) };
  });
  expect(one.json.failure.steps).toBeLessThanOrEqual(8);
  expect(three).toEqual(one);
});

test("a user's gateway has its own options varied on threads, and their text is no formula", () => {
  const args = [
    'sweep',
    write('@a.yaml', JITTERY),
    '--gateway',
    write('paced.ts', PACED_GATEWAY),
    '--set',
    'gateway.burst=1',
  ];
  const vary = ['--vary', 'gateway.options.pace=20,30,90', '--vary', 'gateway.options.note="=1+1\\n2"'];
  const { stdout } = gatesim([
    ...args,
    ...vary,
    ...CRITERIA,
    '--seeds',
    '2',
    '--workers',
    '2',
    '--out',
    'own',
    '--json',
  ]);
  expect(JSON.parse(stdout).best.params['gateway.options.pace']).toBe(30);
  for (const name of ['results.csv', 'cells.csv'])
    expect(rowsOf(join(folder, 'own'), name)[0]).toMatchObject({
      'gateway.options.note': "'=1+1\n2",
      scenario: "'@a",
    });
  expect(gatesim([...args, '--vary', 'gateway.options.pase=1,2']).stderr).toContain('did you mean "pace"?');
});
