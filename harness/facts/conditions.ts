import { MILLISECOND_NS } from '../../src/protocol/basics.js';
import type { Declaration } from '../../src/protocol/port.js';
import { type Answer, isAnswer, isOverRate, type RejectReport } from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
import { stepOf } from '../scenario/action.js';
import { faultLengthNs } from '../scenario/scenario.js';
import { BudgetUse } from './budget-use.js';
import type { Observer, Warning } from './events.js';
import type { Facts } from './facts.js';
import { GracePeriod } from './grace-period.js';
import type { OrderRecord } from './order-record.js';

/** An answer that takes this long is a reason to doubt the request, or the link. */
export const SLOW_ANSWER_NS = 500 * MILLISECOND_NS;

/** Everything that can rightly hold a gateway back: its rate limits, a Retry-After, and the aftermath of faults. */
export class Conditions {
  readonly budget: BudgetUse;
  /** After an outage. It ends early when the gateway sends a new order, since that shows it to have recovered. */
  readonly recovery = new GracePeriod();
  /** After the venue has refused a request for its rate. It ends early in the same way. */
  readonly rateBackoff = new GracePeriod();
  /** After any fault, those two included. */
  readonly afterFault = new GracePeriod();
  retryAfterUntilNs = 0;
  /** There has been a fault or a slow answer, which a latency detector may take for a throttle. */
  hasBeenSlow: boolean;
  private lastOutageAtNs = Number.NEGATIVE_INFINITY;
  /** When a bust or a correction last happened, or reached the gateway. */
  private lastBustAtNs = Number.NEGATIVE_INFINITY;
  private fastestAnswerNs = Number.POSITIVE_INFINITY;
  private readonly elapsed = { onlineNs: 0, freeNs: 0, calmNs: 0 };
  private elapsedAtNs = 0;

  constructor(
    private readonly run: Facts,
    declares: Declaration,
  ) {
    this.budget = new BudgetUse(run, declares.budget);
    // A scenario can tune the detector so that it takes any latency for a slow one.
    this.hasBeenSlow = typeof run.settings.detector === 'object';
  }

  /** All the time so far in which the gateway was online, told to wait for nothing, and over any outage or throttle. */
  get onlineNs(): number {
    this.catchUp();
    return this.elapsed.onlineNs;
  }

  /** The part of `onlineNs` in which its budget was free for a cancel. */
  get freeNs(): number {
    this.catchUp();
    return this.elapsed.freeNs;
  }

  /** The part of `onlineNs` in which its whole budget was free, and that was not soon after a fault of any kind. */
  get calmNs(): number {
    this.catchUp();
    return this.elapsed.calmNs;
  }

  /** How long a gateway may wait for an answer before it knows that a request is lost. */
  get timeoutsNs(): number {
    const { rules, settings } = this.run;
    return (
      2 * (rules.queries ? rules.queries.requestTtlNs + rules.queries.lagNs : 0) + 16 * (settings.answerTimeoutNs ?? 0)
    );
  }

  /** Whether the order is from before an outage that the gateway may still be dealing with. */
  isSoonAfterOutage(order: OrderRecord): boolean {
    const { clock, delivered } = this.run;
    if (delivered.isCatchingUp) return true;
    const isRecent = this.recovery.includes(clock.nowNs) || this.afterFault.isSince(this.lastOutageAtNs, clock.nowNs);
    return isRecent && order.askedAtNs <= this.lastOutageAtNs;
  }

  /** Whether the order is from before a bust or a correction that the gateway may still be dealing with. */
  isSoonAfterBust({ askedAtNs }: OrderRecord): boolean {
    return askedAtNs <= this.lastBustAtNs && this.afterFault.isSince(this.lastBustAtNs, this.run.clock.nowNs);
  }

  /** It must be added before the observers that read these conditions. */
  observer(): Observer {
    const { clock, venue } = this.run;
    return {
      sent: (request, _order, isRepeat) => this.sent(request, isRepeat),
      warned: (message) => this.warned(message),
      delivered: (message, order) => {
        // The gateway's blindness may end with this message.
        if (this.run.delivered.blindness !== null) this.catchUp();
        // A fill can overtake its ack, and is then the first answer that a latency detector times.
        if (message.kind === 'fill' || message.kind === 'cancelled')
          this.fastestAnswerNs = Math.min(this.fastestAnswerNs, clock.nowNs - (order?.sentAtNs ?? 0));
        if (message.kind === 'ack' && order !== undefined) this.acknowledged(clock.nowNs - order.sentAtNs);
        else if (isAnswer(message)) this.answered(message);
        else if (isAmendment(message.kind === 'copy' ? message.report : message)) this.amended();
      },
      changed: (_order, report) => {
        if (report !== null && isAmendment(report)) this.amended();
      },
      handled: (_request, arrivedAtNs) => {
        if (arrivedAtNs < clock.nowNs) this.prolong();
      },
      faultInjected: (fault) => {
        if (fault.verb === 'drop' || fault.verb === 'delay') this.fault(faultLengthNs(stepOf(fault)));
      },
      stepped: (action) => {
        const step = stepOf(action);
        // Only a time-out reveals a silent disconnect.
        if (step.disconnect?.silent) this.fault(step.disconnect.for + venue.profile.timeout);
        else if ((step.stall ?? step.congest ?? step.halt) !== undefined) this.fault(faultLengthNs(step));
      },
      crashed: () => this.catchUp(),
      restarted: () => {
        this.catchUp();
        this.budget.assumeSpent(clock.nowNs);
      },
    };
  }

