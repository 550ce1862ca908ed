import type { OrderKey } from '../../src/protocol/basics.js';
import type { Gateway } from '../../src/protocol/port.js';
import type { Observers } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import { Grounds } from '../facts/grounds.js';
import { cancelAbandoned } from '../invariants/cancel-abandoned.js';
import { cancelHeldBack } from '../invariants/cancel-held-back.js';
import { exposureUnderstated } from '../invariants/exposure-understated.js';
import { fillBookedOnce } from '../invariants/fill-booked-once.js';
import { groundlessRefusal } from '../invariants/groundless-refusal.js';
import { intentDropped } from '../invariants/intent-dropped.js';
import { type Finding, type Invariant, limitsOf, type Violation, type Watch } from '../invariants/invariant.js';
import { killSwitch } from '../invariants/kill-switch.js';
import { lateAlert } from '../invariants/late-alert.js';
import { openBreak } from '../invariants/open-break.js';
import { orderWhileBlind } from '../invariants/order-while-blind.js';
import { outOfSequence } from '../invariants/out-of-sequence.js';
import { overfill } from '../invariants/overfill.js';
import { ownBudget } from '../invariants/own-budget.js';
import { positionLimit } from '../invariants/position-limit.js';
import { positionMismatch } from '../invariants/position-mismatch.js';
import { publishedLimit } from '../invariants/published-limit.js';
import { resendStorm } from '../invariants/resend-storm.js';
import { retryAfter } from '../invariants/retry-after.js';
import { staleOrder } from '../invariants/stale-order.js';
import { stateMismatch } from '../invariants/state-mismatch.js';
import { stuckPending } from '../invariants/stuck-pending.js';
import { Tally } from '../invariants/tally.js';
import { unaskedCancel } from '../invariants/unasked-cancel.js';
import { unfaithfulRequest } from '../invariants/unfaithful-request.js';
import { worstCaseLimit } from '../invariants/worst-case-limit.js';
import { wrongTerms } from '../invariants/wrong-terms.js';

export const INVARIANTS: readonly Invariant[] = [
  positionLimit,
  worstCaseLimit,
  // A fill booked twice also understates the other side's exposure, and this names the cause.
  fillBookedOnce,
  exposureUnderstated,
  overfill,
  unfaithfulRequest,
  wrongTerms,
  ownBudget,
  publishedLimit,
  retryAfter,
  orderWhileBlind,
  staleOrder,
  groundlessRefusal,
  cancelHeldBack,
  unaskedCancel,
  killSwitch,
  resendStorm,
  outOfSequence,
  lateAlert,
  positionMismatch,
  cancelAbandoned,
  stateMismatch,
  stuckPending,
  intentDropped,
  openBreak,
];

/** What the run itself finds, besides a failed `expect`. */
const RUN_CHECKS = ['never-resumes', 'runaway', 'gateway-error'] as const;

export const INVARIANT_NAMES: readonly string[] = [...INVARIANTS.map(({ name }) => name), ...RUN_CHECKS];

export interface NotChecked {
  readonly check: string;
  readonly reason: string;
}

const FAILED_EXPECTATIONS_MAX = 20;

/** Runs the invariants, and keeps each one's first violation. */
export class Judge {
  readonly violations: Violation[] = [];
  readonly notChecked: NotChecked[] = [];
  readonly tally = new Tally();
  /** `null` until there is a gateway to watch. */
  grounds: Grounds | null = null;
  private readonly watches: (readonly [name: string, watch: Watch])[] = [];
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly run: Facts,
    private readonly observers: Observers,
  ) {}

  watch(gateway: Gateway, invariants = INVARIANTS): void {
    const grounds = new Grounds(this.run, gateway.declares, limitsOf(this.run, gateway));
    this.grounds = grounds;
    for (const invariant of invariants) {
      const watch = invariant.watch(
        this.run,
        (message, order) => this.fail(invariant.name, message, order?.key),
        gateway,
        {
          grounds,
          excuse: (excuse, order) => this.tally.excused(excuse, order),
          skip: (part, reason) => this.skip(`${invariant.name} (${part})`, reason),
        },
      );
      if (typeof watch === 'string') this.skip(invariant.name, watch);
      else this.watches.push([invariant.name, watch]);
    }
    const watches = this.watches.map(([, watch]) => watch);
    this.observers.add(...grounds.before, ...watches, this.tally.observer(this.run, grounds), ...grounds.after);
  }

  fail(invariant: string, message: string, order?: OrderKey): void {
    const count = this.counts.get(invariant) ?? 0;
    if (count >= (invariant === 'expect' ? FAILED_EXPECTATIONS_MAX : 1)) return;
    this.counts.set(invariant, count + 1);
    this.observers.notify.violated(invariant, message, order);
    this.violations.push({ invariant, atNs: this.run.clock.nowNs, message, ...(order === undefined ? {} : { order }) });
  }

  skip(check: string, reason: string): void {
    if (!this.notChecked.some((skipped) => skipped.check === check)) this.notChecked.push({ check, reason });
  }

  get isSettled(): boolean {
    return this.watches.every(([, watch]) => watch.unsettled?.() === undefined);
  }

  settled(): void {
    for (const [, watch] of this.watches) watch.settled?.();
  }

  /** Settling has run out of time, so whatever is unsettled is a violation. */
  failUnsettled(): void {
    for (const [name, watch] of this.watches) {
      const finding: Finding | undefined = watch.unsettled?.();
      if (finding !== undefined) this.fail(name, finding.message, finding.order);
    }
  }
}
