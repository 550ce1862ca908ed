/**
 * An OUCH report gives only a change, such as "40 shares executed", and the port wants the order's whole state. This
 * applies the change to the gateway's record. That is safe because SoupBinTCP neither loses nor repeats a report.
 */
import type { Order } from '../orders/order.js';
import { type ReadMessage, unreadableOuch } from '../wire/messages.js';
import { gatewayView } from './order-views.js';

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
