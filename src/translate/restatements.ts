import type { Order } from '../orders/order.js';
import type { WireId } from '../protocol/basics.js';
import type { Alert } from '../protocol/port.js';
import type { CancelledReport, OrderView, StatusAnswer } from '../protocol/reports.js';
import type { FixFacts } from '../wire/messages.js';

/** The port has no message for a change that nobody asked for, so it goes as the answer to no query. */
export function unaskedStatus(order: Order, view: OrderView): StatusAnswer {
  const { venueId, symbol, side, price, status, cumQty, openQty } = view;
  const id = view.id === order.replace?.newId ? view.id : order.id;
  const revision = order.revision + 1;
  return {
    kind: 'status',
    queryId: 0,
    id,
    order: { id, venueId, revision, symbol, side, price: price ?? order.price, status, cumQty, openQty },
  };
}

/** A restatement that ends an order, as the cancellation that the drop copy is compared by. */
export function asCancellation(view: OrderView): CancelledReport {
  return { ...view, kind: 'cancelled', cancelledQty: 0, reason: 'expired' };
}

/** Tells a new change to an order's quantity from a repeat of an old one, which would undo what came after it. */
export class Restatements {
  private readonly heard = new WeakMap<Order, Set<string>>();

  /** What was heard before `startedAtNs`, in an earlier life, is not remembered. */
  constructor(
    private readonly startedAtNs: number,
    private readonly isAmended: (order: Order) => boolean,
    private readonly alert: (alert: Alert) => void,
  ) {}

  /** Notes the report, and returns whether it has been heard before. ExecID 0 names no report. */
  isRepeat(order: Order, { cumQty, openQty }: OrderView, execId: WireId | undefined): boolean {
    if (execId === undefined || execId === '0') return false;
    const name = `${execId} ${cumQty} ${openQty}`;
    const heard = this.heard.get(order) ?? new Set();
    if (heard.has(name)) return true;
    this.heard.set(order, heard.add(name));
    return false;
  }

  /** Whether to apply a restatement that has not been heard in this life. A doubt raises an alert. */
  isNews(order: Order, view: OrderView, { isPossDup, isPossResend }: FixFacts): boolean {
    const isSame = view.status === order.status && view.cumQty === order.cumQty && view.openQty === order.openQty;
    if (isSame) return order.revision === 0 || (order.status === 'open' && view.price !== order.price);
    const mayUndoIncrease = order.sentAtNs < this.startedAtNs && view.status === 'open' && view.openQty < order.openQty;
    if (!((isPossDup || isPossResend) && this.isOutdated(order, view)) && !(isPossResend && mayUndoIncrease))
      return true;
    this.alert({
      cause: 'break',
      message: `a resent report leaves ${view.openQty} of order ${order.key} open, and may be out of date; ${order.openQty} still counts`,
    });
    return false;
  }

  /** Whether the order has since ended, filled further, or had a fill taken back. */
  private isOutdated(order: Order, { cumQty }: OrderView): boolean {
    if (order.status === 'cancelled' || order.status === 'rejected') return true;
    return cumQty < order.cumQty || (cumQty > order.cumQty && this.isAmended(order));
  }
}
