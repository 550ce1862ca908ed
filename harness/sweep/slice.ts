import type { NotChecked } from '../checks/judge.js';
import { addCounts, type Counts, neverSent, noCounts } from '../invariants/tally.js';
import type { Subject } from '../nodes/subject.js';
import { METRIC_NAMES } from '../scenario/metric-names.js';
import type { Scenario } from '../scenario/scenario.js';
import { simulate } from '../simulate/simulate.js';

/** Some of a sweep's runs. It is plain data, and names no file. */
export type Slice = { readonly scenario: Scenario; readonly seeds: number[] }[];

/** What is kept of a run. */
export interface Reading {
  readonly traceHash: string;
  /** The invariants that it broke, or else `NEVER_SENT`. */
  readonly violations: string[];
  /** In the order of `METRIC_NAMES`, with `null` for what was not measured. */
  readonly values: (number | null)[];
}

export interface SliceResult {
  readonly readings: Reading[];
  /** The sum over its runs. */
  readonly counts: Counts;
  readonly notChecked: readonly NotChecked[];
  readonly elapsedMs: number;
}

/** A side, a symbol or a kind of order never reached the venue. A setting that stops the trading must not win. */
export const NEVER_SENT = 'never-sent';

/** Compares them as they are saved, where -0 is 0. */
export function isSameReading(a: Reading | undefined, b: Reading | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export async function runSlice(slice: Slice, gateway: Subject): Promise<SliceResult> {
  const startMs = performance.now();
  const readings: Reading[] = [];
  const total = noCounts();
  const skipped = new Map<string, NotChecked>();
  for (const { scenario, seeds } of slice) {
    for (const seed of seeds) {
      const { traceHash, violations, metrics, counts, notChecked } = await simulate(scenario, { gateway, seed });
      const isEmpty = violations.length === 0 && neverSent(counts, () => false).length > 0;
      addCounts(total, counts);
      for (const each of notChecked) skipped.set(each.check, each);
      readings.push({
        traceHash,
        violations: isEmpty ? [NEVER_SENT] : [...new Set(violations.map(({ invariant }) => invariant))],
        values: METRIC_NAMES.map((name) => (Number.isFinite(metrics[name]) ? (metrics[name] as number) : null)),
      });
    }
  }
  return { readings, counts: total, notChecked: [...skipped.values()], elapsedMs: performance.now() - startMs };
}
