import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { stdioGateway } from './testing/watched-program.js';
import { BIN, CANCEL_RACE, workbench } from './testing/workbench.js';

const { write } = workbench();

test.each(['SIGINT', 'SIGKILL'] as const)('after %s a hung process is gone, with its children', async (signal) => {
  const { spec, running } = stdioGateway(write('pids', ''));
  const args = [BIN, 'run', CANCEL_RACE, '--gateway', spec, '--set', 'gateway.options.fault=hang'];
  const command = spawn(process.execPath, args, { env: { ...process.env, GATESIM_TIMEOUT: '50s' } });
  await expect.poll(running, { timeout: 30_000 }).toHaveLength(2);
  command.kill(signal);
  await expect.poll(running, { timeout: 10_000 }).toEqual([]);
});
