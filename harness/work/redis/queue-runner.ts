import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, Queue } from 'bullmq';
import { MILLISECOND_NS } from '../../../src/protocol/basics.js';
import type { Identity } from '../../adapters/identity.js';
import { formatDuration } from '../../formats/duration.js';
import { InputError } from '../../formats/input-error.js';
import { onInterrupt } from '../../process/interrupt.js';
import type { Runner } from '../../process/runner.js';
import type { JobOf, Kind, ResultOf } from '../local/jobs.js';
import { QUEUE_PREFIX, Server } from './connection.js';
import { packJob, unpackReply } from './envelope.js';
import { workerCheck } from './worker-check.js';

interface QueueOptions {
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
export async function openQueueRunner<Name extends Kind>(
  kind: Name,
  { url, queue: queueName, spec, identity, width, waitNs }: QueueOptions,
): Promise<Runner<JobOf<Name>, ResultOf<Name>>> {
  const server = new Server(url);
  const connection = await server.connect({ commandTimeout: COMMAND_MS }, null);
  // Few events are kept, since each holds a whole reply and nothing reads them.
  const queue = new Queue(queueName, { connection, prefix: QUEUE_PREFIX, streams: { events: { maxLen: 10 } } });
  // Errors are ignored here, because the Redis command that met one rejects with it.
  queue.on('error', () => {});
  const check = identity.unseen === null ? null : workerCheck(kind, spec);
  const forgetInterrupt = onInterrupt(close);
  // The name of all these jobs, by which a worker tells one command's from another's.
  const command = randomUUID();
  const open = new Set<Promise<Job>>();
  let closed: Promise<void> | null = null;
  let workerSeenMs = performance.now();
  let checkedMs = 0;
  // Set once the wait is over, so that every job ends then, and not only the one that noticed.
  let noWorker: InputError | null = null;
  let hasSaidWaiting = false;
  return { width, run, close };

  async function run(job: JobOf<Name>): Promise<ResultOf<Name>> {
    const data = packJob(identity, kind, job);
    const finished = await roundTrip(data).catch(async (error: unknown) => {
      // After Ctrl-C this process ends by its signal, and not by this error.
      await closed;
      throw error instanceof InputError ? error : server.failure('lost', error);
    });
    if (finished.returnvalue === null) throw new InputError(`a job failed on its worker: ${finished.failedReason}`);
    const result = unpackReply(kind, finished.returnvalue);
    await check?.verify(finished.processedBy ?? 'with no name', job, result);
    return result;
  }

  /** Takes back the jobs that no worker has started. */
  function close(): Promise<void> {
    closed ??= (async () => {
      await Promise.allSettled([...open].map(async (added) => (await added).remove()));
      connection.disconnect();
      await check?.close();
      forgetInterrupt();
    })();
    return closed;
  }

  async function roundTrip(data: object): Promise<Job> {
    if (closed !== null) throw new InputError('interrupted');
    // The wait counts only while there is a job to take.
    if (open.size === 0) workerSeenMs = performance.now();
    const added = queue.add(command, data, { removeOnComplete: KEPT, removeOnFail: KEPT });
    open.add(added);
    const job = await added;
    // This polls, because a listener can miss an event when the stream of events is trimmed.
    for (let state = ''; state !== 'completed' && state !== 'failed'; state = await job.getState()) {
      if (state === 'unknown') throw new Error('a job has vanished; was it flushed, or does it evict keys?');
      await requireWorker();
      await sleep(POLL_MS);
    }
    workerSeenMs = performance.now();
    const finished = await queue.getJob(job.id as string);
    if (finished === undefined) throw new Error('a reply has vanished');
    await job.remove();
    open.delete(added);
    return finished;
  }

  async function requireWorker(): Promise<void> {
    if (noWorker !== null) throw noWorker;
    if (performance.now() < checkedMs + WORKER_CHECK_MS) return;
    checkedMs = performance.now();
    if (await isAnyJobHeld()) workerSeenMs = performance.now();
    const withoutWorkerMs = Math.max(0, checkedMs - workerSeenMs);
    const advice = `on queue "${queueName}" at ${server.name}; start one with gatesim worker`;
    if (withoutWorkerMs >= WORKER_CHECK_MS && withoutWorkerMs * MILLISECOND_NS > waitNs)
      noWorker = new InputError(`no worker for ${formatDuration(waitNs)} ${advice}`);
    if (noWorker !== null || withoutWorkerMs < NOTICE_MS || hasSaidWaiting) return;
    hasSaidWaiting = true;
    process.stderr.write(`waiting for a worker ${advice}\n`);
  }

  /**
   * Whether a worker holds the lock of a job on this queue, whichever command's it is. A dead or stopped worker's locks
   * expire. Redis's list of clients would not do: it spans all databases, and includes workers that take nothing.
   */
  async function isAnyJobHeld(): Promise<boolean> {
    const locks = (await queue.getRanges(['active'], 0, -1)).map((id) => `${queue.toKey(id)}:lock`);
    return locks.length > 0 && (await connection.exists(locks)) > 0;
  }
}