  /** Time to query each open order twice, and to find out what was lost. */
  private get repairNs(): number {
    return this.timeoutsNs + this.budget.spacingNs * (2 * this.run.ledger.active.length + 4);
  }

  private sent({ kind }: Request, isRepeat: boolean): void {
    const { nowNs } = this.run.clock;
    this.catchUp();
    this.budget.count(kind, nowNs);
    if (kind === 'new' && !isRepeat) {
      this.recovery.end();
      this.rateBackoff.end();
    } else if (this.recovery.includes(nowNs)) this.waitForWindows();
  }

  private warned(message: Warning): void {
    const { nowNs } = this.run.clock;
    this.catchUp();
    if (message.kind === 'linkDown' || message.kind === 'gap') {
      this.recovery.start(nowNs, this.repairNs);
      this.fault(0);
    } else if (message.kind === 'linkUp') this.budget.count('login', nowNs);
    else if (message.kind === 'caughtUp') this.caughtUp();
    else if (message.kind !== 'reject') return;
    else if (isOverRate(message) || message.retryAfterNs > 0) {
      this.retryAfterUntilNs = Math.max(this.retryAfterUntilNs, nowNs + message.retryAfterNs);
      this.rateBackoff.start(nowNs, message.retryAfterNs);
      this.fault(message.retryAfterNs);
    } else if (this.needsRetry(message)) this.fault(0);
  }

  /** Whether the gateway has to repeat a refused request. A cancel of a closed or made-up order needs no repeat. */
  private needsRetry({ request, id }: RejectReport): boolean {
    if (request === 'cancel') return (this.run.ledger.withId(id)?.fillableQty ?? 0) > 0;
    const { massCancel, queries } = this.run.rules;
    return request === 'massCancel' ? massCancel : request !== 'new' && request !== 'replace' && queries !== null;
  }

  private caughtUp(): void {
    const { nowNs } = this.run.clock;
    const waitNs = Math.max(0, this.retryAfterUntilNs - nowNs) + this.repairNs;
    this.lastOutageAtNs = nowNs;
    this.recovery.resume(nowNs, waitNs);
    this.afterFault.resume(nowNs, waitNs);
    this.waitForWindows();
  }

  /** The queries of a recovery may have to wait for room in a rate window. */
  private waitForWindows(): void {
    const { nowNs } = this.run.clock;
    if (this.budget.windowsFreeAtNs > nowNs) this.recovery.renew(nowNs, this.budget.windowsFreeAtNs - nowNs);
  }

  private fault(lastsNs: number): void {
    const { nowNs } = this.run.clock;
    this.catchUp();
    this.hasBeenSlow = true;
    this.afterFault.start(nowNs, lastsNs + this.repairNs);
    if (this.recovery.includes(nowNs)) this.recovery.untilNs = Math.max(this.recovery.untilNs, this.afterFault.untilNs);
  }

  private acknowledged(roundTripNs: number): void {
    const isRise = roundTripNs >= this.fastestAnswerNs + Math.min(this.fastestAnswerNs / 10, MILLISECOND_NS);
    this.hasBeenSlow ||= isRise || roundTripNs >= SLOW_ANSWER_NS;
    this.fastestAnswerNs = Math.min(this.fastestAnswerNs, roundTripNs);
    if (roundTripNs >= SLOW_ANSWER_NS) this.prolong();
  }

  private amended(): void {
    this.lastBustAtNs = this.run.clock.nowNs;
    this.prolong();
  }

  /** Gives the gateway time to deal with something that is no new failure of a request. */
  private prolong(): void {
    this.catchUp();
    this.afterFault.renew(this.run.clock.nowNs, this.repairNs);
  }

  /** A poll can reveal a lost fill or bust long after the loss. The gateway's time to deal with it starts then. */
  private answered(answer: Answer): void {
    const { ledger } = this.run;
    const views =
      answer.kind === 'fills' ? answer.executions : answer.kind === 'status' ? [answer.order] : answer.orders;
    for (const view of views) {
      const order = view === null ? undefined : ledger.withId(view.id);
      if (order === undefined) continue;
      if (order.untoldQty > 0) this.amended();
      else if (order.heardQty !== order.filledQty) this.prolong();
    }
  }

  /** Adds the time since the last call. Call it before anything changes that decides whether that time counts. */
  private catchUp(): void {
    const { clock, delivered } = this.run;
    const { nowNs } = clock;
    if (nowNs === this.elapsedAtNs) return;
    const fromNs = Math.max(this.elapsedAtNs, this.retryAfterUntilNs, this.recovery.untilNs, this.rateBackoff.untilNs);
    this.elapsedAtNs = nowNs;
    // Once the link is up, it is for the gateway to end its blindness, and the recovery's grace period bounds that.
    if (delivered.isCatchingUp || fromNs >= nowNs) return;
    this.elapsed.onlineNs += nowNs - fromNs;
    this.elapsed.freeNs += Math.max(0, nowNs - Math.max(fromNs, this.budget.cancelFreeAtNs));
    this.elapsed.calmNs += Math.max(0, nowNs - Math.max(fromNs, this.budget.freeAtNs, this.afterFault.untilNs));
  }
}

function isAmendment({ kind }: { readonly kind: string }): boolean {
  return kind === 'bust' || kind === 'correct';
}
