import { Piscina } from 'piscina';
import { type JobOf, type Kind, type ResultOf, resultOf } from './jobs.js';

const OPTIONS = {
  filename: new URL('./thread.js', import.meta.url).href,
  // Twice the usual young heap, which makes collections rarer. With every core busy, no spare core does the collecting.
  resourceLimits: { maxYoungGenerationSizeMb: 96 },
  // With atomics an idle thread sleeps outside its event loop, and misses what its gateway's process does meanwhile.
  atomics: 'disabled',
  recordTiming: false,
  closeTimeout: 2 ** 31 - 1,
} as const;

/** Worker threads that each load the gateway. `close` waits for the jobs under way, and `destroy` does not. */
export class ThreadPool extends Piscina {
  private readonly crashes: Error[] = [];

  constructor(spec: string | undefined, threads: number) {
    super({ ...OPTIONS, workerData: { spec }, minThreads: threads, maxThreads: threads });
    // With no listener, the crash of an idle thread would end the process with exit 1, which means a failed gateway.
    this.on('error', (error) => this.crashes.push(error));
  }

  async perform<Name extends Kind>(kind: Name, job: JobOf<Name>): Promise<ResultOf<Name>> {
    const crash = this.crashes.pop();
    if (crash !== undefined) throw crash;
    return resultOf(await this.run({ kind, job }));
  }
}
