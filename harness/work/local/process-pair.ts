import { loadSubject } from '../../adapters/load-subject.js';
import type { Subject } from '../../nodes/subject.js';
import { oneAtATime, type Runner } from '../../process/runner.js';
import { type JobOf, type Kind, perform, type ResultOf } from './jobs.js';

/**
 * Gives jobs in turn to two processes of an `exec:` gateway, so that this thread simulates for one while the other
 * works out its reply. Which process gets a job does not depend on timing.
 */
export async function openProcessPair<Name extends Kind>(
  kind: Name,
  first: Subject,
): Promise<Runner<JobOf<Name>, ResultOf<Name>>> {
  const second = await loadSubject(first.spec);
  let [next, other] = [
    { gateway: first, enqueue: oneAtATime() },
    { gateway: second, enqueue: oneAtATime() },
  ];
  const run = (job: JobOf<Name>): Promise<ResultOf<Name>> => {
    const { gateway, enqueue } = next;
    [next, other] = [other, next];
    return enqueue(() => perform(kind, job, gateway));
  };
  // Each process has one job under way and one waiting, so that a slow job on the other leaves it busy.
  return { width: 4, run, close: async () => second.close?.() };
}
