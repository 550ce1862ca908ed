import { METRIC_NAMES } from '../record/metric-names.js';
import type { Scenario } from '../scenario/scenario.js';
import { simulate } from '../world/simulate.js';
import type { Subject } from '../world/subject.js';

/** Some of a sweep's runs. It is plain data, and names no file. */
export type Slice = { readonly scenario: Scenario; readonly seeds: number[] }[];

/** What is kept of a run. */
export interface Reading {
  readonly traceHash: string;
  /** The invariants that it broke. */
  readonly violations: string[];
  /** In the order of `METRIC_NAMES`, with `null` for what was not measured. */
  readonly values: (number | null)[];
}

export interface SliceResult {
  readonly readings: Reading[];
  readonly elapsedMs: number;
}

/** Compares them as they are saved, where -0 is 0. */
export function isSameReading(a: Reading | undefined, b: Reading | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export async function runSlice(slice: Slice, gateway: Subject): Promise<SliceResult> {
  const startMs = performance.now();
  const readings: Reading[] = [];
  for (const { scenario, seeds } of slice) {
    for (const seed of seeds) {
      const { traceHash, violations, metrics } = await simulate(scenario, { gateway, seed });
      readings.push({
        traceHash,
        violations: [...new Set(violations.map(({ invariant }) => invariant))],
        values: METRIC_NAMES.map((name) => (Number.isFinite(metrics[name]) ? (metrics[name] as number) : null)),
      });
    }
  }
  return { readings, elapsedMs: performance.now() - startMs };
}
