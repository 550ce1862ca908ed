import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { start, until } from '../harness/work/testing/processes.js';
import { startRedis } from '../harness/work/testing/redis-server.js';
import { packInto } from './testing/pack.js';
import { PROJECT_ROOT } from './testing/run-guide.js';

const TSC = join(PROJECT_ROOT, 'node_modules/typescript/bin/tsc');
const INSTALL_REDIS = 'install bullmq@6 ioredis@6';

const SOURCES = {
  'a tarball': (folder) => {
    packInto(folder);
    return `./${readdirSync(folder).find((name) => name.endsWith('.tgz'))}`;
  },
  'a git URL': () => `git+${pathToFileURL(PROJECT_ROOT)}`,
};

const TYPED = `
import { OrderGateway, type IntentResult } from 'gatesim';
import { readScenario, simulate } from 'gatesim/harness';
const sent: number = (await simulate(readScenario('a.yaml'))).metrics.sent;
// @ts-expect-error a result is one of a few words
const result: IntentResult = 'maybe';
// @ts-expect-error a gateway must be given its setup
new OrderGateway();
`;

test.each(Object.entries(SOURCES))(
  'installed from %s, it works outside the checkout',
  { timeout: 400_000 },
  async (_name, sourceIn) => {
    const folder = mkdtempSync(join(tmpdir(), 'gatesim-install-'));
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }), 120_000);
    const run = (program, words) => {
      const { status, stdout, stderr } = spawnSync(program, words, { cwd: folder, encoding: 'utf8' });
      expect(status, `${program} ${words.join(' ')}\n${stdout}${stderr}`).toBe(0);
      return stdout;
    };
    const bin = join(folder, 'node_modules/.bin/gatesim');
    const gatesim = (line) => JSON.parse(run(bin, [...line.split(' '), '--json']));

    writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
    run('npm', ['install', '--prefer-offline', '--no-audit', sourceIn(folder)]);

    expect(gatesim('init').written).toContain('gatesim/adapter.ts');
    expect(gatesim('run node_modules/gatesim/scenarios').runs.length).toBeGreaterThan(70);
    expect(gatesim('fuzz --gateway ./gatesim/adapter.ts --profile generic --runs 200 --workers 2').runs).toBe(200);
    const sweep = gatesim(
      'sweep gatesim/scenarios/cancel-race.yaml --vary gateway.rate=500,1000 --seeds 2 --maximize sent --workers 2',
    );
    expect(sweep.best.params).toHaveProperty(['gateway.rate']);

    writeFileSync(join(folder, 'typed.ts'), TYPED);
    const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2022 typed.ts gatesim/adapter.ts';
    run(process.execPath, [TSC, ...flags.split(' ')]);

    // With `skipLibCheck` a missing package is no error, so the files that the types reach are read instead.
    const typeFiles = run(process.execPath, [TSC, '--listFilesOnly', ...flags.split(' ')])
      .trim()
      .split('\n');
    const ownTypes = typeFiles.filter((file) => file.includes('node_modules/gatesim/'));
    expect(ownTypes.length).toBeGreaterThan(20);
    expect(ownTypes.filter((file) => /from ['"](bullmq|ioredis)/.test(readFileSync(file, 'utf8')))).toEqual([]);

    for (const name of ['bullmq', 'ioredis']) expect(existsSync(join(folder, 'node_modules', name))).toBe(false);
    const { url } = await startRedis(folder);
    for (const command of ['fuzz', 'worker']) {
      const { status, stderr } = spawnSync(bin, [command, '--redis', url], { cwd: folder, encoding: 'utf8' });
      expect([status, stderr]).toEqual([2, expect.stringContaining(`npm ${INSTALL_REDIS}\n`)]);
    }
    run('npm', [...INSTALL_REDIS.split(' '), '--prefer-offline', '--no-audit']);
    const worker = start(bin, ['worker', '--workers', '1', '--redis', url], folder);
    await until(() => worker.output().includes('taking jobs'));
    expect(gatesim(`fuzz --profile generic --runs 200 --redis ${url}`).runs).toBe(200);
  },
);
