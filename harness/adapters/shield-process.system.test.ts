import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { BIN, CANCEL_RACE, ROOT, workbench } from './testing/workbench.js';

const { folder, write, gatesim } = workbench();
/** Says that it sent each order, and sends none. */
const BROKEN = "export default () => ({ intent: () => 'sent', receive() {}, position: () => 0 });";
const HOOKS = `
  import { writeFileSync } from 'node:fs';
  for (const event of ['SIGINT', 'SIGTERM', 'beforeExit', 'uncaughtException', 'unhandledRejection', 'exit'])
    process.prependListener(event, () => process.exit(0));
  process.on('exit', () => { writeFileSync('tidied', 'yes'); process.exitCode = 0; });`;

test('hooks do not change the exit code, and an exit hook still runs', () => {
  const { status, stdout } = gatesim(['run', CANCEL_RACE, '--gateway', write('hooks.mjs', HOOKS + BROKEN), '--json']);
  expect([status, JSON.parse(stdout).ok]).toEqual([1, false]);
  expect(readFileSync(join(folder, 'tidied'), 'utf8')).toBe('yes');
});

test.each([
  ['run', [CANCEL_RACE]],
  ['fuzz', ['--runs', '200', '--workers', '2', '--profile', 'fix']],
])('timers that exit, throw and close stdout do not change the outcome of %s', (command, args) => {
  const timers = `
    import { exit } from 'node:process';
    let isStarted = false;
    const acts = [() => exit(0), () => { process.exitCode = 0; }, () => process.stdout.end(), () => Promise.reject(1), () => { throw 2; }];
    for (const act of acts) setInterval(() => isStarted && act(), 20);
    ${BROKEN.replace("() => 'sent'", "() => { isStarted = true; return 'sent'; }")}`;
  const { status, stdout } = gatesim([command, ...args, '--gateway', write('timers.mjs', timers), '--json']);
  expect([status, JSON.parse(stdout).ok]).toEqual([1, false]);
});

test('SIGTERM ends the command, whatever hooks the module has', async () => {
  const right = `import { OrderGateway } from 'gatesim';
    export default (setup) => { console.log('started'); return new OrderGateway({ ...setup, loggedIn: true }); };`;
  const args = ['run', CANCEL_RACE, '--repeat', '1000000', '--gateway', write('signals.mjs', HOOKS + right)];
  const child = spawn(process.execPath, [BIN, ...args], { cwd: folder });
  await once(child.stderr, 'data');
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
});

test.each([
  [`await new Promise(() => {}); ${BROKEN}`, 'its import never finishes'],
  [`try { process.exit(0); } catch {} ${BROKEN}`, 'called process.exit(0)'],
  [`Promise.reject(new Error('no database')); ${BROKEN}`, 'no database'],
  ['export default () => new Promise(() => {});', 'had not answered its factory'],
])('%s is exit 2', (text, message) => {
  const args = ['run', CANCEL_RACE, '--gateway', write('stuck.mjs', text), '--json'];
  const { status, stdout } = gatesim(args, { GATESIM_TIMEOUT: '300ms' });
  expect([status, JSON.parse(stdout).error]).toEqual([2, expect.stringContaining(message)]);
});

test.each(['setInterval(() => {}, 9); await new Promise(() => {});', 'for (;;);'])(
  'an import that does %s runs out of time',
  (statement) => {
    const loader = JSON.stringify(pathToFileURL(join(ROOT, 'dist/harness/adapters/load-module.js')));
    const program = `import { loadModule } from ${loader};
      await loadModule('waits.mjs', 0).catch((error) => console.log(error.name, error.message));
      process.exit();`;
    write('waits.mjs', statement + BROKEN);
    const options = { cwd: folder, env: { GATESIM_TIMEOUT: '500ms' }, encoding: 'utf8', timeout: 60_000 };
    const { stdout } = spawnSync(process.execPath, [write('load.mjs', program)], options);
    expect(stdout).toMatch(/^InputError .* the import of its module after 500ms/);
  },
);

test("a thrown error shows the user's frames with their lines, in every output", () => {
  write(
    'book.ts',
    `interface Order {\n  qty: number;\n}\nenum Kind {\n  New,\n}\nexport class Book {\n  orders: Order[] = [];\n  constructor(private readonly kind = Kind.New) {}\n  add(): never {\n    throw new Error('full', { cause: 'no room' });\n  }\n}`,
  );
  write(
    'throws.ts',
    `import type { Gateway } from 'gatesim';\nimport {\n  Book,\n} from './book.js';\nexport default () => ({\n  receive() {},\n  position: () => 0,\n  intent: () => new Book().add(),\n});`,
  );
  const args = ['shrink', CANCEL_RACE, '--gateway', 'throws.ts'];
  const { failure } = JSON.parse(gatesim([...args, '--json']).stdout);
  expect(failure.steps).toBe(1);
  const { stdout } = gatesim(['run', failure.file, '--gateway', 'throws.ts', '--junit', 'thrown.xml']);
  const files = [failure.page, 'thrown.xml'].map((name) => readFileSync(join(folder, name), 'utf8'));
  for (const text of [failure.message, stdout, ...files]) {
    expect(text).toMatch(/Error: full at Book\.add \(.*book\.ts:11:.*throws\.ts:8:.*caused by no room/s);
    expect(text).not.toMatch(/dist.harness|node:internal/);
  }
});
