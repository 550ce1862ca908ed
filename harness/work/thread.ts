import { workerData } from 'piscina';
import { loadSubject } from '../adapters/load-subject.js';
import type { Subject } from '../world/subject.js';
import { type JobOf, type Kind, perform, type Reply, type ResultOf, replyTo } from './jobs.js';

let gateway: Promise<Subject> | undefined;

/** What each worker thread runs. An `exec:` gateway's process dies with the thread, which holds its lifeline. */
export default function work({ kind, job }: { kind: Kind; job: JobOf<Kind> }): Promise<Reply<ResultOf<Kind>>> {
  return replyTo(async () => {
    gateway ??= loadSubject((workerData as { spec: string | undefined }).spec);
    return perform(kind, job, await gateway);
  });
}
