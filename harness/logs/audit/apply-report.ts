import { larger } from '../../formats/log-qty.js';
import { kept, type LogMessage } from '../read/log-message.js';
import { continueCumQty, expectFullyFilled, noteCumQtyAfterEnd } from './cum-qty.js';
import type { ReportContext } from './findings.js';
import { type Execution, HOURS_APART_NS, type LoggedOrder } from './logged-order.js';
import type { Arrival } from './numbering.js';
import type { Timing } from './timing.js';
import { allowedQtyAfter, impossibility, statusAfter } from './transition.js';

/** Longer than any profile's queries lag. */
const ANSWER_LAG_MAX_NS = 5e9;

/** Takes one word of the venue's on an order. Reports may come twice, or out of order. */
export function applyReport(
  order: LoggedOrder,
  message: LogMessage,
  arrival: Arrival,
  context: ReportContext,
  timing: Timing,
): void {
  if (message.mayBeFill && isNewTrade(order, message)) message.kind = 'fill';
  if (message.mayBeSummary && order.status === 'filled' && order.executions?.at(-1)?.id) message.kind = 'state';
  const { kind } = message;
  order.side ??= message.side;
  if (order.doneForDayIndex !== undefined && livesOn(order, message)) {
    order.history?.splice(order.doneForDayIndex, 1);
    order.doneForDayIndex = undefined;
    order.status = 'open';
  }
  continueCumQty(order, message);
  if (kind === 'refused' || (kind === 'rejected' && refusesOnlyARequest(order, message))) {
    order.change = 'none';
    message.kind = 'refused';
    if (arrival !== 'resent' && message.reason !== 'duplicateId') order.history?.push({ message });
    return;
  }
  let execution: Execution | undefined;
  if (kind === 'fill' || kind === 'bust' || kind === 'correct') {
    execution = kind === 'fill' ? book(order, message, arrival, context) : amend(order, message, context);
    if (execution === undefined) return;
  } else if (isOldNews(order, message)) {
    noteCumQtyAfterEnd(order, message);
    return;
  }
  if (message.isDoneForDay) order.doneForDayIndex = order.history?.length ?? 0;
  order.history?.push({ message, execution });
  if (order.sendCount === 0 && order.status === undefined && message.cumQty !== undefined)
    order.priorQty = message.cumQty > order.filledQty ? message.cumQty - order.filledQty : 0n;
  const isLatest = message.rank >= order.rank && !isOvertaken(order, message);
  if (isLatest) {
    if (message.status === 'filled' && message.cumQty === undefined) expectFullyFilled(order, message, context);
    const flaw = impossibility(order, message);
    if (flaw !== undefined) context.broke('impossible-transition', order, message, flaw);
    timing.reported(order, message);
    order.status = statusAfter(order, message);
    order.allowedQty = allowedQtyAfter(order, message);
    order.rank = message.rank;
    // Some venues write 0 on whatever is no trade.
    const isBlank = message.cumQty === 0n && execution === undefined && order.filledQty > 0n;
    order.isCumQtyBlank = isBlank;
    if (!isBlank && (message.cumQty !== undefined || execution !== undefined)) order.cumQty = message.cumQty;
  } else if (kind === 'cancelled' && order.status === 'open' && order.legs?.otherIds === undefined) {
    // Only a stale answer to a query can have come after it and said otherwise.
    order.status = 'cancelled';
  } else if (order.sendCount === 0 && kind === 'fill' && execution !== undefined && order.priorQty >= execution.qty)
    order.priorQty -= execution.qty;
  // The 0 was true after all: its report had overtaken a bust.
  if (order.isCumQtyBlank && order.doneQty === 0n) order.cumQty = 0n;
  if (order.cumQty === undefined || order.cumQty === order.doneQty) order.mismatch = undefined;
  else {
    order.mismatch ??= { file: message.file, line: message.line, atNs: message.atNs };
    order.hadMismatch = true;
  }
  const doubted = order.doubtedAnswer;
  if (doubted === undefined) return;
  if (!message.isAnswer) order.doubtedAnswer = undefined;
  else if (execution !== undefined && doubted.cumQty === order.doneQty) {
    order.doubtedAnswer = undefined;
    doubted.rank = order.rank;
    applyReport(order, doubted, arrival, context, timing);
  }
}

