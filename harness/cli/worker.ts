import { availableParallelism } from 'node:os';
import { withSubject } from '../adapters/load-subject.js';
import { tuneForManyRuns } from '../process/tune-engine.js';
import { identityOf } from '../work/identity.js';
import { redisUrl, type WorkFlags } from '../work/open-runner.js';
import { serveJobs } from '../work/redis/serve-jobs.js';
import type { CommandContext, CommonFlags } from './command.js';

type WorkerFlags = CommonFlags & WorkFlags;

export default async function worker(_args: undefined, flags: WorkerFlags, { say }: CommandContext): Promise<never> {
  const { gateway: spec, queue, workers: threads = availableParallelism(), redis = true } = flags;
  const url = redisUrl(redis);
  // A wrong gateway is an error now, and not at the first job.
  const identity = await withSubject(spec, () => identityOf(spec));
  tuneForManyRuns();
  return serveJobs({ url, queue, spec, identity, threads, log: say });
}
