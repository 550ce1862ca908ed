import { workerData } from 'piscina';
import { loadSubject } from '../../adapters/load-subject.js';
import { type JobOf, type Kind, perform, type Reply, type ResultOf, replyTo } from './jobs.js';

// The gateway is loaded at once, while the files are still those that were fingerprinted. The first job reports a failure.
const gateway = loadSubject((workerData as { spec: string | undefined }).spec);
gateway.catch(() => {});

/** What each worker thread runs. An `exec:` gateway's process is killed when the thread ends. */
export default function work({ kind, job }: { kind: Kind; job: JobOf<Kind> }): Promise<Reply<ResultOf<Kind>>> {
  return replyTo(async () => perform(kind, job, await gateway));
}