function isNewTrade(order: LoggedOrder, { kind, status, cumQty, lastQty = 0n }: LogMessage): boolean {
  const addsUp = cumQty === order.doneQty + lastQty;
  if (status !== 'open') return addsUp && order.sendCount > 0;
  return cumQty === undefined ? kind === 'state' : addsUp || order.executions?.at(-1)?.cumQty !== cumQty;
}

/** An order that is good till cancelled is done for the day too, and works again the next morning. */
function livesOn(order: LoggedOrder, { kind, atNs, possDup, possResend, isDoneForDay }: LogMessage): boolean {
  const isOfThePast = kind === 'bust' || kind === 'correct' || kind === 'refused' || possDup || possResend;
  return !isOfThePast && !isDoneForDay && atNs - order.lastAtNs > HOURS_APART_NS;
}

/** A second copy of a `new`, or a cancel or replace that the venue turns down with an execution report. */
function refusesOnlyARequest(order: LoggedOrder, { reason, id, status }: LogMessage): boolean {
  if (order.status === undefined) return reason === 'duplicateId' && order.sendCount > 1;
  const isOfChange = order.wasChanged && (id !== order.id || order.change !== 'none');
  return reason === 'duplicateId' || order.sendCount > 1 || isOfChange || (status ?? 'rejected') !== 'rejected';
}

function isOldNews(order: LoggedOrder, message: LogMessage): boolean {
  const { kind, execId, status, cumQty } = message;
  if (kind === 'ack') {
    const isRepeat =
      order.ackExecId === execId && (!order.wasResized || message.id === order.id || order.repeats(message));
    // A fill or a cancel can overtake the first ack.
    const isLate = order.ackExecId === undefined && order.isClosed && order.status !== 'rejected';
    order.ackExecId ??= kept(execId);
    return isRepeat || isLate;
  }
  if (kind === 'replaced') return order.repeats(message);
  if (kind !== 'state') return order.isClosed && (kind === 'expired' || order.status === kind);
  if (status === 'rejected') return message.reason === 'unknownOrder' || order.status !== undefined;
  if (!message.isAnswer)
    return order.isClosed || (status === 'open' && order.change === 'none' && order.repeats(message));
  if (order.status === 'cancelled' || order.status === 'rejected') return true;
  // An answer may be older than the last report, and does not say so. Or else it knows of a bust still to be reported.
  if (status === 'cancelled' || cumQty === undefined) return false;
  if (cumQty < order.doneQty) {
    order.doubtedAnswer = message;
    return true;
  }
  // Quantities fall at a bust, so for a while after one they cannot show that an answer is the newer.
  const { amended } = order;
  return amended !== undefined && cumQty <= amended.peakQty && message.atNs < amended.staleUntilNs;
}

/** Where the numbers cannot, the quantities show that a report is older than the one before it. */
function isOvertaken(order: LoggedOrder, { kind, cumQty, rank }: LogMessage): boolean {
  if (rank > 0)
    return kind === 'fill' && cumQty !== undefined && cumQty < (order.cumQty ?? 0n) && order.filledQty === order.cumQty;
  if (kind === 'bust' || kind === 'correct' || kind === 'cancelled') return false;
  if (kind !== 'fill') return order.isClosed || (cumQty ?? order.filledQty) < order.filledQty;
  return cumQty !== undefined && order.cumQty !== undefined && cumQty <= order.cumQty;
}

