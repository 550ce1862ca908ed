import { SECOND_NS, type WireId } from '../../src/protocol/basics.js';
import type { Intent, OrderFilter } from '../../src/protocol/intents.js';
import type { Inbound } from '../../src/protocol/port.js';
import type { Request } from '../../src/protocol/requests.js';
import type { Conditions } from './conditions.js';
import type { Observer } from './events.js';
import type { Facts } from './facts.js';
import { backoffAllowanceNs } from './grace-period.js';
import type { OrderRecord } from './order-record.js';

/** The time that a gateway has to send a cancel, counted only while it could. */
export const CANCEL_DEADLINE_NS = 2 * SECOND_NS;

export interface LateCancel {
  readonly order: OrderRecord;
  /** The strategy asked by a kill. */
  readonly isForKill: boolean;
  /** How often the cancel had already been refused or lost. */
  readonly failures: number;
  readonly waitedNs: number;
  readonly deadlineNs: number;
}

/** The readings of each clock and counter at one moment. */
interface Readings {
  readonly onlineNs: number;
  readonly freeNs: number;
  readonly calmNs: number;
  /** The value of `otherRequestCount` above which the gateway is spending its budget ahead of a cancel. */
  readonly otherRequestsMax: number;
}

/** A cancel that the gateway owes, and since when. */
interface Owed {
  readonly isForKill: boolean;
  /** What the gateway may wait for first: the answer to the order's new or replace request, or word of a bust. */
  readonly waitsFor: 'answer' | 'bust' | null;
  readonly since: Readings;
}

/** Times every cancel that the gateway has taken on, from when it could go out until it does. */
export class CancelDeadlines {
  private readonly owed = new Map<OrderRecord, Owed>();
  private readonly massCancels = new Map<WireId, OrderFilter>();
  private readonly listeners: ((late: LateCancel) => void)[] = [];
  private readonly refusalListeners: ((order: OrderRecord) => void)[] = [];
  /** Requests other than cancels that went out when a cancel could have. */
  private otherRequestCount = 0;
  /** The time spent waiting for the answers to other cancels, which a gateway may send one at a time. */
  private answerWaitNs = 0;
  private unansweredSinceNs: number | null = null;
  /** When the gateway first refused to cancel each order. */
  private readonly refusedSince = new WeakMap<OrderRecord, Readings>();
  /** The latest message was a list of open orders, which can answer for any of them. */
  private hasListOfOrders = false;

  constructor(
    private readonly run: Facts,
    private readonly conditions: Conditions,
  ) {}

  /** A cancel that never goes out is not late, unless the order closes in some other way. Settling finds that one. */
  onLate(listener: (late: LateCancel) => void): void {
    this.listeners.push(listener);
  }

  /** The gateway is told that the venue has refused a cancel that the strategy asked for, and the order can still fill. */
  onRefused(listener: (order: OrderRecord) => void): void {
    this.refusalListeners.push(listener);
  }

  /** Notes that the gateway has refused to cancel this order. True if it has gone on doing so while sending other requests. */
  isRefusalOverdue(order: OrderRecord): boolean {
    const since = this.refusedSince.get(order) ?? this.read();
    this.refusedSince.set(order, since);
    const { conditions, run } = this;
    const isOvertaken =
      this.otherRequestCount > since.otherRequestsMax && conditions.budget.hasRoomForCancel(run.clock.nowNs);
    return isOvertaken && conditions.onlineNs - since.onlineNs > CANCEL_DEADLINE_NS;
  }

  observer(): Observer {
    return {
      decided: (intent, result, order) => {
        if (result === 'sent') this.accepted(intent, order);
      },
      sent: (request, order) => this.sent(request, order),
      faultInjected: ({ verb: how }, message) => {
        if (how === 'drop' && (message.kind === 'cancel' || message.kind === 'massCancel'))
          this.failed(message.kind, (message as Request & { id: WireId }).id, false);
      },
      delivered: (message) => this.delivered(message),
      reacted: (order) => this.reacted(order),
      changed: (order, report) => {
        if (order.openQty === 0) {
          order.isCancelOnWire = false;
          this.stop(order);
        } else if (report?.kind === 'bust' && this.run.ledger.wasKilled) this.oweAfterBust(order);
      },
      ended: (order) => {
        if (this.owed.size > 0) this.owed.delete(order);
      },
    };
  }

  private accepted(intent: Intent, order: OrderRecord | undefined): void {
    if (intent.kind === 'new' || intent.kind === 'replace') return;
    const { ledger } = this.run;
    const named = order === undefined ? [] : [order];
    for (const each of intent.kind === 'cancel' ? named : ledger.activeIn(intent.kind === 'kill' ? {} : intent)) {
      each.isCancelAsked = true;
      if (each.isReopenedUnheard && intent.kind !== 'kill') continue;
      if (!each.isCancelOnWire && each.fillableQty > 0 && !this.owed.has(each))
        this.start(each, intent.kind === 'kill');
    }
  }

  /** A bust can put an order back to work after a kill. The clock starts when the gateway is told. */
  private oweAfterBust(order: OrderRecord): void {
    order.isCancelAsked = true;
    if (!order.isCancelOnWire && !this.owed.has(order)) this.start(order, true);
  }

