import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { Worker } from 'bullmq';
import type { Identity } from '../../adapters/identity.js';
import { type Reply, replyTo } from '../local/jobs.js';
import { QUEUE_PREFIX, Server } from './connection.js';
import { packResult, unpackJob } from './envelope.js';
import { gatewayLoader } from './loaded-gateway.js';

export interface ServeOptions {
  readonly url: string;
  readonly queue: string;
  /** The one gateway that is ever loaded. */
  readonly spec: string | undefined;
  readonly identity: Identity;
  readonly threads: number;
  log(line: string): void;
}

/** A dead worker's jobs go to another after about this long. Jobs run on other threads, so a live one keeps its locks. */
const LOCK_MS = 4000;
const DEATHS_PER_JOB_MAX = 5;
const RECONNECT_MS = 1000;

/** Takes jobs from the queue for as long as the process lives. If Redis goes away, it waits for it to come back. */
export async function serveJobs({ url, queue, spec, identity, threads, log }: ServeOptions): Promise<never> {
  const server = new Server(url);
  const connection = await server.connect({ maxRetriesPerRequest: null }, RECONNECT_MS);
  const gatewayFor = gatewayLoader(spec, threads, identity);
  let lastComplaint = '';
  const complain = (line: string): void => {
    if (line !== lastComplaint) log(line);
    lastComplaint = line;
  };
  const answer = async ({ name: command, data }: { name: string; data: unknown }): Promise<Reply<unknown>> => {
    const reply = await replyTo(async () => {
      const gateway = await gatewayFor(command);
      const { kind, job } = unpackJob(gateway.identity, data);
      return packResult(kind, await gateway.pool.perform(kind, job));
    });
    if (!('refusal' in reply)) return reply;
    complain(`refused a job: ${reply.refusal}`);
    return { refusal: `the worker on ${hostname()} refused a job: ${reply.refusal}` };
  };
  const worker = new Worker(queue, answer, {
    connection,
    name: `${hostname().replace(/[^\w.-]/g, '_')}.${randomUUID().slice(0, 8)}`,
    prefix: QUEUE_PREFIX,
    // The worker takes one job more than it can run, so that a thread does not idle while Redis is asked.
    concurrency: threads + 1,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS / 4,
    maxStalledCount: DEATHS_PER_JOB_MAX,
  });
  worker.on('error', (error) => complain(server.failure('trouble with', error).message));
  worker.on('failed', (_job, error) => complain(`a job failed: ${error.stack}`));
  await worker.waitUntilReady();
  log(`taking jobs from queue "${queue}" at ${server.name}: gatesim ${identity.version}, gateway ${spec ?? 'bundled'}`);
  return new Promise(() => {});
}