function book(
  order: LoggedOrder,
  message: LogMessage,
  arrival: Arrival,
  context: ReportContext,
): Execution | undefined {
  const { execId, cumQty, file, line, atNs } = message;
  const qty = message.lastQty ?? (cumQty ?? 0n) - order.doneQty;
  const earlier = order.execution(execId);
  if (earlier?.isAwaited && !message.isAnswer) {
    earlier.isAwaited = false;
    // Whatever its number, it happened before what amended it.
    const index = order.history?.findIndex(({ execution }) => execution === earlier) ?? -1;
    message.rank = Math.min(message.rank, order.history?.[index]?.message.rank ?? 0);
    if (index >= 0) order.history?.splice(index, 0, { message, execution: earlier });
    return undefined;
  }
  if (earlier?.isAwaited) earlier.isListed = true;
  const isNameless = execId === '' || execId === '0';
  if (isNameless && cumQty === undefined)
    context.cannotJudge(
      'no-execution-id',
      message,
      'a fill has no execution id and no filled total (exec_id, cum_qty), so duplicates cannot be found',
    );
  if (earlier !== undefined) {
    const addsUp = cumQty === order.doneQty + qty && cumQty !== earlier.cumQty;
    const isAnother = isNameless
      ? cumQty === undefined || cumQty !== earlier.cumQty
      : addsUp && atNs - earlier.atNs > HOURS_APART_NS;
    if (!isAnother) {
      const first = earlier.file === file ? `line ${earlier.line}` : `${earlier.file}:${earlier.line}`;
      const text = `execution ${execId} of order ${order.id}, first on ${first}, came again`;
      if (message.isAnswer) return undefined;
      // A session discards a flagged message whose number it has had.
      if (message.possDup && arrival !== 'next')
        context.warn('resent-execution', message, `${text} in a resend; it counts once`);
      else context.broke('duplicate-execution', order, message, `${text}; it counts once`);
      order.history?.push({ message, execution: earlier, isDuplicate: true });
      return undefined;
    }
  }
  if (qty <= 0n) return undefined;
  if (order.side === undefined)
    context.cannotJudge('no-side', message, 'a fill is neither a buy nor a sell, and moves no position');
  else if (message.side !== undefined && message.side !== order.side && message.symbol === order.symbol)
    context.broke(
      'impossible-transition',
      order,
      message,
      `order ${order.id} is a ${order.side}, and its fill a ${message.side}`,
    );
  if (order.executions === undefined) {
    order.symbol ||= kept(message.symbol);
    order.contract = kept(message.contract) || order.contract;
  }
  message.lastQty = qty;
  const execution = { id: kept(execId), file, line, atNs, qty, cumQty };
  order.book(execution);
  return execution;
}

function amend(order: LoggedOrder, message: LogMessage, context: ReportContext): Execution | undefined {
  const { kind, refExecId, execId, lastQty, file, line, atNs } = message;
  if (order.repeats(message)) return undefined;
  order.wasResized = true;
  const peakQty = order.amended?.peakQty ?? 0n;
  // One that a query told of is no newer than the next answer.
  const staleUntilNs = message.isAnswer ? 0 : atNs + ANSWER_LAG_MAX_NS;
  order.amended = { staleUntilNs, peakQty: larger(order.doneQty, peakQty) };
  let execution = order.execution(refExecId || execId);
  // A bust is final, so a list of trades that corrects the fill afterwards is out of date.
  if (execution?.isBusted && message.isAnswer) return undefined;
  if (refExecId === '')
    execution ??= order.executions?.findLast(({ qty }) => qty > 0n && (kind !== 'bust' || qty === (lastQty || qty)));
  if (execution === undefined) {
    // Should the fill still come, it is then known to be out of date.
    execution = { id: kept(refExecId), file, line, atNs, qty: 0n, cumQty: undefined, isAwaited: true };
    order.book(execution);
    const awaited = execution;
    context.crossChecks.add(
      () => !awaited.isAwaited || awaited.isListed === true,
      () =>
        context.cannotJudge(
          'unknown-execution',
          awaited,
          `a ${kind === 'bust' ? kind : 'correction'} names a fill that the log does not have`,
        ),
    );
    if (order.sendCount === 0) {
      order.priorQty = (message.cumQty ?? 0n) - order.filledQty;
      return undefined;
    }
  }
  const qty = kind === 'bust' ? 0n : (lastQty ?? execution.qty);
  // A resend may bring a correction after the one that superseded it.
  if (message.rank >= (execution.amendedRank ?? 0)) {
    order.filledQty += qty - execution.qty;
    execution.qty = qty;
    execution.amendedRank = message.rank;
    execution.isBusted = kind === 'bust';
  }
  message.lastQty = qty;
  if (execId !== '') order.name(execution, execId);
  return execution;
}