  private reacted(order: OrderRecord | undefined): void {
    if (this.owed.size === 0) return;
    for (const each of this.hasListOfOrders ? [...this.owed.keys()] : order === undefined ? [] : [order]) {
      const owed = this.owed.get(each);
      if (!owed?.waitsFor || awaited(each) !== null) continue;
      this.stop(each);
      this.start(each, owed.isForKill);
    }
  }

  private sent(request: Request, order: OrderRecord | undefined): void {
    const { clock, ledger } = this.run;
    if (request.kind === 'massCancel') {
      this.massCancels.set(request.id, request);
      for (const covered of ledger.activeIn(request)) this.cancelSent(covered);
    } else if (request.kind === 'cancel') {
      if (order !== undefined) this.cancelSent(order);
    } else {
      if (request.kind === 'new' && order !== undefined) order.isCancelOnWire = false;
      if (this.conditions.budget.hadRoomForCancel(request.kind, clock.nowNs)) this.otherRequestCount++;
    }
  }

  private cancelSent(order: OrderRecord): void {
    order.isCancelOnWire = true;
    this.stop(order);
    if (this.owed.size > 0) this.unansweredSinceNs ??= this.run.clock.nowNs;
  }

  private delivered(message: Inbound): void {
    this.hasListOfOrders = message.kind === 'openOrders';
    if (this.unansweredSinceNs !== null && (message.kind === 'cancelled' || message.kind === 'reject')) {
      this.answerWaitNs += Math.min(this.run.clock.nowNs - this.unansweredSinceNs, SECOND_NS);
      this.unansweredSinceNs = null;
    }
    if (message.kind === 'reject' && (message.request === 'cancel' || message.request === 'massCancel'))
      this.failed(message.request, message.id, true);
    else if (message.kind === 'linkDown') {
      this.massCancels.clear();
      for (const order of this.run.ledger.active) if (order.isCancelOnWire) this.oweAgain(order);
    }
  }

  private failed(kind: 'cancel' | 'massCancel', id: WireId, wasRefused: boolean): void {
    const { ledger } = this.run;
    const filter = kind === 'massCancel' ? this.massCancels.get(id) : undefined;
    if (filter !== undefined) this.massCancels.delete(id);
    for (const order of kind === 'cancel' ? [ledger.withId(id)] : filter ? ledger.activeIn(filter) : []) {
      if (!order?.isCancelOnWire || !this.oweAgain(order) || !wasRefused) continue;
      for (const listener of this.refusalListeners) listener(order);
    }
  }

  private oweAgain(order: OrderRecord): boolean {
    // A mass cancel does not bind the gateway for an order that it then took to be closed.
    const isOwed = order.isCancelAsked && (order.mustClose || this.run.ledger.wasKilled) && order.fillableQty > 0;
    order.isCancelOnWire = false;
    order.failedCancels++;
    if (isOwed) this.start(order, this.run.ledger.wasKilled);
    return isOwed;
  }

  private read(): Readings {
    const { onlineNs, freeNs, calmNs } = this.conditions;
    // Each order may have one request queued and one query due ahead of a cancel, and a poll may be due too.
    const otherRequestsMax = this.otherRequestCount + 2 * this.run.ledger.active.length + 10;
    return { onlineNs, freeNs: freeNs - this.answerWaitNs, calmNs, otherRequestsMax };
  }

  private start(order: OrderRecord, isForKill: boolean): void {
    this.owed.set(order, { isForKill, waitsFor: awaited(order), since: this.read() });
  }

  private stop(order: OrderRecord): void {
    const owed = this.owed.size === 0 ? undefined : this.owed.get(order);
    if (owed === undefined) return;
    this.owed.delete(order);
    // Only a poll may reveal a lost bust, and no rule says how often to poll.
    if (owed.waitsFor === 'bust') return;
    const [waitedNs, deadlineNs] = this.delayOf(order, owed);
    if (waitedNs <= deadlineNs) return;
    for (const listener of this.listeners)
      listener({ order, isForKill: owed.isForKill, failures: order.failedCancels, waitedNs, deadlineNs });
  }

  private delayOf({ failedCancels }: OrderRecord, { waitsFor, since }: Owed): [waitedNs: number, deadlineNs: number] {
    const { timeoutsNs, budget } = this.conditions;
    const now = this.read();
    const retryNs = backoffAllowanceNs(Math.max(failedCancels, 1)) + timeoutsNs;
    // An answer that no fault is holding up has been lost, and the gateway has to ask for it.
    if (waitsFor === 'answer') return [now.calmNs - since.calmNs, retryNs];
    const deadlineNs = failedCancels === 0 ? CANCEL_DEADLINE_NS : retryNs;
    if (this.otherRequestCount <= since.otherRequestsMax) return [now.freeNs - since.freeNs, deadlineNs];
    // A busy budget is no excuse when the gateway itself keeps it busy. A repeat may still have to take its turn.
    const turnNs = failedCancels === 0 ? 0 : budget.spacingNs * (now.otherRequestsMax - this.otherRequestCount);
    return [now.onlineNs - since.onlineNs, deadlineNs + turnNs];
  }
}

function awaited(order: OrderRecord): Owed['waitsFor'] {
  if (order.untoldQty > 0) return 'bust';
  return order.isConfirmedOpen ? null : 'answer';
}
