import type { VenueStatus } from '../../../src/protocol/reports.js';
import { formatDecimal, type Qty } from '../../formats/log-qty.js';
import type { LogMessage } from '../read/log-message.js';
import { type LoggedOrder, larger } from './logged-order.js';

/** Says why no venue could have sent this report next. `undefined` if one could. */
export function impossibility(order: LoggedOrder, message: LogMessage): string | undefined {
  const { kind, cumQty, rank, isAnswer, possDup } = message;
  const { status, id, filledQty } = order;
  if (isAnswer) return undefined;
  if (kind === 'fill') {
    if (status === 'rejected') return `order ${id} was rejected, and then filled`;
    const isCounted = cumQty === undefined ? rank === 0 : order.cumQty !== undefined && cumQty <= order.cumQty;
    if (status === 'cancelled' && !isCounted) return `order ${id} was cancelled, and then filled`;
    // A replace may have taken effect before its answer comes.
    if (order.wasResized && order.change !== 'none') return undefined;
    const qty = allowedQtyAfter(order, message);
    if (!qty || filledQty <= qty || (cumQty ?? filledQty) <= qty) return undefined;
    return `order ${id} is for ${formatDecimal(qty)}, and has filled ${formatDecimal(filledQty)}`;
  }
  if (possDup) return undefined;
  if (kind === 'rejected' && filledQty > 0n) return `order ${id} had fills, and was then rejected`;
  if (kind === 'cancelled' && status === 'filled' && !order.isImmediate && !order.wasResized)
    return `order ${id} was filled, and then cancelled`;
  const mayHaveGrown =
    status === 'filled' && order.wasResized && (message.status !== 'open' || !message.qty || message.qty > filledQty);
  if ((kind === 'ack' || kind === 'replaced') && order.isClosed && !mayHaveGrown)
    return `order ${id} was ${status}, and then ${kind === 'ack' ? 'accepted' : kind}`;
  return undefined;
}

export function statusAfter(order: LoggedOrder, { kind, status, qty, leavesQty, cumQty }: LogMessage): VenueStatus {
  if (kind === 'expired' && order.qty === order.filledQty) return 'filled';
  if (kind === 'cancelled' || kind === 'expired') return 'cancelled';
  if (kind === 'rejected' || order.status === 'cancelled')
    return order.status === 'cancelled' ? order.status : 'rejected';
  if (qty && qty !== order.qty) {
    order.wasResized ||= order.qty !== undefined;
    order.qty = qty;
  }
  // While a cancel is pending, FIX says so in place of "filled".
  if (status === 'open' && kind === 'fill' && !leavesQty && cumQty !== undefined && cumQty === order.qty)
    return 'filled';
  if (status !== undefined) return status;
  if (kind === 'bust' || kind === 'correct') return order.status ?? 'open';
  return order.qty !== undefined && order.doneQty >= order.qty ? 'filled' : 'open';
}

/** The most that the order may fill after this report. `undefined` where the log does not show that. */
export function allowedQtyAfter(order: LoggedOrder, { kind, qty, leavesQty }: LogMessage): Qty | undefined {
  if (!order.wasResized) return order.qty;
  if (order.amended !== undefined || (kind === 'replaced' && !qty)) return undefined;
  const statedQty = larger(qty ?? 0n, leavesQty ? order.doneQty + leavesQty : 0n);
  return kind === 'replaced' ? statedQty : order.allowedQty && larger(order.allowedQty, statedQty);
}
