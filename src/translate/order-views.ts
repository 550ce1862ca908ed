/** Builds views and reports from the gateway's record, where a wire gives no state or the port has no such message. */
import type { Order } from '../orders/order.js';
import type { WireId } from '../protocol/basics.js';
import type { CancelledReport, OrderView, StatusAnswer } from '../protocol/reports.js';
import { type ReadMessage, unreadableOuch } from '../wire/messages.js';

/** The gateway's own view of an order. `reportedVenueId` is used until the order has one. */
export function gatewayView(order: Order, reportedVenueId: WireId = 0): OrderView {
  const { id, revision, side, price, status, cumQty, openQty } = order;
  const venueId = order.venueId ?? reportedVenueId;
  return { id, venueId, revision, symbol: order.exposure.symbol, side, price, status, cumQty, openQty };
}

/** A change that the gateway did not ask for, as the answer to a status query with id 0. */
export function unsolicitedStatus(order: Order, view: OrderView): StatusAnswer {
  const { venueId, symbol, side, status, cumQty, openQty } = view;
  const id = view.id === order.replace?.newId ? view.id : order.id;
  const price = view.price ?? order.price;
  const changed = { id, venueId, revision: order.revision + 1, symbol, side, price, status, cumQty, openQty };
  return { kind: 'status', queryId: 0, id, order: changed };
}

/** A restatement that ends an order, as a cancellation, which is what the drop copy is compared with. */
export function asCancellation(view: OrderView): CancelledReport {
  return { ...view, kind: 'cancelled', cancelledQty: 0, reason: 'expired' };
}

/**
 * Whether a report has this order's symbol and side. One that does not must reach the gateway unchanged, to be refused:
 * it is about another order, and its numbers may be in another scale.
 */
export function matchesOrder(order: Order, { symbol, side }: Pick<OrderView, 'symbol' | 'side'>): boolean {
  return order.side === side && order.exposure.symbol === symbol;
}

/**
 * An OUCH report gives only a change, such as "40 shares executed", and the port wants the order's whole state. This
 * applies the change to the gateway's record. That is safe because SoupBinTCP neither loses nor repeats a report.
 */
export function completeOuchReport(message: ReadMessage, order: Order): ReadMessage {
  const view = gatewayView(order);
  switch (message.kind) {
    case 'ack':
    case 'replaced':
      return { ...message, cumQty: order.cumQty };
    case 'reject':
      return message.request === 'new' && message.id !== order.id ? { ...message, request: 'replace' } : message;
    case 'cancelled': {
      const openQty = Math.max(0, order.openQty - message.cancelledQty);
      return { ...message, ...view, openQty, status: openQty > 0 ? 'open' : 'cancelled' };
    }
    case 'fill': {
      const openQty = Math.max(0, order.openQty - message.execQty);
      const status = openQty > 0 ? 'open' : 'filled';
      return { ...message, ...view, openQty, cumQty: order.cumQty + message.execQty, status };
    }
    case 'restated': {
      const { side, openQty } = message;
      return { ...message, ...view, side, openQty, status: openQty > 0 ? 'open' : 'cancelled' };
    }
    case 'bust':
    case 'correct': {
      const booked = order.booked(message.execId);
      if (booked !== undefined) return { ...message, ...view, cumQty: order.cumQty - booked.qty + message.execQty };
      const text = `match ${message.execId} of order ${order.key} is broken or corrected, but was never reported`;
      return unreadableOuch(text);
    }
    default:
      return message;
  }
}
