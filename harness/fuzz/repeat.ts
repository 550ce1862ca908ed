import { seededChooser } from '../kernel/chooser.js';
import type { Subject } from '../nodes/subject.js';
import { DEFAULT_SEED, orderIdOf, type Scenario } from '../scenario/scenario.js';
import { simulate } from '../simulate/simulate.js';
import { withoutExpectations } from './shrink/shrink.js';

interface Repeats {
  readonly gateway: Subject;
  readonly count: number;
  readonly jitterNs: number | undefined;
  readonly seed: number | undefined;
}

/** Runs a scenario under the seeds that follow its own. Returns the first variant that fails. */
export async function repeatUntilFailure(scenario: Scenario, repeats: Repeats): Promise<Scenario | null> {
  const { gateway, count, jitterNs, seed: firstSeed = scenario.seed ?? DEFAULT_SEED } = repeats;
  for (let nth = 1; nth <= count; nth++) {
    const seed = (firstSeed + nth) % Number.MAX_SAFE_INTEGER;
    const variant = jitterNs === undefined ? { ...scenario, seed } : jittered(scenario, jitterNs, seed);
    if (!(await simulate(variant, { gateway })).ok) return variant;
  }
  return null;
}

/**
 * The scenario with each step up to `jitterNs` later. Steps that shared a time still do, and none comes before its
 * order's `new`. Expectations hold for one timing only, so they are left out, and the invariants judge alone.
 */
function jittered(scenario: Scenario, jitterNs: number, seed: number): Scenario {
  const drawNs = seededChooser(seed).delays('jitter', { uniform: { min: 0, max: jitterNs } });
  const { steps = [], ...rest } = withoutExpectations(scenario);
  const movedNs = new Map<number, number>();
  const placedNs = new Map<string | undefined, number>();
  const moved = steps
    .toSorted((a, b) => (a.at ?? 0) - (b.at ?? 0))
    .map((step) => {
      if (step.at === undefined) return step;
      const drawnNs = movedNs.get(step.at) ?? step.at + drawNs();
      const orderPlacedNs = placedNs.get(orderIdOf(step)?.split('#')[0]) ?? 0;
      const at = Math.min(Math.max(drawnNs, orderPlacedNs), rest.duration ?? Infinity);
      movedNs.set(step.at, at);
      if (step.new !== undefined) placedNs.set(step.new.id, at);
      return { ...step, at };
    });
  return { ...rest, seed, steps: moved.sort((a, b) => (a.at ?? 0) - (b.at ?? 0)) };
}
