import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';

const heldHere = new Set<string>();

/**
 * Keeps other processes off a journal, and returns the way to let go. Node has no `flock`, so each claimant first
 * leaves a file with its name and then looks for others: of two that race, at least one sees the other.
 */
export function lock(path: string): () => void {
  const host = encodeURIComponent(hostname());
  const prefix = `${basename(path)}.lock.`;
  const own = `${path}.lock.${process.pid}.${threadId}.${host}`;
  if (heldHere.has(path)) throw new Error(`${path} is in use by this process`);
  writeFileSync(own, '');
  heldHere.add(path);
  const release = (): void => {
    heldHere.delete(path);
    rmSync(own, { force: true });
  };
  for (const name of readdirSync(dirname(path))) {
    const claim = join(dirname(path), name);
    const [, pid, itsHost] = (name.startsWith(prefix) && /^(\d+)\.\d+\.(.*)$/.exec(name.slice(prefix.length))) || [];
    if (pid === undefined || claim === own) continue;
    if (itsHost !== host || isAlive(Number(pid))) {
      release();
      throw new Error(`${path} is in use by process ${pid} on ${itsHost}; if that is no gateway, delete ${claim}`);
    }
    rmSync(claim, { force: true });
  }
  return release;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
