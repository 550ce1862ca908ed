import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { BIN } from '../../adapters/testing/workbench.js';

export interface Started {
  readonly child: ChildProcess;
  /** stdout and stderr so far. */
  output(): string;
  readonly ended: Promise<number | string>;
}

/** It is killed when the test ends. */
export function start(command: string, args: string[], cwd: string, env = {}): Started {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env } });
  let output = '';
  for (const pipe of [child.stdout, child.stderr]) pipe.on('data', (text) => (output += text));
  const ended = new Promise<number | string>((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => resolve(code ?? signal));
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, output: () => output, ended };
}

export const startGatesim = (args: string[], cwd: string, env = {}) =>
  start(process.execPath, [BIN, ...args], cwd, env);

export const until = (isTrue: () => unknown) => vi.waitUntil(isTrue, { timeout: 60_000, interval: 5 });

/** How many runs the sweep that writes to this folder has saved. */
export function savedRuns(folder: string): number {
  const log = existsSync(folder) ? readdirSync(folder).find((name) => name.endsWith('.log')) : undefined;
  return log === undefined ? 0 : readFileSync(join(folder, log), 'utf8').split('\n').length - 2;
}
