import type { Findings } from '../findings.js';
import { isAmendment, type LogMessage } from '../read/log-message.js';
import { continueCumQty, expectFullyFilled } from './cum-qty.js';
import { amendFill, bookFill } from './executions.js';
import { DAY_BREAK_NS, type LoggedFill, type LoggedOrder } from './logged-order.js';
import type { Timing } from './timing.js';
import { allowedQtyAfter, impossibility, statusAfter } from './transition.js';

/** Applies one report to its order. Reports may come twice, or out of order. */
export function applyReport(order: LoggedOrder, message: LogMessage, findings: Findings, timing: Timing): void {
  if (message.mayBeFill && isNewTrade(order, message)) message.kind = 'fill';
  if (message.mayBeSummary && order.status === 'filled' && order.fills?.at(-1)?.id) message.kind = 'state';
  const { kind } = message;
  order.side ??= message.side;
  if (order.doneForDayIndex !== undefined && worksAgain(order, message)) {
    order.history?.splice(order.doneForDayIndex, 1);
    order.doneForDayIndex = undefined;
    order.status = 'open';
  }
  continueCumQty(order, message);
  if (kind === 'refused' || (kind === 'rejected' && refusesOnlyARequest(order, message))) {
    order.change = 'none';
    message.kind = 'refused';
    if (message.sequencing !== 'resent' && message.reason !== 'duplicateId') order.history?.push({ message });
    return;
  }
  let fill: LoggedFill | undefined;
  if (kind === 'fill' || isAmendment(kind)) {
    fill = kind === 'fill' ? bookFill(order, message, findings) : amendFill(order, message, findings);
    if (fill === undefined) return;
  } else if (isStale(order, message)) {
    // A report that changes nothing can still show, by its CumQty, that the log lacks a fill.
    const highestQty = order.highestAfterEnd?.cumQty ?? order.doneQty;
    if (order.isClosed && (message.cumQty ?? highestQty) > highestQty) order.highestAfterEnd = message;
    return;
  }
  if (message.isDoneForDay) order.doneForDayIndex = order.history?.length ?? 0;
  order.history?.push({ message, fill });
  if (order.sendCount === 0 && order.status === undefined && message.cumQty !== undefined)
    order.priorQty = message.cumQty > order.filledQty ? message.cumQty - order.filledQty : 0n;
  if (message.rank >= order.rank && !isOvertaken(order, message)) {
    if (message.status === 'filled' && message.cumQty === undefined) expectFullyFilled(order, message, findings);
    const flaw = impossibility(order, message);
    if (flaw !== undefined) findings.addBreak('impossible-transition', order, message, flaw);
    timing.reported(order, message);
    order.status = statusAfter(order, message);
    order.allowedQty = allowedQtyAfter(order, message);
    order.rank = message.rank;
    // Some venues write a CumQty of 0 on every report that is no trade.
    const isBlank = message.cumQty === 0n && fill === undefined && order.filledQty > 0n;
    order.isCumQtyBlank = isBlank;
    if (!isBlank && (message.cumQty !== undefined || fill !== undefined)) order.cumQty = message.cumQty;
  } else if (kind === 'cancelled' && order.status === 'open' && order.legs?.otherIds === undefined) {
    // A cancel is final, so the later report that said "open" was a stale answer to a query.
    order.status = 'cancelled';
  } else if (order.sendCount === 0 && kind === 'fill' && fill !== undefined && order.priorQty >= fill.qty)
    order.priorQty -= fill.qty;
  // A CumQty of 0 that was ignored is true after all, if its report had overtaken a bust.
  if (order.isCumQtyBlank && order.doneQty === 0n) order.cumQty = 0n;
  if (order.cumQty === undefined || order.cumQty === order.doneQty) order.mismatch = undefined;
  else {
    order.mismatch ??= { file: message.file, line: message.line, atNs: message.atNs };
    order.hadMismatch = true;
  }
  const doubted = order.doubtedAnswer;
  if (doubted === undefined) return;
  if (!message.isAnswer) order.doubtedAnswer = undefined;
  else if (fill !== undefined && doubted.cumQty === order.doneQty) {
    order.doubtedAnswer = undefined;
    doubted.rank = order.rank;
    applyReport(order, doubted, findings, timing);
  }
}

