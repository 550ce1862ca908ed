import { availableParallelism } from 'node:os';
import type { Subject } from '../world/subject.js';
import { type JobOf, type Kind, perform, type ResultOf } from './jobs.js';
import { inThisThread, type Runner } from './runner.js';

export interface WorkFlags {
  readonly workers?: number | undefined;
}

/** Jobs under way for each thread, so that one slow job leaves no thread idle. */
const LOOK_AHEAD = 4;

/** The runner that the flags ask for. No more threads are started than there can be jobs. */
export async function openRunner<Name extends Kind>(
  kind: Name,
  gateway: Subject,
  flags: WorkFlags,
  jobsMax: number,
): Promise<Runner<JobOf<Name>, ResultOf<Name>>> {
  const threads = Math.min(flags.workers ?? availableParallelism(), jobsMax);
  if (threads <= 1) return inThisThread((job) => perform(kind, job, gateway));
  const pool = new (await import('./thread-pool.js')).ThreadPool(gateway.spec, threads);
  return { width: LOOK_AHEAD * threads, run: (job) => pool.run(kind, job), close: () => pool.close() };
}
