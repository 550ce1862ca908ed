import { DueHeap } from '../collections/due-heap.js';
import { Queue } from '../collections/queue.js';
import type { Order } from '../orders/order.js';
import { MILLISECOND_NS, type WireId } from '../protocol/basics.js';
import type { Alert } from '../protocol/port.js';
import { isOverRate, type RejectReport } from '../protocol/reports.js';
import { Chase, type Debt } from './chase.js';
import type { GatewayState } from './state.js';

const FIRST_RETRY_NS = 10 * MILLISECOND_NS;
const DOUBLINGS_MAX = 3;
/** A refused cancel raises an alert at this refusal, and again each time that `REFUSALS_PER_ALERT` more have come. */
const REFUSALS_TO_ALERT = 3;
const REFUSALS_PER_ALERT = 100;

/** Keeps after every order until the venue has answered for it. It never gives up, and never closes one itself. */
export class Chaser {
  private readonly due = new DueHeap<Chase>();
  private readonly spare: Chase[] = [];
  private readonly owed: Readonly<Record<Debt, Queue<Chase>>> = {
    resend: new Queue(),
    cancel: new Queue(),
    status: new Queue(),
  };
  /** Cancels that the venue throttled, and that wait to go again. */
  throttledCancels = 0;
  /** The length of the three queues together. */
  owedCount = 0;

  constructor(
    private readonly state: GatewayState,
    private readonly alert: (alert: Alert) => void,
    private readonly fillsMissing: () => void,
  ) {}

  get nextDueNs(): number {
    return this.due.firstDueAtNs;
  }

  /** Starts, keeps or ends the chase of an order that has changed. */
  review(order: Order): void {
    const known = chaseOf(order);
    if (!awaitsVenue(order) && !(known?.isMissing && order.status === 'open')) {
      if (known !== undefined) this.end(known);
      return;
    }
    const chase = known ?? this.begin(order);
    if (order.status !== 'open') this.stopRetrying(chase);
    const isAimedRight = chase.cancelledId === order.id || (order.replace !== null && chase.cancelledId !== null);
    if (order.cancelWanted && !isAimedRight && !chase.isRetrying) this.owe(chase, 'cancel');
  }

  /** The first order that is still owed this. It stays first until it is `paid`. */
  firstOwed(debt: Debt): Chase | undefined {
    const queue = this.owed[debt];
    for (let chase = queue.at(0); chase !== undefined; chase = queue.at(0)) {
      if (chase[debt] && this.canUse(chase.order, debt)) return chase;
      chase[debt] = false;
      queue.shift();
      this.owedCount--;
    }
    return undefined;
  }

  paid(chase: Chase, debt: Debt): void {
    chase[debt] = false;
    if (this.owed[debt].at(0) === chase) {
      this.owed[debt].shift();
      this.owedCount--;
    }
    if (debt === 'resend') chase.cancelledId = null;
    // Each poll asks after a missing order again, and must not put its time-out off for ever.
    if (debt !== 'status' || !chase.isMissing) this.wait(chase);
  }

  /** The wait for an answer starts afresh. */
  sentRequest(order: Order): void {
    const chase = chaseOf(order);
    if (chase !== undefined) this.wait(chase);
  }

  /** A cancel is about to go out under this id, alone or in a mass cancel. */
  cancelling(order: Order, id: WireId): void {
    const chase = chaseOf(order);
    if (chase === undefined) return;
    chase.cancelledId = id;
    // Earlier time-outs were for another request, and must not slow the repeats of this one.
    if (chase.cancelCount++ === 0) chase.timeouts = Math.min(chase.timeouts, 1);
    this.stopRetrying(chase);
    this.paid(chase, 'cancel');
  }

  cancelRefused(order: Order, reject: RejectReport): void {
    const chase = chaseOf(order);
    if (chase === undefined) return;
    if (order.cancelWanted && ++chase.refusals % REFUSALS_PER_ALERT === REFUSALS_TO_ALERT) {
      const refused = `the venue has refused to cancel order ${order.key} ${chase.refusals} times`;
      this.alert({ cause: 'overdue', message: `${refused} (${reject.reason}); it may still be working` });
    }
    if (reject.reason === 'tooLate' || reject.reason === 'unknownOrder' || !this.canUse(order, 'cancel')) {
      // The order is closed, or not there yet. Its next report, or else the time-out, tells which.
      chase.cancelledId = null;
      return;
    }
    this.stopRetrying(chase);
    chase.isRetrying = true;
    chase.isThrottled = isOverRate(reject);
    if (chase.isThrottled) this.throttledCancels++;
    const waitNs = FIRST_RETRY_NS * (1 << Math.min(chase.refusals - 1, 2 * DOUBLINGS_MAX));
    this.due.set(chase, this.state.nowNs + waitNs);
  }

