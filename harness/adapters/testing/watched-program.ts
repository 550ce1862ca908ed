import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellCommand } from '../../formats/text.js';
import { ROOT } from './workbench.js';

function isRunning(pid: string): boolean {
  try {
    process.kill(Number(pid), 0);
    // A zombie has ended; a container may have nobody to reap it.
    return !existsSync('/proc/self') || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

/** The stdio gateway, which writes the id of each of its processes to this file. */
export function stdioGateway(pidFile: string) {
  const pids = () => readFileSync(pidFile, 'utf8').split('\n').filter(Boolean);
  return {
    spec: `exec:${shellCommand([process.execPath, join(ROOT, 'harness/adapters/testing/stdio-gateway.mjs'), pidFile])}`,
    pids,
    running: () => pids().filter(isRunning),
  };
}
