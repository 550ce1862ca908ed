import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { BIN, CANCEL_RACE, ROOT, workbench } from './testing/workbench.js';

const { folder, write, gatesim } = workbench();
const FACTORY = '(setup) => new OrderGateway({ ...setup, loggedIn: true })';
const doing = (statement: string) =>
  `export default () => ({ intent() { ${statement} }, receive() {}, position: () => 0 });`;

// An install of gatesim beside the module, which is not the one that runs.
write('node_modules/gatesim/package.json', '{ "name": "gatesim", "main": "index.js" }');
write('node_modules/gatesim/index.js', 'throw new Error("the wrong gatesim")');

test.each([
  ['plain.mjs', `import { OrderGateway } from 'gatesim'; await import('gatesim/harness'); export default ${FACTORY};`],
  ['with space.js', `const { OrderGateway } = require('gatesim'); console.log('hi'); module.exports = ${FACTORY};`],
  ['noisy.mjs', `import { OrderGateway } from 'gatesim'; process.stdout.write('hi'); export default ${FACTORY};`],
  [
    'logger.mjs',
    `import { OrderGateway } from 'gatesim'; import fs, { writeFileSync, writeSync } from 'node:fs';
    writeSync(1, 'hi'); writeFileSync(1, 'hi'); fs.write(1, 'hi', () => {}); export default ${FACTORY};`,
  ],
  [
    'ticking.mjs',
    `import { OrderGateway } from 'gatesim'; setInterval(console.log, 5, 'hi'); export default ${FACTORY};`,
  ],
])('%s runs on the running install, leaves --json clean, and ends', (name, text) => {
  write(name, text);
  const { stdout, status } = gatesim(['run', CANCEL_RACE, '--gateway', name, '--json']);
  expect([status, JSON.parse(stdout)]).toMatchObject([0, { ok: true }]);
});

test.each([
  ['for (;;);', 'endless loop'],
  ['Promise.reject(new Error("lost")); return "sent";', 'threw Error: lost in work that no handler awaits'],
  ['process.exit(0);', 'called process.exit(0)'],
  ['throw new Error("oops");', /threw Error: oops at .*bad\.ts:1/],
])('a module that does %s fails, with the scenario', (statement, message) => {
  write('bad.ts', doing(statement));
  const { status, stdout } = gatesim(['run', CANCEL_RACE, '--gateway', './bad.ts'], { GATESIM_TIMEOUT: '300ms' });
  expect(stdout).toMatch(message);
  expect(stdout).toContain('cancel-race.yaml --seed 1 --gateway ./bad.ts');
  expect(status).toBe(1);
});

test('a worker thread comes out of an endless loop too, again and again', async () => {
  const built = (path: string) => JSON.stringify(pathToFileURL(join(ROOT, 'dist/harness', path)));
  const program = `
    import { parentPort, workerData } from 'node:worker_threads';
    import { readScenario, simulate } from ${built('index.js')};
    import { loadSubject } from ${built('adapters/load-subject.js')};
    const gateway = await loadSubject(workerData.spec);
    const run = () => simulate(readScenario(workerData.file), { gateway });
    parentPort.postMessage([await run(), await run()].map(({ violations }) => violations[0].message));`;
  const workerData = { spec: write('loop.ts', doing('for (;;);')), file: CANCEL_RACE };
  const worker = new Worker(write('worker.mjs', program), { workerData, env: { GATESIM_TIMEOUT: '300ms' } });
  const [[messages]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
  expect(messages).toEqual(Array(2).fill(expect.stringContaining('endless loop')));
});

test("gatesim's own output still reaches a stdout that is a file", () => {
  const output = write('output.json', '');
  const args = [BIN, 'run', CANCEL_RACE, '--gateway', write('idle.ts', doing("return 'sent';")), '--json'];
  const descriptor = openSync(output, 'w');
  spawnSync(process.execPath, args, { cwd: folder, stdio: ['ignore', descriptor, 'ignore'] });
  closeSync(descriptor);
  expect(JSON.parse(readFileSync(output, 'utf8'))).toMatchObject({ ok: false });
});
