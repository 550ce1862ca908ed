import { formatDecimal, type Qty } from '../../formats/log-qty.js';
import type { Findings, Moment } from '../findings.js';
import type { LogMessage } from '../read/log-message.js';
import { type LoggedOrder, larger } from './logged-order.js';

/**
 * Rewrites a report's CumQty to count the whole chain of replaces. Some venues count from 0 again after a replace, and
 * others only write 0 on every report that is no trade. The first fill after the replace shows which.
 */
export function continueCumQty(order: LoggedOrder, message: LogMessage): void {
  const { kind, cumQty, lastQty, execId, rank } = message;
  if (cumQty === undefined || order.fills === undefined || rank < order.rank) return;
  if (kind === 'replaced' && cumQty === 0n) order.mayRestartCount = true;
  else if (order.mayRestartCount && kind === 'fill' && order.findFill(execId) === undefined) {
    order.mayRestartCount = false;
    if (cumQty === lastQty) order.earlierLegsQty = order.doneQty;
  }
  if (order.earlierLegsQty === 0n || (cumQty === 0n && lastQty === undefined) || order.mayRestartCount) return;
  message.cumQty = cumQty + order.earlierLegsQty;
  if (message.qty) message.qty += order.earlierLegsQty;
}

/** Checks the fills against the order's size, for a report that says "filled" and has no CumQty. */
export function expectFullyFilled(order: LoggedOrder, report: Moment, findings: Findings): void {
  findings.checkLater(
    () => order.sendCount === 0 || order.amended !== undefined || order.doneQty >= (order.qty ?? 0n),
    () => {
      const sums = `${formatDecimal(order.doneQty)} of ${formatDecimal(order.qty ?? 0n)}`;
      const text = `order ${order.id} is reported filled, and its fills add up to ${sums}`;
      findings.addBreak('cum-qty', order, report, text);
    },
  );
}

/** A column such as `filled_qty` may be one fill's quantity or the total. It is harmless if it agrees with either. */
export function checkUnreadFilled(order: LoggedOrder, message: LogMessage, findings: Findings): void {
  if (message.unreadFilled === undefined) return;
  const { heading, qty } = message.unreadFilled;
  if (qty === 0n || qty === order.doneQty || (qty !== undefined && qty === message.lastQty)) return;
  const advice = "write each fill as a row with its own qty, and name the order's filled total cum_qty";
  const text = `the column "${heading}" may hold fills that the rows do not; ${advice}`;
  findings.cannotJudge('unread-column', message, text);
}

/** Checks that an order's fills add up to its CumQty. Reports may come out of order, so this waits for the log's end. */
export function checkCumQty(order: LoggedOrder, findings: Findings): void {
  const mismatch = firstMismatch(order);
  if (mismatch === undefined) return;
  const [place, sumQty, cumQty = 0n] = mismatch;
  const sums = `add up to ${formatDecimal(sumQty)}, and its CumQty is ${formatDecimal(cumQty)}`;
  findings.addBreak('cum-qty', order, place, `the fills of order ${order.id} ${sums}`);
}

function firstMismatch(order: LoggedOrder): [place: Moment, sumQty: Qty, cumQty: Qty | undefined] | undefined {
  const { mismatch, highestAfterEnd, doneQty, amended, fills = [] } = order;
  if (mismatch !== undefined) return [mismatch, doneQty, order.cumQty];
  if (highestAfterEnd?.cumQty && highestAfterEnd.cumQty > larger(doneQty, amended?.peakQty ?? 0n))
    return [highestAfterEnd, doneQty, highestAfterEnd.cumQty];
  if (!order.hadMismatch || amended !== undefined || fills.some(({ cumQty }) => cumQty === undefined)) return undefined;
  let sumQty = order.priorQty;
  for (const fill of fills.toSorted((a, b) => Number((a.cumQty ?? 0n) - (b.cumQty ?? 0n)))) {
    sumQty += fill.qty;
    if (fill.cumQty !== sumQty) return [fill, sumQty, fill.cumQty];
  }
  return undefined;
}
