import type { Inbound } from '../protocol/port.js';

/** Whether a message has the parts that its kind calls for. A wrong value in a part is found later, as a break. */
export function isWellFormed(message: Inbound): boolean {
  switch (message?.kind) {
    case 'copy':
      return isObject(message.report);
    case 'status':
      return message.order === null || isObject(message.order);
    case 'openOrders':
      return Array.isArray(message.orders) && message.orders.every(isObject);
    case 'fills':
      return Array.isArray(message.executions) && message.executions.every(isObject);
    default:
      return isObject(message);
  }
}

function isObject(part: unknown): boolean {
  return typeof part === 'object' && part !== null;
}
