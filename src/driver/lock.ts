import { closeSync, mkdirSync, openSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';

const heldHere = new Set<string>();

/**
 * Keeps other processes off a file or a folder, and returns the function that releases it. Node has no `flock`, so each
 * claimant first leaves a file with its name and then looks for others: of two that race, at least one sees the other.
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

/** Makes the journal if there is none, and locks it under its real path, so that a symbolic link cannot get round the lock. */
export function lockJournal(given: string): { path: string; release(): void } {
  mkdirSync(dirname(given), { recursive: true });
  closeSync(openSync(given, 'a', 0o600));
  const path = realpathSync(given);
  return { path, release: lock(path) };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
