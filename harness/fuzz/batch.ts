import fc from 'fast-check';
import type { Violation } from '../invariants/invariant.js';
import type { NotChecked } from '../invariants/judge.js';
import { randomStream } from '../kernel/random.js';
import type { Scenario } from '../scenario/scenario.js';
import { type RunResult, simulate } from '../world/simulate.js';
import type { Subject } from '../world/subject.js';
import { scenariosFor } from './generate/scenarios.js';
import type { Target } from './generate/target.js';
import { type HardCase, hardCaseWatcher } from './hard-cases.js';

/** A slice of a campaign. It is plain data, and gives the same result wherever it runs. */
export interface Batch {
  readonly target: Target;
  readonly seed: number;
  /** Batch `index` holds the runs from `index × BATCH_RUNS + 1` on. */
  readonly index: number;
  readonly runs: number;
  readonly waived: readonly string[];
}

export interface Find {
  /** Counted from 1 over the whole campaign. */
  readonly run: number;
  readonly scenario: Scenario;
  readonly violation: Violation;
}

export interface BatchResult {
  /** Up to and including the one that failed. */
  readonly runs: number;
  readonly steps: number;
  /** In how many runs each case was reached, and each waived invariant failed. */
  readonly reached: Partial<Record<HardCase, number>>;
  readonly waived: Record<string, number>;
  readonly notChecked: readonly NotChecked[];
  readonly find: Find | null;
}

export const BATCH_RUNS = 100;
/** One run in this many is done twice. */
const TWICE_EVERY = 25;

export const NONDETERMINISTIC = 'nondeterministic';

export function scenariosOf({ target, seed, index, runs }: Omit<Batch, 'waived'>): Scenario[] {
  // fast-check's seeds wrap at 32 bits, and neighbouring ones are best kept apart.
  const batchSeed = Math.floor(randomStream(seed, `batch.${index}`)() * 0x7fffffff);
  return fc.sample(scenariosFor(target), { seed: batchSeed, numRuns: runs, unbiased: true });
}

/** Runs a batch until its first failure. */
export async function runBatch(batch: Batch, gateway: Subject): Promise<BatchResult> {
  const tally = { runs: 0, steps: 0, reached: {} as BatchResult['reached'], waived: {} as BatchResult['waived'] };
  const notChecked = new Map<string, NotChecked>();
  let find: Find | null = null;
  for (const scenario of scenariosOf(batch)) {
    const reached = new Set<HardCase>();
    const result = await simulate(scenario, { gateway, observe: (run) => hardCaseWatcher(run, reached) });
    const isSuspect = result.violations.some(({ invariant }) => !batch.waived.includes(invariant));
    const isDoneTwice = isSuspect ? !hasError(result) : tally.runs % TWICE_EVERY === 0;
    const violations = [...(isDoneTwice ? await differences(scenario, gateway, result) : []), ...result.violations];
    tally.runs++;
    tally.steps += scenario.steps?.length ?? 0;
    for (const name of reached) tally.reached[name] = (tally.reached[name] ?? 0) + 1;
    for (const skipped of result.notChecked) notChecked.set(skipped.check, skipped);
    for (const name of batch.waived) {
      if (violations.some(({ invariant }) => invariant === name)) tally.waived[name] = (tally.waived[name] ?? 0) + 1;
    }
    const violation = violations.find(({ invariant }) => !batch.waived.includes(invariant));
    if (violation === undefined) continue;
    find = { run: batch.index * BATCH_RUNS + tally.runs, scenario, violation };
    break;
  }
  return { ...tally, notChecked: [...notChecked.values()], find };
}

function hasError({ violations }: RunResult): boolean {
  return violations.some(({ invariant }) => invariant === 'gateway-error');
}

async function differences(scenario: Scenario, gateway: Subject, first: RunResult): Promise<Violation[]> {
  const second = await simulate(scenario, { gateway });
  if (second.traceHash === first.traceHash && second.ok === first.ok) return [];
  const causes = 'it reads the real clock, draws random numbers, or keeps state such as an id counter between runs';
  return [
    { invariant: NONDETERMINISTIC, atNs: 0, message: `the gateway acted differently on the same scenario: ${causes}` },
  ];
}
