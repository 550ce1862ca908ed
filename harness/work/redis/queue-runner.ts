import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { MILLISECOND_NS } from '../../../src/protocol/basics.js';
import type { Identity } from '../../adapters/identity.js';
import { formatDuration } from '../../formats/duration.js';
import { InputError } from '../../formats/input-error.js';
import { onInterrupt } from '../../process/interrupt.js';
import type { Runner } from '../../process/runner.js';
import type { JobOf, Kind, ResultOf } from '../local/jobs.js';
import { QUEUE_PREFIX, Server } from './connection.js';
import { packJob, unpackReply } from './envelope.js';
import { WorkerCheck } from './worker-check.js';

export interface QueueOptions {
  readonly url: string;
  readonly queue: string;
  readonly spec: string | undefined;
  readonly identity: Identity;
  readonly width: number;
  /** How long to go on while no worker takes a job. */
  readonly waitNs: number;
}

const POLL_MS = 50;
const COMMAND_MS = 10_000;
const WORKER_CHECK_MS = 1000;
const NOTICE_MS = 3000;
/** A reply is removed once it is read. This age, in seconds, clears the replies to a command that was killed. */
const KEPT = { age: 3600 };

/** Puts jobs on a BullMQ queue, for `gatesim worker` to take. */
export class QueueRunner<Name extends Kind> implements Runner<JobOf<Name>, ResultOf<Name>> {
  readonly width: number;
  private readonly queue: Queue;
  /** The name of all its jobs, by which a worker tells one command's from another's. */
  private readonly command = randomUUID();
  private readonly workerCheck: WorkerCheck<Name> | null;
  private readonly open = new Set<Promise<Job>>();
  private readonly forgetInterrupt = onInterrupt(() => this.close());
  private closed: Promise<void> | null = null;
  private workerSeenMs = performance.now();
  private checkedMs = 0;
  /** Set once the wait is over, so that every job ends then, and not only the one that noticed. */
  private noWorker: InputError | null = null;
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
    this.workerCheck = options.identity.unseen === null ? null : new WorkerCheck(kind, options.spec);
    // Few events are kept, since each holds a whole reply and nothing reads them.
    this.queue = new Queue(options.queue, { connection, prefix: QUEUE_PREFIX, streams: { events: { maxLen: 10 } } });
    // Errors are ignored here, because the Redis command that met one rejects with it.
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
    const result = unpackReply(this.kind, finished.returnvalue);
    await this.workerCheck?.verify(finished.processedBy ?? 'with no name', job, result);
    return result;
  }

  /** Takes back the jobs that no worker has started. */
  close(): Promise<void> {
    this.closed ??= (async () => {
      await Promise.allSettled([...this.open].map(async (added) => (await added).remove()));
      this.connection.disconnect();
      await this.workerCheck?.close();
      this.forgetInterrupt();
    })();
    return this.closed;
  }

  private async roundTrip(data: object): Promise<Job> {
    if (this.closed !== null) throw new InputError('interrupted');
    // The wait counts only while there is a job to take.
    if (this.open.size === 0) this.workerSeenMs = performance.now();
    const added = this.queue.add(this.command, data, { removeOnComplete: KEPT, removeOnFail: KEPT });
    this.open.add(added);
    const job = await added;
    // This polls, because a listener can miss an event when the stream of events is trimmed.
    for (let state = ''; state !== 'completed' && state !== 'failed'; state = await job.getState()) {
      if (state === 'unknown') throw new Error('a job has vanished; was it flushed, or does it evict keys?');
      await this.requireWorker();
      await sleep(POLL_MS);
    }
    this.workerSeenMs = performance.now();
    const finished = await this.queue.getJob(job.id as string);
    if (finished === undefined) throw new Error('a reply has vanished');
    await job.remove();
    this.open.delete(added);
    return finished;
  }

  private async requireWorker(): Promise<void> {
    if (this.noWorker !== null) throw this.noWorker;
    if (performance.now() < this.checkedMs + WORKER_CHECK_MS) return;
    this.checkedMs = performance.now();
    if (await this.isAnyJobHeld()) this.workerSeenMs = performance.now();
    const { queue, waitNs } = this.options;
    const withoutWorkerMs = Math.max(0, this.checkedMs - this.workerSeenMs);
    const advice = `on queue "${queue}" at ${this.server.name}; start one with gatesim worker`;
    if (withoutWorkerMs >= WORKER_CHECK_MS && withoutWorkerMs * MILLISECOND_NS > waitNs)
      this.noWorker = new InputError(`no worker for ${formatDuration(waitNs)} ${advice}`);
    if (this.noWorker !== null || withoutWorkerMs < NOTICE_MS || this.hasSaidWaiting) return;
    this.hasSaidWaiting = true;
    process.stderr.write(`waiting for a worker ${advice}\n`);
  }

  /**
   * Whether a worker holds the lock of a job on this queue, whichever command's it is. A dead or stopped worker's locks
   * expire. Redis's list of clients would not do: it spans all databases, and includes workers that take nothing.
   */
  private async isAnyJobHeld(): Promise<boolean> {
    const locks = (await this.queue.getRanges(['active'], 0, -1)).map((id) => `${this.queue.toKey(id)}:lock`);
    return locks.length > 0 && (await this.connection.exists(locks)) > 0;
  }
}
