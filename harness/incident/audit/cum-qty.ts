import { formatDecimal, type Qty } from '../read/decimal.js';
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
