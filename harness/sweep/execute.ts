import { inOrder, type Runner } from '../process/runner.js';
import { type Plan, type RunId, runCount, runIdOf, scenarioOf } from './plan.js';
import type { Slice, SliceResult } from './slice.js';

export type SliceRunner = Runner<Slice, SliceResult>;

/** Shard `index` of `count`, from 1, has every `count`th run, so that all shards take about as long. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

export const WHOLE_SWEEP: Shard = { index: 1, count: 1 };
export const SLICE_RUNS_MAX = 200;
/** How long a slice should take: long enough to hide the cost of sending it, and short enough that workers end together. */
const SLICE_MS = 100;

export function runsIn(plan: Plan, { index, count }: Shard): number {
  return Math.ceil((runCount(plan) - index + 1) / count);
}

/** The number in the whole sweep of the shard's `nth` run. */
export function runNumber({ index, count }: Shard, nth: number): number {
  return nth * count + index - 1;
}

/** The results of a shard's runs from its `from`th on, in order, a few at a time. */
export async function* execute(
  plan: Plan,
  runner: SliceRunner,
  shard = WHOLE_SWEEP,
  from = 0,
): AsyncGenerator<SliceResult> {
  const total = runsIn(plan, shard);
  let size = 1;
  function* slices(): Generator<Slice> {
    for (let next = from; next < total; ) {
      const end = next + Math.min(size, Math.ceil((total - next) / runner.width));
      yield sliceOf(plan, shard, next, end);
      next = end;
    }
  }
  for await (const result of inOrder(slices(), runner)) {
    const fitting = Math.floor((SLICE_MS * result.records.length) / result.elapsedMs);
    size = Math.max(1, Math.min(fitting, 2 * size, SLICE_RUNS_MAX));
    yield result;
  }
}

export function sliceOf(plan: Plan, shard: Shard, from: number, end: number): Slice {
  const slice: Slice = [];
  let last: RunId | undefined;
  for (let nth = from; nth < end; nth++) {
    const run = runIdOf(plan, runNumber(shard, nth));
    if (run.cell !== last?.cell || run.scenario !== last.scenario)
      slice.push({ scenario: scenarioOf(plan, run), seeds: [] });
    slice.at(-1)?.seeds.push(run.seed);
    last = run;
  }
  return slice;
}
