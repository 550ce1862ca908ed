import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from '../../src/driver/lock.js';
import { makeFolder } from '../files/write-file.js';
import { InputError } from '../formats/input-error.js';
import type { Shard } from './execute.js';
import { LOG_NAME, logName } from './run-log.js';

const ATTEMPTS = 4;
const PAUSE_MS_MAX = 100;

/**
 * Keeps other sweeps out of a folder, and returns a function that unlocks it. Only the other shards of this sweep may share it.
 * A whole sweep, or a merge, is shard 1 of 1.
 */
export async function lockFolder(folder: string, fingerprint: string, shard: Shard): Promise<() => void> {
  makeFolder(folder);
  for (let attempt = 1; ; attempt++) {
    try {
      return claim(realpathSync(folder), fingerprint, shard);
    } catch (error) {
      if (!(error instanceof Error) || 'syscall' in error) throw error;
      if (attempt === ATTEMPTS) {
        const holder = error.message.replace(/^.* is in use by /s, '').replace('no gateway', 'no sweep');
        throw new InputError(
          `another sweep is writing to ${folder}; wait for it, or give another --out\nthe folder is held by ${holder}`,
        );
      }
    }
    // Two sweeps that start at the same moment may each see the other's lock, and both give up. So wait a random time.
    await sleep(Math.random() * PAUSE_MS_MAX);
  }
}

/** Locks this shard's log, and then tries the lock of every other sweep's log, which also clears a dead sweep's. */
function claim(folder: string, fingerprint: string, shard: Shard): () => void {
  const release = lock(join(folder, logName(fingerprint, shard)));
  try {
    for (const name of readdirSync(folder)) {
      const [log = '', holder] = name.split('.lock.');
      const other = holder === undefined ? undefined : LOG_NAME.exec(log)?.groups;
      if (other === undefined || (other.fingerprint === fingerprint && Number(other.count) === shard.count)) continue;
      lock(join(folder, log))();
    }
    return release;
  } catch (error) {
    release();
    throw error;
  }
}
