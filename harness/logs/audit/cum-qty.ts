import { formatDecimal, larger, type Qty } from '../../formats/log-qty.js';
import type { LogMessage, Place } from '../read/log-message.js';
import type { ReportContext } from './findings.js';
import type { LoggedOrder } from './logged-order.js';

/**
 * Some venues count from 0 again after a replace, and others only write 0 on whatever is no trade. The next fill shows
 * which. From then on, reports are rewritten to count the whole chain.
 */
export function continueCumQty(order: LoggedOrder, message: LogMessage): void {
  const { kind, cumQty, lastQty, execId, rank } = message;
  if (cumQty === undefined || order.executions === undefined || rank < order.rank) return;
  if (kind === 'replaced' && cumQty === 0n) order.mayRestartCount = true;
  else if (order.mayRestartCount && kind === 'fill' && order.execution(execId) === undefined) {
    order.mayRestartCount = false;
    if (cumQty === lastQty) order.earlierLegsQty = order.doneQty;
  }
  if (order.earlierLegsQty === 0n || (cumQty === 0n && lastQty === undefined) || order.mayRestartCount) return;
  message.cumQty = cumQty + order.earlierLegsQty;
  if (message.qty) message.qty += order.earlierLegsQty;
}

/** A report that changes nothing can still show, by its CumQty, that the log lacks a fill. */
export function noteCumQtyAfterEnd(order: LoggedOrder, { cumQty, file, line, atNs }: LogMessage): void {
  if (order.isClosed && cumQty !== undefined && cumQty > (order.cumQtyAfterEnd?.qty ?? order.doneQty))
    order.cumQtyAfterEnd = { file, line, atNs, qty: cumQty };
}

/** For a report that calls an order filled, and gives no CumQty to check its fills against. */
export function expectFullyFilled(order: LoggedOrder, { file, line, atNs }: LogMessage, context: ReportContext): void {
  context.crossChecks.add(
    () => order.sendCount === 0 || order.amended !== undefined || order.doneQty >= (order.qty ?? 0n),
    () => {
      const sums = `${formatDecimal(order.doneQty)} of ${formatDecimal(order.qty ?? 0n)}`;
      context.broke(
        'cum-qty',
        order,
        { file, line, atNs },
        `order ${order.id} is reported filled, and its fills add up to ${sums}`,
      );
    },
  );
}

/** A column such as `filled_qty` may be one fill's quantity or the total. It is harmless if it agrees with either. */
export function checkUnreadFilled(order: LoggedOrder, message: LogMessage, context: ReportContext): void {
  if (message.unreadFilled === undefined) return;
  const { heading, qty } = message.unreadFilled;
  if (qty === 0n || qty === order.doneQty || (qty !== undefined && qty === message.lastQty)) return;
  const advice = "write each fill as a row with its own qty, and name the order's filled total cum_qty";
  context.cannotJudge(
    'unread-column',
    message,
    `the column "${heading}" may hold fills that the rows do not; ${advice}`,
  );
}

/** Reports may come out of order, so the sums are judged only once the log has ended. */
export function checkCumQty(order: LoggedOrder, context: ReportContext): void {
  const broke = (place: Place & { atNs: number }, sumQty: Qty, cumQty: Qty): void => {
    const sums = `add up to ${formatDecimal(sumQty)}, and its CumQty is ${formatDecimal(cumQty)}`;
    context.broke('cum-qty', order, place, `the fills of order ${order.id} ${sums}`);
  };
  if (order.mismatch !== undefined) {
    broke(order.mismatch, order.doneQty, order.cumQty ?? 0n);
    return;
  }
  const { cumQtyAfterEnd } = order;
  if (cumQtyAfterEnd !== undefined && cumQtyAfterEnd.qty > larger(order.doneQty, order.amended?.peakQty ?? 0n)) {
    broke(cumQtyAfterEnd, order.doneQty, cumQtyAfterEnd.qty);
    return;
  }
  if (!order.hadMismatch || order.amended !== undefined || order.executions?.some(({ cumQty }) => cumQty === undefined))
    return;
  let sumQty = order.priorQty;
  for (const fill of order.executions?.toSorted((a, b) => Number((a.cumQty ?? 0n) - (b.cumQty ?? 0n))) ?? []) {
    sumQty += fill.qty;
    if (fill.cumQty === sumQty) continue;
    broke(fill, sumQty, fill.cumQty ?? 0n);
    return;
  }
}
