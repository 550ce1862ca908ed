import type { Order } from '../orders/order.js';
import type { ReadMessage } from '../wire/messages.js';
import { heldView } from './reviser.js';

/** Adds an OUCH report's change to what the gateway knows of the order. The stream loses and repeats nothing. */
export function completeReport(message: ReadMessage, order: Order): ReadMessage {
  const held = heldView(order, 0);
  switch (message.kind) {
    case 'ack':
    case 'replaced':
      return { ...message, cumQty: order.cumQty };
    case 'reject':
      return message.request === 'new' && message.id !== order.id ? { ...message, request: 'replace' } : message;
    case 'cancelled': {
      const openQty = Math.max(0, order.openQty - message.cancelledQty);
      return { ...message, ...held, openQty, status: openQty > 0 ? 'open' : 'cancelled' };
    }
    case 'fill': {
      const openQty = Math.max(0, order.openQty - message.execQty);
      const status = openQty > 0 ? 'open' : 'filled';
      return { ...message, ...held, openQty, cumQty: order.cumQty + message.execQty, status };
    }
    case 'restated': {
      const { side, openQty } = message;
      return { ...message, ...held, side, openQty, status: openQty > 0 ? 'open' : 'cancelled' };
    }
    case 'bust':
    case 'correct': {
      const booked = order.booked(message.execId);
      if (booked !== undefined) return { ...message, ...held, cumQty: order.cumQty - booked.qty + message.execQty };
      const text = `match ${message.execId} of order ${order.key} is changed, and was never reported as executed`;
      return { kind: 'unreadable', seq: 0, type: '?', isUnsupported: false, text };
    }
    default:
      return message;
  }
}
