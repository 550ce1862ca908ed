import type { Violation } from '../invariants/invariant.js';
import { setupProblems } from '../scenario/check.js';
import { InputError } from '../scenario/problem.js';
import type { Scenario } from '../scenario/scenario.js';
import { type RunResult, simulate } from '../world/simulate.js';
import type { Subject } from '../world/subject.js';
import { NONDETERMINISTIC } from './batch.js';
import { type BatchRunner, type Campaign, type CampaignResult, runCampaign } from './campaign.js';
import { shrink } from './shrink/shrink.js';

export interface Failure {
  readonly invariant: string;
  readonly message: string;
  /** How many steps it took to find, before shrinking. */
  readonly originalSteps: number;
  readonly scenario: Scenario;
  readonly result: RunResult;
  readonly isStillRandom: boolean;
}

export interface FuzzResult extends Omit<CampaignResult, 'find'> {
  /** Nothing failed, and every hard case was reached. */
  readonly ok: boolean;
  readonly failure: Failure | null;
}

/** Each trial of a gateway that hangs takes its whole time limit, so that shrinking is bounded by the real clock. */
const HUNG_SHRINK_MS = 20_000;

/** Runs a campaign, and shrinks what it finds. */
export async function findAndShrink(campaign: Campaign, runner: BatchRunner, gateway: Subject): Promise<FuzzResult> {
  let outcome: CampaignResult;
  try {
    checkFixed(campaign);
    outcome = await runCampaign(campaign, runner);
  } finally {
    await runner.close();
  }
  const { find, ...totals } = outcome;
  const failure = find && (await shrunkFailure(find.scenario, find.violation, gateway, campaign.target.fixed));
  return { ok: failure === null && totals.unreached.length === 0, ...totals, failure };
}

export async function shrunkFailure(
  scenario: Scenario,
  violation: Violation,
  gateway: Subject,
  fixed: Scenario,
): Promise<Failure> {
  const { invariant } = violation;
  const originalSteps = scenario.steps?.length ?? 0;
  if (invariant === NONDETERMINISTIC) {
    const result = { ...(await simulate(scenario, { gateway })), ok: false, violations: [violation] };
    return { invariant, message: violation.message, originalSteps, scenario, result, isStillRandom: true };
  }
  const stopAtMs = invariant === 'gateway-error' ? performance.now() + HUNG_SHRINK_MS : Number.POSITIVE_INFINITY;
  const shrunk = await shrink(scenario, { gateway, violation, fixed, shouldStop: () => performance.now() > stopAtMs });
  const { message } = shrunk.result.violations.find((each) => each.invariant === invariant) ?? violation;
  return { invariant, message, originalSteps, ...shrunk };
}

/** A setting that suits one profile may make no sense on another. */
function checkFixed({ target: { profiles, fixed } }: Campaign): void {
  for (const profile of profiles) {
    const [problem] = setupProblems({ ...fixed, venue: { ...fixed.venue, profile } });
    if (problem !== undefined) throw new InputError(`on ${profile}, ${problem.path.join('.')}: ${problem.message}`);
  }
}