/** Whether the LastShares on a FIX 4.0 report is a new fill, and not left over from the last one. */
function isNewTrade(order: LoggedOrder, { kind, status, cumQty, lastQty = 0n }: LogMessage): boolean {
  const addsUp = cumQty === order.doneQty + lastQty;
  if (status !== 'open') return addsUp && order.sendCount > 0;
  return cumQty === undefined ? kind === 'state' : addsUp || order.fills?.at(-1)?.cumQty !== cumQty;
}

/** A good-till-cancelled order is also reported "done for day", and works again the next morning. */
function worksAgain(order: LoggedOrder, { kind, atNs, possDup, possResend, isDoneForDay }: LogMessage): boolean {
  const isAboutThePast = isAmendment(kind) || kind === 'refused' || possDup || possResend;
  return !isAboutThePast && !isDoneForDay && atNs - order.lastAtNs > DAY_BREAK_NS;
}

/** Whether a reject is for a second copy of the `new`, or for a cancel or replace, and so leaves the order alone. */
function refusesOnlyARequest(order: LoggedOrder, { reason, id, status }: LogMessage): boolean {
  if (order.status === undefined) return reason === 'duplicateId' && order.sendCount > 1;
  const isOfChange = order.wasChanged && (id !== order.id || order.change !== 'none');
  return reason === 'duplicateId' || order.sendCount > 1 || isOfChange || (status ?? 'rejected') !== 'rejected';
}

/** Whether a report that is no execution repeats another, or is out of date. */
function isStale(order: LoggedOrder, message: LogMessage): boolean {
  const { kind, execId, status, cumQty } = message;
  if (kind === 'ack') {
    const isRepeat =
      order.ackExecId === execId && (!order.wasResized || message.id === order.id || order.repeats(message));
    // A fill or a cancel can overtake the first ack.
    const isLate = order.ackExecId === undefined && order.isClosed && order.status !== 'rejected';
    order.ackExecId ??= execId;
    return isRepeat || isLate;
  }
  if (kind === 'replaced') return order.repeats(message);
  if (kind !== 'state') return order.isClosed && (kind === 'expired' || order.status === kind);
  if (status === 'rejected') return message.reason === 'unknownOrder' || order.status !== undefined;
  if (!message.isAnswer)
    return order.isClosed || (status === 'open' && order.change === 'none' && order.repeats(message));
  if (order.status === 'cancelled' || order.status === 'rejected') return true;
  // An answer with a low CumQty is either older than the last report, or shows a bust that is still to be reported.
  if (status === 'cancelled' || cumQty === undefined) return false;
  if (cumQty < order.doneQty) {
    order.doubtedAnswer = message;
    return true;
  }
  // Quantities fall at a bust, so for a while after one they cannot show that an answer is the newer.
  const { amended } = order;
  return amended !== undefined && cumQty <= amended.peakQty && message.atNs < amended.staleUntilNs;
}

/** Whether CumQty shows a report to be older than the one before it, where sequence numbers do not. */
function isOvertaken(order: LoggedOrder, { kind, cumQty, rank }: LogMessage): boolean {
  if (rank > 0)
    return kind === 'fill' && cumQty !== undefined && cumQty < (order.cumQty ?? 0n) && order.filledQty === order.cumQty;
  if (isAmendment(kind) || kind === 'cancelled') return false;
  if (kind !== 'fill') return order.isClosed || (cumQty ?? order.filledQty) < order.filledQty;
  return cumQty !== undefined && order.cumQty !== undefined && cumQty <= order.cumQty;
}
