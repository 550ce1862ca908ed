/** Where jobs run. A job and its result are plain data, and the result is the same wherever the job ran. */
export interface Runner<Job, Result> {
  /** How many to have under way at once. */
  readonly width: number;
  run(job: Job): Promise<Result>;
  close(): Promise<void>;
}

export function inThisThread<Job, Result>(run: (job: Job) => Promise<Result>): Runner<Job, Result> {
  return { width: 1, run, close: async () => {} };
}

/**
 * The jobs' results, in the jobs' order, so that no outcome depends on the number of workers. A job is asked for only
 * when there is room for it, so memory does not grow with their number.
 */
export async function* inOrder<Job, Result>(jobs: Iterable<Job>, runner: Runner<Job, Result>): AsyncGenerator<Result> {
  const underWay: Promise<Result>[] = [];
  for (const job of jobs) {
    const result = runner.run(job);
    // One that is still under way when the reader leaves is abandoned, and may then be refused.
    result.catch(() => {});
    if (underWay.push(result) >= runner.width) yield await (underWay.shift() as Promise<Result>);
  }
  for (const result of underWay) yield await result;
}
