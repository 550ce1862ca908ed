import type { Violation } from '../../invariants/invariant.js';
import type { Subject } from '../../nodes/subject.js';
import { problemsOf } from '../../scenario/check.js';
import { amountProblems } from '../../scenario/check-amounts.js';
import { withoutUnusedInstruments } from '../../scenario/scale.js';
import type { Scenario, Step } from '../../scenario/scenario.js';
import { type RunResult, simulate } from '../../simulate/simulate.js';
import { fixedLatencies, hasRandomActors, hasRandomLatency, recorded, withPlantedRejects } from './derandomize.js';
import { foldIntoRepeat, removePairs, removeSteps, type Trial } from './fewer-steps.js';
import { dropInstruments, renameOrders, simplifyLimits, simplifyPrices, simplifySymbols } from './plain-values.js';
import { dropProtocol, dropSettings, simplifySteps, tightenTimes } from './simpler.js';

export interface ShrinkOptions {
  readonly gateway: Subject;
  /** The failure to keep. */
  readonly violation: Violation;
  /** Settings that stay, needed or not. */
  readonly fixed?: Scenario;
  /** Asked before each trial. Once it says so, the best so far is the result. */
  shouldStop?(): boolean;
}

export interface Shrunk {
  readonly scenario: Scenario;
  readonly result: RunResult;
  /** The failure did not survive being written down as plain steps, so the scenario still depends on its seed. */
  readonly isStillRandom: boolean;
}

/** Bounds the work, in a way that does not depend on the machine. */
const TRIALS_MAX = 6000;
const EVENTS_MAX = 30_000_000;
/** Steps are made plainer one by one only when there are few enough to read. */
const READABLE_STEPS_MAX = 60;
const FEW_STEPS_MAX = 6;

/** Cuts a failing scenario down to a few plain steps, on which the same invariant still fails. */
export async function shrink(scenario: Scenario, options: ShrinkOptions): Promise<Shrunk> {
  const { fixed = {} } = options;
  const trial = new FailingTrial(scenario, options);
  if (options.violation.invariant !== 'expect') await trial.attempt(withoutExpectations(scenario));
  if (hasRandomActors(scenario)) await recordAsSteps(trial, options);
  for (let before: Scenario | null = null; before !== trial.best; ) {
    before = trial.best;
    if (hasRandomLatency(trial.best))
      for (const candidate of fixedLatencies(trial.best)) if (await trial.attempt(candidate)) break;
    await removeSteps(trial);
    if (fixed.network?.protocol === undefined) await dropProtocol(trial);
    if (fixed.instruments === undefined) await dropInstruments(trial, fixed);
    await dropSettings(trial, fixed);
    if ((trial.best.steps?.length ?? 0) > READABLE_STEPS_MAX) continue;
    if (fixed.instruments === undefined) await simplifySymbols(trial);
    await simplifyPrices(trial);
    await simplifyLimits(trial, fixed);
    await simplifySteps(trial);
    await tightenTimes(trial);
    if (before === trial.best) await removePairs(trial);
    if (before === trial.best) await foldIntoRepeat(trial);
    // It takes many steps to fill a rate window, and one to say that a request is refused.
    const hasOwnThrottle = trial.best.venue?.throttle !== undefined && fixed.venue?.throttle === undefined;
    if (before === trial.best && hasOwnThrottle && (trial.best.steps?.length ?? 0) > FEW_STEPS_MAX)
      await trial.attempt(await withPlantedRejects(trial.best, options.gateway));
  }
  await renameOrders(trial);
  const result = trial.result ?? (await simulate(trial.best, { gateway: options.gateway }));
  const { maxEvents: _, ...uncapped } = trial.best;
  const best = result.violations.some(({ invariant }) => invariant === 'runaway') ? trial.best : uncapped;
  return { scenario: best, result, isStillRandom: hasRandomActors(best) || hasRandomLatency(best) };
}

async function recordAsSteps(trial: FailingTrial, { gateway, violation }: ShrinkOptions): Promise<void> {
  for (const untilNs of [violation.atNs, Number.POSITIVE_INFINITY]) {
    for (const lateNs of [1, 0]) if (await trial.attempt(await recorded(trial.best, gateway, untilNs, lateNs))) return;
  }
}

/** A step with an invalid quantity or price keeps its `result`, since a file cannot hold it otherwise. */
export function withoutExpectations({ expect: _, steps = [], ...scenario }: Scenario): Scenario {
  const kept = steps.filter((step) => step.expect === undefined);
  const plain = kept.map(({ result: _result, ...step }) => step);
  const invalid = new Set(amountProblems({ ...scenario, steps: plain }).map(({ path }) => path[1]));
  return { ...scenario, steps: kept.map((step, index) => (invalid.has(index) ? step : (plain[index] as Step))) };
}

class FailingTrial implements Trial {
  result: RunResult | null = null;
  private trials = 0;
  private events = 0;
  private readonly tried = new Set<string>();

  constructor(
    public best: Scenario,
    private readonly options: ShrinkOptions,
  ) {}

  async attempt(proposed: Scenario): Promise<boolean> {
    const candidate = withoutUnusedInstruments(proposed);
    const { gateway, violation, shouldStop } = this.options;
    if (this.trials >= TRIALS_MAX || this.events >= EVENTS_MAX || shouldStop?.()) return false;
    if ((candidate.steps?.length ?? 0) <= READABLE_STEPS_MAX) {
      const text = JSON.stringify(candidate);
      if (this.tried.has(text)) return false;
      this.tried.add(text);
    }
    if (!problemsOf(candidate).next().done) return false;
    const result = await simulate(candidate, { gateway });
    this.trials++;
    this.events += result.metrics.events;
    // Any scenario fails an expectation once its steps are gone, so that must fail in the very same way.
    const isSame = ({ invariant, message }: Violation): boolean =>
      invariant === violation.invariant && (invariant !== 'expect' || message === violation.message);
    if (!result.violations.some(isSame)) return false;
    this.best = candidate;
    this.result = result;
    return true;
  }
}
