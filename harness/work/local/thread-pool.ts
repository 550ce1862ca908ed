import { Piscina } from 'piscina';
import { type JobOf, type Kind, type ResultOf, resultOf } from './jobs.js';

/** Twice the usual young heap, which makes collections rarer. With every core busy, no spare core does the collecting. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 96 };
const TIMER_MS_MAX = 2 ** 31 - 1;

/** Worker threads, each of which loads the gateway that `spec` names for itself. */
export class ThreadPool {
  private readonly pool: Piscina;
  private readonly crashes: Error[] = [];

  constructor(spec: string | undefined, threads: number) {
    const filename = new URL('./thread.js', import.meta.url).href;
    // With atomics an idle thread sleeps outside its event loop, and misses what its gateway's process does meanwhile.
    const options = {
      minThreads: threads,
      maxThreads: threads,
      atomics: 'disabled',
      recordTiming: false,
      closeTimeout: TIMER_MS_MAX,
    } as const;
    this.pool = new Piscina({ filename, workerData: { spec }, resourceLimits: RESOURCE_LIMITS, ...options });
    // With no listener, the crash of an idle thread would end the process with exit 1, which means a failed gateway.
    this.pool.on('error', (error) => this.crashes.push(error));
  }

  async run<Name extends Kind>(kind: Name, job: JobOf<Name>): Promise<ResultOf<Name>> {
    const crash = this.crashes.pop();
    if (crash !== undefined) throw crash;
    return resultOf(await this.pool.run({ kind, job }));
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }

  closeWhenIdle(): Promise<void> {
    return this.pool.close();
  }
}
