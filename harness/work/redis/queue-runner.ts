import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { MILLISECOND_NS } from '../../../src/protocol/basics.js';
import { InputError } from '../../scenario/problem.js';
import { formatDuration } from '../../scenario/units.js';
import type { Identity } from '../identity.js';
import { onInterrupt } from '../interrupt.js';
import type { JobOf, Kind, ResultOf } from '../jobs.js';
import type { Runner } from '../runner.js';
import { QUEUE_PREFIX, Server } from './connection.js';
import { packJob, unpackReply } from './envelope.js';

export interface QueueOptions {
  readonly url: string;
  readonly queue: string;
  readonly identity: Identity;
  readonly width: number;
  /** How long to go on with no worker connected. */
  readonly waitNs: number;
}

const POLL_MS = 50;
const COMMAND_MS = 10_000;
const ROLL_CALL_MS = 1000;
const NOTICE_MS = 3000;
/** A reply is removed once it is read. This clears those of a command that was killed. */
const KEPT = { age: 3600 };

/** Puts jobs on a BullMQ queue, for `gatesim worker` to take. */
export class QueueRunner<Name extends Kind> implements Runner<JobOf<Name>, ResultOf<Name>> {
  readonly width: number;
  private readonly queue: Queue;
  private readonly open = new Set<Promise<Job>>();
  private readonly forgetInterrupt = onInterrupt(() => this.close());
  private closed: Promise<void> | null = null;
  private workerSeenMs = performance.now();
  private rollCallMs = 0;
  private hasSaidWaiting = false;

  static async open<Name extends Kind>(kind: Name, options: QueueOptions): Promise<QueueRunner<Name>> {
    const server = new Server(options.url);
    return new QueueRunner(kind, options, server, await server.connect({ commandTimeout: COMMAND_MS }, null));
  }

  private constructor(
    private readonly kind: Name,
    private readonly options: QueueOptions,
    private readonly server: Server,
    private readonly connection: Redis,
  ) {
    this.width = options.width;
    // Each event holds a whole reply, and nothing reads them.
    this.queue = new Queue(options.queue, { connection, prefix: QUEUE_PREFIX, streams: { events: { maxLen: 10 } } });
    // The command that met the error reports it.
    this.queue.on('error', () => {});
  }

  async run(job: JobOf<Name>): Promise<ResultOf<Name>> {
    const data = packJob(this.options.identity, this.kind, job);
    const finished = await this.roundTrip(data).catch(async (error: unknown) => {
      // After Ctrl-C this process ends by its signal, and not by this error.
      await this.closed;
      throw error instanceof InputError ? error : this.server.failure('lost', error);
    });
    if (finished.returnvalue === null) throw new InputError(`a job failed on its worker: ${finished.failedReason}`);
    return unpackReply(this.kind, finished.returnvalue);
  }

  /** Takes back the jobs that no worker has started. */
  close(): Promise<void> {
    this.closed ??= (async () => {
      await Promise.allSettled([...this.open].map(async (added) => (await added).remove()));
      this.connection.disconnect();
      this.forgetInterrupt();
    })();
    return this.closed;
  }

  private async roundTrip(data: object): Promise<Job> {
    if (this.closed !== null) throw new InputError('interrupted');
    const added = this.queue.add(this.kind, data, { removeOnComplete: KEPT, removeOnFail: KEPT });
    this.open.add(added);
    const job = await added;
    // Asking cannot miss an answer, as listening to a stream that is trimmed can.
    for (let state = ''; state !== 'completed' && state !== 'failed'; state = await job.getState()) {
      if (state === 'unknown') throw new Error('a job has vanished; was it flushed, or does it evict keys?');
      await this.callRoll();
      await sleep(POLL_MS);
    }
    const finished = await this.queue.getJob(job.id as string);
    if (finished === undefined) throw new Error('a reply has vanished');
    await job.remove();
    this.open.delete(added);
    return finished;
  }

  private async callRoll(): Promise<void> {
    if (performance.now() < this.rollCallMs + ROLL_CALL_MS) return;
    this.rollCallMs = performance.now();
    // A job in hand proves nothing, as its worker may be dead. Where clients cannot be listed, one is assumed.
    if ((await this.queue.getWorkersCount().catch(() => 1)) > 0) this.workerSeenMs = performance.now();
    const { queue, waitNs } = this.options;
    const aloneMs = performance.now() - this.workerSeenMs;
    const advice = `on queue "${queue}" at ${this.server.name}; start one with gatesim worker`;
    if (aloneMs * MILLISECOND_NS > waitNs) throw new InputError(`no worker for ${formatDuration(waitNs)} ${advice}`);
    if (aloneMs < NOTICE_MS || this.hasSaidWaiting) return;
    this.hasSaidWaiting = true;
    process.stderr.write(`waiting for a worker ${advice}\n`);
  }
}
