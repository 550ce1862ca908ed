import { SECOND_NS } from '../../../src/protocol/basics.js';
import { kept, type LogMessage } from '../read/log-message.js';
import { applyReport } from './apply-report.js';
import { checkUnreadFilled } from './cum-qty.js';
import type { Faults, ReportContext } from './findings.js';
import { HOURS_APART_NS, type Legs, type LoggedOrder } from './logged-order.js';
import { amongNamesakes, isResend, NO_IDS, withNamesakes } from './namesakes.js';
import type { Arrival } from './numbering.js';
import { OrderIndex } from './order-index.js';
import type { Timing } from './timing.js';
import { Unanswered } from './unanswered.js';

export interface BookContext extends ReportContext {
  /** Makes an order, numbered across all sessions. */
  open(message: LogMessage): LoggedOrder;
  readonly keepsHistory: boolean;
}

const RECENT_REQUESTS = 1024;
const ANSWER_AHEAD_NS = 60 * SECOND_NS;

/** One session's orders. It finds the order that each message is about. */
export class OrderBook {
  readonly orders: LoggedOrder[] = [];
  readonly massCancels: LogMessage[] = [];
  readonly unanswered: Unanswered;
  private readonly byId = new OrderIndex();
  private readonly byVenueId = new OrderIndex();
  private readonly unindexed: LoggedOrder[] = [];
  /** A session-level reject names its request only by number. */
  private readonly recent: ({ seq: number; order: LoggedOrder; isNew: boolean } | undefined)[] = [];

  constructor(
    private readonly context: BookContext,
    private readonly timing: Timing,
    faults: Faults,
  ) {
    this.unanswered = new Unanswered(context, faults, this.orders);
  }

  named(id: string): LoggedOrder | undefined {
    return this.byId.get(id) ?? this.withVenueId(id);
  }

  /** False if the message names an order, or a fill, that has not been seen. */
  knows({ kind, id, venueId, execId }: LogMessage): boolean {
    if (kind !== 'new' && kind !== 'ack' && kind !== 'fill') return true;
    const orders = withNamesakes(id === '' ? this.withVenueId(venueId) : this.byId.get(id));
    return orders.some((order) => kind !== 'fill' || order.execution(execId) !== undefined);
  }

  request(message: LogMessage, arrival: Arrival): void {
    const { kind, seq, atNs } = message;
    if (kind === 'query') return;
    if (kind === 'massCancel') {
      if (this.context.keepsHistory) this.massCancels.push(message);
      if (arrival !== 'resent') this.unanswered.massCancelSent(message);
      return;
    }
    const order = kind === 'new' ? this.place(message, arrival) : this.change(message);
    if (order === undefined) return;
    if (atNs > order.lastAtNs && !order.isClosed && order.status === undefined) order.lastAtNs = atNs;
    this.recent[seq % RECENT_REQUESTS] = { seq, order, isNew: kind === 'new' };
    order.history?.push({ message });
    this.unanswered.sent(order, message);
    checkUnreadFilled(order, message, this.context);
  }

  report(message: LogMessage, arrival: Arrival): void {
    // A trade that names no order stands for one.
    if (message.id === '' && NO_IDS.has(message.venueId) && message.lastQty && message.side !== undefined)
      message.id = message.refExecId || message.execId;
    const { id, venueId, kind } = message;
    let order = this.subjectOf(message);
    if (kind === 'refused' && order === undefined && this.unanswered.massCancelAnswered(message)) return;
    if (kind === 'refused') {
      const request = message.otherSeq > 0 ? this.recent[message.otherSeq % RECENT_REQUESTS] : undefined;
      const isNamed = request?.seq === message.otherSeq;
      if (isNamed) order = request.order;
      if (isNamed ? request.isNew : order?.status === undefined && order?.wasChanged === false)
        message.kind = 'rejected';
    }
    // "No such order" is the answer to a query, and no order.
    const isBlank = kind === 'refused' || (kind === 'state' && message.status === 'rejected');
    if (order === undefined && (isBlank || (id === '' && NO_IDS.has(venueId)))) {
      // The answer to a query for all orders names none if there are none.
      if (!isBlank && !(kind === 'state' && message.isAnswer))
        this.context.cannotJudge('no-order', message, 'a report names no order, and is left out');
      return;
    }
    order ??= this.open(message, this.byId.get(id));
    if (order.legs !== undefined && !this.followLegs(order, order.legs, message)) return;
    if (order.venueId === '' && !NO_IDS.has(venueId)) {
      order.venueId = kept(venueId);
      this.unindexed.push(order);
    }
    if (order.namesake !== undefined && message.kind === 'rejected' && order.status === undefined) {
      // The refusal of a used id tells of the first order with it, and leaves the id to that one.
      message.cumQty = undefined;
      this.byId.set(id, order.namesake);
    }
    applyReport(order, message, arrival, this.context, this.timing);
    this.unanswered.reported(order, message);
    checkUnreadFilled(order, message, this.context);
  }

