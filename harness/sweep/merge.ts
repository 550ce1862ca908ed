import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../formats/input-error.js';
import { firstReleaseFingerprint } from './first-release.js';
import { runCount } from './plan.js';
import type { CheckedPlan } from './preflight.js';
import { LOG_NAME, RunLog } from './run-log.js';
import type { Reading } from './slice.js';

/** Every shard of this sweep, in order, from these files and folders. If it has none, those of release 0.1.0 will do. */
export async function findShards(
  current: CheckedPlan,
  spec: string | undefined,
  paths: readonly string[],
): Promise<RunLog[]> {
  const refuse = (reason: string): InputError => new InputError(`--merge: ${reason}`);
  const found = paths.flatMap(filesAt).flatMap((file) => {
    const { fingerprint, index, count } = LOG_NAME.exec(basename(file))?.groups ?? {};
    return fingerprint === undefined ? [] : [{ file, fingerprint, index: Number(index), count: Number(count) }];
  });
  if (found.length === 0) throw refuse(`no shards in ${paths.join(', ')}; --shard writes them, as sweep-*.log`);
  const isCurrent = found.some(({ fingerprint }) => fingerprint === current.fingerprint);
  const plan = isCurrent ? current : { ...current, fingerprint: await firstReleaseFingerprint(current, spec) };
  const own = found.filter(({ fingerprint }) => fingerprint === plan.fingerprint);
  const advice =
    'give the merge and every shard the same gatesim, gateway, scenarios, --vary, --set, --sample and seeds';
  const [count, otherCount] = new Set(own.map((shard) => shard.count));
  if (count === undefined) throw refuse(`${found[0]?.file} is from other inputs; ${advice}`);
  if (otherCount !== undefined) throw refuse(`there are shards of ${count} and of ${otherCount}; keep one set`);
  const logs: RunLog[] = [];
  for (let index = 1; index <= count; index++) {
    const file = own.find((shard) => shard.index === index)?.file;
    const stranger = found.find((shard) => shard.index === index && shard.count === count);
    if (file === undefined)
      throw refuse(
        stranger ? `${stranger.file} is from other inputs; ${advice}` : `shard ${index}/${count} is missing`,
      );
    logs.push(new RunLog(plan, { index, count }, file));
  }
  return logs;
}

/** The whole sweep's readings, in the order of its runs. */
export function* interleave(plan: CheckedPlan, logs: readonly RunLog[]): Generator<Reading> {
  const readers = logs.map((log) => log.readings());
  try {
    for (let run = 0; run < runCount(plan); run++) yield readers[run % readers.length]?.next().value;
  } finally {
    for (const reader of readers) reader.return(undefined);
  }
}

function filesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) throw new InputError(`--merge ${path}: no such file or folder`);
  if (!stats.isDirectory()) return [path];
  return readdirSync(path, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((name) => join(path, name));
}
