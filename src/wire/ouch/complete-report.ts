import type { Order } from '../../orders/order.js';
import type { WireMessage } from '../messages.js';
import { heldView } from '../reviser.js';

/** Adds an OUCH report's change to what the gateway knows of the order. The stream loses and repeats nothing. */
export function completeReport(message: WireMessage, order: Order): WireMessage {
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
    case 'bust':
      return { ...message, ...held, cumQty: order.cumQty - (order.executions?.get(message.execId)?.qty ?? 0) };
    default:
      return message;
  }
}