  missingFromVenue(order: Order): void {
    const chase = chaseOf(order) ?? this.begin(order);
    if (!chase.isMissing) chase.missingAfterQueryId = this.state.sendCount;
    chase.isMissing = true;
    this.owe(chase, 'status');
  }

  statusAnswered(order: Order, queryId: number): void {
    const chase = chaseOf(order);
    if (chase === undefined || !chase.isMissing || queryId <= chase.missingAfterQueryId) return;
    chase.isMissing = false;
    this.review(order);
  }

  /** Whatever was on the old connection may be lost. Cancels can go again at once. */
  reconnected(): void {
    for (const chase of this.due.all()) {
      chase.timeouts = 0;
      this.owe(chase, 'cancel');
      this.wait(chase);
    }
  }

  /** The replay is over, so a request that still has no answer did not get through. */
  caughtUp(): void {
    const debt = this.state.rules.queries === null ? 'resend' : 'status';
    for (const chase of this.due.all()) {
      if (chase.order.revision > 0 && chase.order.replace === null) continue;
      chase.timeouts = 1;
      this.owe(chase, debt);
    }
  }

  expire(): void {
    for (let chase = this.due.first; chase !== undefined && chase.dueAtNs <= this.state.nowNs; chase = this.due.first) {
      // A query that has waited for a token through a whole time-out goes before the cancel is sent yet again.
      const isQueryStarved = chase.status && chase.cancelCount > 1;
      if (!chase.isRetrying) this.overdue(chase);
      // After four time-outs, every second repeat is left out. Otherwise, under a limit of one message a window, the
      // cancel would take the only place and the venue would always refuse the query.
      const skipsRepeat = chase.status && chase.timeouts > DOUBLINGS_MAX && chase.timeouts % 2 === 0;
      if (chase.isRetrying || !(isQueryStarved || skipsRepeat)) this.owe(chase, 'cancel');
      this.wait(chase);
    }
  }

  private overdue(chase: Chase): void {
    const { order } = chase;
    if (chase.timeouts++ === 0) this.alert({ cause: 'overdue', message: `no answer yet for order ${order.key}` });
    if (order.cumQty !== order.filledQty) this.fillsMissing();
    // A mass cancel has gone unanswered, and a single one needs the venue's id. It goes as soon as a report gives that.
    if (!this.canUse(order, 'cancel')) chase.cancelledId = null;
    this.owe(chase, 'status');
  }

  private wait(chase: Chase): void {
    const { nowNs, settings, orders } = this.state;
    const { order } = chase;
    let dueAtNs = nowNs + settings.answerTimeoutNs * (1 << Math.min(chase.timeouts, DOUBLINGS_MAX));
    if (chase.timeouts > 0) {
      const provableAtNs = orders.provableAtNs(order);
      if (provableAtNs > nowNs) dueAtNs = Math.min(dueAtNs, provableAtNs);
    }
    this.due.set(chase, dueAtNs);
  }

  private owe(chase: Chase, debt: Debt): void {
    if (chase[debt] || !this.canUse(chase.order, debt)) return;
    chase[debt] = true;
    this.owed[debt].push(chase);
    this.owedCount++;
  }

  private canUse(order: Order, debt: Debt): boolean {
    const { rules } = this.state;
    if (order.status !== 'open') return false;
    if (debt === 'cancel') return order.cancelWanted && (rules.cancelBy === 'clientId' || order.venueId !== null);
    if (debt === 'status') return rules.queries !== null;
    return order.revision === 0 || order.replace !== null;
  }

  private begin(order: Order): Chase {
    const chase = this.spare.pop() ?? new Chase(order);
    chase.order = order;
    order.chase = chase;
    this.wait(chase);
    return chase;
  }

  private end(chase: Chase): void {
    this.stopRetrying(chase);
    this.due.remove(chase);
    chase.order.chase = null;
    chase.clear();
    this.spare.push(chase);
  }

  private stopRetrying(chase: Chase): void {
    if (chase.isThrottled) this.throttledCancels--;
    chase.isThrottled = false;
    chase.isRetrying = false;
  }
}

function awaitsVenue(order: Order): boolean {
  if (order.cumQty !== order.filledQty) return true;
  return order.status === 'open' && (order.revision === 0 || order.replace !== null || order.cancelWanted);
}

function chaseOf(order: Order): Chase | undefined {
  return (order.chase as Chase | null) ?? undefined;
}
