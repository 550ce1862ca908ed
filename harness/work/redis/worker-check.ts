import { InputError } from '../../formats/input-error.js';
import type { JobOf, Kind, ResultOf } from '../local/jobs.js';
import { ThreadPool } from '../local/thread-pool.js';
import { packResult, unpackReply } from './envelope.js';

/**
 * Repeats on this machine the first job that each worker answers. It is for a gateway that may read more than its
 * fingerprint covers, and finds a worker whose files or environment differ.
 */
export class WorkerCheck<Name extends Kind> {
  /** The job runs on another thread, since a long one on this thread would make commands to Redis time out. */
  private readonly pool: ThreadPool;
  private readonly checks = new Map<string, Promise<void>>();

  constructor(
    private readonly kind: Name,
    spec: string | undefined,
  ) {
    this.pool = new ThreadPool(spec, 1);
  }

  /** Settles once that worker's first result has been compared. */
  verify(worker: string, job: JobOf<Name>, result: ResultOf<Name>): Promise<void> {
    const check = this.checks.get(worker) ?? this.compare(worker, job, result);
    this.checks.set(worker, check);
    return check;
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private async compare(worker: string, job: JobOf<Name>, remote: ResultOf<Name>): Promise<void> {
    const { kind } = this;
    // Packing and unpacking gives the local result the same form as one that crossed Redis.
    const local = unpackReply(kind, { result: packResult(kind, await this.pool.run(kind, job)) });
    if (outcomeOf(local) === outcomeOf(remote)) return;
    throw new InputError(
      `the worker ${worker} gave another result than the gateway gives here\n` +
        'the gateway reads something that differs, or is not deterministic; give every worker the files and environment that it has here',
    );
  }
}

/** Leaves out the time taken, and the wording of a violation, which may hold paths of that machine. */
function outcomeOf(result: object): string {
  return JSON.stringify(result, (key, value) => {
    if (key === 'elapsedMs' || key === 'lostMs') return undefined;
    return key === 'violation' ? [value.invariant, value.atNs] : value;
  });
}