  private subjectOf(message: LogMessage): LoggedOrder | undefined {
    const { id, origId, venueId, kind, atNs } = message;
    const holder = this.byId.get(id);
    // A drop copy shows no replace, so its answer may be the first use today of an id from another day.
    const isPassedOn = holder?.sendCount === 0 && origId !== '' && atNs - holder.lastAtNs > HOURS_APART_NS;
    if (holder !== undefined && !isPassedOn) return amongNamesakes(holder, message);
    const isAmendment = kind === 'bust' || kind === 'correct';
    const order = this.byId.get(origId) ?? (id === '' || isAmendment ? this.withVenueId(venueId) : undefined);
    if (order !== undefined) this.byId.set(id, order);
    return order;
  }

  /**
   * Some venues replace an order by cancelling it and accepting another under a new OrderID, in either sequence.
   * Returns false for the cancel of a leg that is known to have a successor.
   */
  private followLegs(order: LoggedOrder, legs: Legs, message: LogMessage): boolean {
    const { kind, venueId, id } = message;
    if (NO_IDS.has(venueId) || kind === 'refused' || kind === 'rejected') return true;
    const isKnown = venueId === order.venueId || legs.otherIds?.has(venueId) === true;
    if (kind === 'cancelled') {
      if (isKnown && venueId !== order.venueId) return false;
      if (order.status !== 'cancelled') legs.cancelIndex = order.history?.length ?? 0;
      if (!isKnown) legs.otherIds = (legs.otherIds ?? new Set<string>()).add(kept(venueId));
      return true;
    }
    if (id === order.id) return true;
    if (kind === 'ack') message.kind = 'replaced';
    if (isKnown) return true;
    if (order.status === 'cancelled' && legs.cancelIndex !== undefined) {
      order.status = 'open';
      order.history?.splice(legs.cancelIndex, 1);
    }
    legs.cancelIndex = undefined;
    legs.otherIds = (legs.otherIds ?? new Set<string>()).add(order.venueId);
    this.byVenueId.set(order.venueId, order);
    order.venueId = '';
    return true;
  }

  /** Most logs never need this index, so it is filled only when it is asked. */
  private withVenueId(venueId: string): LoggedOrder | undefined {
    for (const order of this.unindexed.splice(0)) this.byVenueId.set(order.venueId, order);
    return this.byVenueId.get(venueId);
  }

  private place(message: LogMessage, arrival: Arrival): LoggedOrder | undefined {
    const known = this.byId.get(message.id);
    if (known !== undefined && known.sendCount > 0 && isResend(known, message, arrival)) {
      known.sendCount++;
      return undefined;
    }
    // An answer may be logged before its request.
    const isAnswered = known?.sendCount === 0 && message.atNs - known.firstAtNs < ANSWER_AHEAD_NS;
    const order = isAnswered ? known : this.open(message, known);
    order.sendCount = 1;
    order.priorQty = 0n;
    order.firstAtNs = message.atNs;
    order.isImmediate = message.isMarket || message.tif === 'ioc';
    return order;
  }

  private change(message: LogMessage): LoggedOrder | undefined {
    const { id, origId, venueId, possDup } = message;
    const isNameless = origId === '' && id === '';
    const order =
      this.byId.get(origId) ??
      this.withVenueId(venueId) ??
      (origId === '' ? this.byId.get(id) : undefined) ??
      (isNameless ? undefined : this.open(message));
    if (order === undefined)
      this.context.cannotJudge('no-order', message, `a ${message.kind} names no order, and is left out`);
    if (order === undefined || (possDup && this.byId.get(id) === order)) return undefined;
    // A request that reuses the id of another open order will be refused, and must not take that order's reports.
    const holder = this.byId.get(id);
    if (holder?.isClosed !== false || message.atNs - holder.lastAtNs > HOURS_APART_NS) this.byId.set(id, order);
    if (message.kind === 'replace') {
      order.wasResized = true;
      order.legs ??= { otherIds: undefined, cancelIndex: undefined };
    }
    this.timing.changeSent(order, message.atNs);
    return order;
  }

  private open(message: LogMessage, namesake?: LoggedOrder): LoggedOrder {
    const order = this.context.open(message);
    order.namesake = namesake;
    this.orders.push(order);
    this.byId.set(message.id, order);
    this.byId.set(message.origId, order);
    return order;
  }
}
