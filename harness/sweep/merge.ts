import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../formats/input-error.js';
import { firstReleaseFingerprint } from './first-release.js';
import { runCount } from './plan.js';
import type { CheckedPlan } from './preflight.js';
import { LOG_NAME, RunLog } from './run-log.js';
import type { RunRecord } from './slice.js';

/** Finds every shard of this sweep under `paths`. If there is none, it looks for shards that release 0.1.0 saved. */
export async function findShards(current: CheckedPlan, paths: readonly string[]): Promise<RunLog[]> {
  const refuse = (reason: string): InputError => new InputError(`--merge: ${reason}`);
  const found = paths.flatMap(filesAt).flatMap((file) => {
    const { fingerprint, index, count } = LOG_NAME.exec(basename(file))?.groups ?? {};
    return fingerprint === undefined ? [] : [{ file, fingerprint, index: Number(index), count: Number(count) }];
  });
  if (found.length === 0) throw refuse(`no shards in ${paths.join(', ')}; --shard writes them, as sweep-*.log`);
  const isCurrent = found.some(({ fingerprint }) => fingerprint === current.fingerprint);
  const plan = isCurrent ? current : { ...current, fingerprint: await firstReleaseFingerprint(current) };
  const own = found.filter(({ fingerprint }) => fingerprint === plan.fingerprint);
  const advice =
    'give the merge and every shard the same gatesim, gateway, scenarios, --vary, --set, --sample and seeds';
  const [count, otherCount] = new Set(own.map((shard) => shard.count));
  if (count === undefined) throw refuse(`${found[0]?.file} is from other inputs; ${advice}`);
  if (otherCount !== undefined)
    throw refuse(`some shards are from a split into ${count}, and some into ${otherCount}; keep one set`);
  return Array.from({ length: count }, (_, at) => {
    const index = at + 1;
    const file = own.find((shard) => shard.index === index)?.file;
    if (file !== undefined) return new RunLog(plan, { index, count }, file);
    const other = found.find((shard) => shard.index === index && shard.count === count);
    throw refuse(other ? `${other.file} is from other inputs; ${advice}` : `shard ${index}/${count} is missing`);
  });
}

/** Reads the records of all shards, in the order of the sweep's runs. */
export function* recordsOf(plan: CheckedPlan, logs: readonly RunLog[]): Generator<RunRecord> {
  const readers = logs.map((log) => log.records());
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
