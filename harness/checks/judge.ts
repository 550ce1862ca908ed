import type { Facts } from '../facts/facts.js';
import { CancelAbandoned } from '../invariants/cancel-abandoned.js';
import { CancelHeldBack } from '../invariants/cancel-held-back.js';
import { ExposureUnderstated } from '../invariants/exposure-understated.js';
import { FillBookedOnce } from '../invariants/fill-booked-once.js';
import { GroundlessRefusal } from '../invariants/groundless-refusal.js';
import { IntentDropped } from '../invariants/intent-dropped.js';
import type { Checker, Invariant, Need, Results } from '../invariants/invariant.js';
import { KillSwitch } from '../invariants/kill-switch.js';
import { LateAlert } from '../invariants/late-alert.js';
import { OpenBreak } from '../invariants/open-break.js';
import { OrderWhileBlind } from '../invariants/order-while-blind.js';
import { OutOfSequence } from '../invariants/out-of-sequence.js';
import { Overfill } from '../invariants/overfill.js';
import { OwnBudget } from '../invariants/own-budget.js';
import { PositionLimit } from '../invariants/position-limit.js';
import { PositionMismatch } from '../invariants/position-mismatch.js';
import { PublishedLimit } from '../invariants/published-limit.js';
import { ResendStorm } from '../invariants/resend-storm.js';
import { RetryAfter } from '../invariants/retry-after.js';
import { StaleOrder } from '../invariants/stale-order.js';
import { StateMismatch } from '../invariants/state-mismatch.js';
import { StuckPending } from '../invariants/stuck-pending.js';
import { UnaskedCancel } from '../invariants/unasked-cancel.js';
import { UnfaithfulRequest } from '../invariants/unfaithful-request.js';
import { WorstCaseLimit } from '../invariants/worst-case-limit.js';
import { WrongTerms } from '../invariants/wrong-terms.js';

export type { NotChecked } from './verdict.js';

const BY_NAME = {
  positionLimit: PositionLimit,
  worstCaseLimit: WorstCaseLimit,
  fillBookedOnce: FillBookedOnce,
  exposureUnderstated: ExposureUnderstated,
  overfill: Overfill,
  unfaithfulRequest: UnfaithfulRequest,
  wrongTerms: WrongTerms,
  ownBudget: OwnBudget,
  publishedLimit: PublishedLimit,
  retryAfter: RetryAfter,
  orderWhileBlind: OrderWhileBlind,
  staleOrder: StaleOrder,
  groundlessRefusal: GroundlessRefusal,
  cancelHeldBack: CancelHeldBack,
  unaskedCancel: UnaskedCancel,
  killSwitch: KillSwitch,
  resendStorm: ResendStorm,
  outOfSequence: OutOfSequence,
  lateAlert: LateAlert,
  positionMismatch: PositionMismatch,
  cancelAbandoned: CancelAbandoned,
  stateMismatch: StateMismatch,
  stuckPending: StuckPending,
  intentDropped: IntentDropped,
  openBreak: OpenBreak,
} as const;

const ENTRIES = Object.entries<Invariant>(BY_NAME);

export const INVARIANTS: readonly Invariant[] = Object.values(BY_NAME);

/** Besides the invariants and a failed `expect`, the run itself finds these three. */
export const INVARIANT_NAMES: readonly string[] = [
  ...INVARIANTS.map(({ id }) => id),
  'never-resumes',
  'runaway',
  'gateway-error',
];

/** One run's checkers. An invariant that is left out, or cannot be checked, has `null`. */
export type Checkers = { readonly [Name in keyof typeof BY_NAME]: InstanceType<(typeof BY_NAME)[Name]> | null };

/** Before the gateway has started. Every run's checkers are a copy of this, so that all have one shape. */
export const NO_CHECKERS = Object.fromEntries(Object.keys(BY_NAME).map((name) => [name, null])) as Checkers;

/** Makes a checker for each of the chosen invariants, or else lists it as not checked. */
export function makeCheckers(facts: Facts, results: Results, chosen?: readonly Invariant[]): Checkers {
  const checkers: Record<string, Checker | null> = { ...NO_CHECKERS };
  for (const [name, invariant] of ENTRIES) {
    if (chosen?.includes(invariant) === false) continue;
    const reason = whyHidden(facts, invariant.needs) ?? invariant.whyNotChecked?.(facts);
    if (reason === undefined) checkers[name] = new invariant(facts, results);
    else results.skip(invariant.id, reason);
  }
  return checkers as Checkers;
}

function whyHidden({ wireOnly, overBytes }: Facts, needs: readonly Need[]): string | undefined {
  if (wireOnly !== undefined && needs.some((need) => need !== 'venue' && need !== 'wire'))
    return 'a venue cannot see it';
  if (overBytes && needs.includes('session'))
    return "over FIX or OUCH the gateway is given translated reports, and not the session's own";
  return undefined;
}
