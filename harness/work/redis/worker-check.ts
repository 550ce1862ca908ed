import { InputError } from '../../formats/input-error.js';
import type { JobOf, Kind, ResultOf } from '../local/jobs.js';
import { ThreadPool } from '../local/thread-pool.js';
import { packResult, unpackReply } from './envelope.js';

/**
 * Repeats on this machine the first job that each worker answers. It is for a gateway that may read more than its
 * fingerprint covers, and finds a worker whose files or environment differ.
 */
export function workerCheck<Name extends Kind>(kind: Name, spec: string | undefined) {
  // The job runs on another thread, since a long one on this thread would make commands to Redis time out.
  const pool = new ThreadPool(spec, 1);
  const checks = new Map<string, Promise<void>>();
  const compare = async (worker: string, job: JobOf<Name>, remote: ResultOf<Name>): Promise<void> => {
    // Packing and unpacking gives the local result the same form as one that crossed Redis.
    const local = unpackReply(kind, { result: packResult(kind, await pool.perform(kind, job)) });
    if (outcomeOf(local) === outcomeOf(remote)) return;
    throw new InputError(
      `the worker ${worker} gave another result than the gateway gives here\n` +
        'the gateway reads something that differs, or is not deterministic; give every worker the files and environment that it has here',
    );
  };
  return {
    /** Settles once that worker's first result has been compared. */
    async verify(worker: string, job: JobOf<Name>, result: ResultOf<Name>): Promise<void> {
      if (!checks.has(worker)) checks.set(worker, compare(worker, job, result));
      await checks.get(worker);
    },
    close: () => pool.destroy(),
  };
}

/** Leaves out the time taken, and the wording of a violation, which may hold paths of that machine. */
function outcomeOf(result: object): string {
  return JSON.stringify(result, (key, value) => {
    if (key === 'elapsedMs' || key === 'lostMs') return undefined;
    return key === 'violation' ? [value.invariant, value.atNs] : value;
  });
}
