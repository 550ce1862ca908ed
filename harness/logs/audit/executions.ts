import { describePlace, type Findings } from '../findings.js';
import type { LogMessage } from '../read/log-message.js';
import { DAY_BREAK_NS, type LoggedFill, type LoggedOrder, larger } from './logged-order.js';

/** Longer than any profile's queries lag. */
const ANSWER_LAG_MAX_NS = 5e9;

/** Books a fill. Returns `undefined` if it is booked already, or has no quantity. */
export function bookFill(order: LoggedOrder, message: LogMessage, findings: Findings): LoggedFill | undefined {
  const { execId, cumQty, side, file, line, atNs } = message;
  const qty = message.lastQty ?? (cumQty ?? 0n) - order.doneQty;
  const earlier = order.findFill(execId);
  if (earlier?.isAwaited && !message.isAnswer) {
    earlier.isAwaited = false;
    // Whatever its number, the fill happened before its bust or correction.
    const index = order.history?.findIndex(({ fill }) => fill === earlier) ?? -1;
    message.rank = Math.min(message.rank, order.history?.[index]?.message.rank ?? 0);
    if (index >= 0) order.history?.splice(index, 0, { message, fill: earlier });
    return undefined;
  }
  if (earlier?.isAwaited) earlier.isListed = true;
  const hasNoId = execId === '' || execId === '0';
  if (hasNoId && cumQty === undefined) {
    const text = 'a fill has no execution id and no filled total (exec_id, cum_qty), so duplicates cannot be found';
    findings.cannotJudge('no-execution-id', message, text);
  }
  if (earlier !== undefined) {
    const isNewTotal = cumQty === undefined || cumQty !== earlier.cumQty;
    const isAnotherDay = cumQty === order.doneQty + qty && atNs - earlier.atNs > DAY_BREAK_NS;
    if (!isNewTotal || !(hasNoId || isAnotherDay)) {
      if (!message.isAnswer) reportDuplicate(order, message, earlier, findings);
      return undefined;
    }
  }
  if (qty <= 0n) return undefined;
  if (order.side === undefined)
    findings.cannotJudge('no-side', message, 'a fill is neither a buy nor a sell, and moves no position');
  else if (side !== undefined && side !== order.side && message.symbol === order.symbol) {
    const text = `order ${order.id} is a ${order.side}, and its fill a ${side}`;
    findings.addBreak('impossible-transition', order, message, text);
  }
  if (order.fills === undefined) {
    order.symbol ||= message.symbol;
    order.contract = message.contract || order.contract;
  }
  message.lastQty = qty;
  const fill = { id: execId, file, line, atNs, qty, cumQty };
  order.addFill(fill);
  return fill;
}

function reportDuplicate(order: LoggedOrder, message: LogMessage, first: LoggedFill, findings: Findings): void {
  const text = `execution ${message.execId} of order ${order.id}, first on ${describePlace(first, message)}, came again`;
  // A session layer discards a PossDup message whose number it has had, so the application never saw this one.
  if (message.possDup && message.sequencing !== 'next')
    findings.warn('resent-execution', message, `${text} in a resend; it counts once`);
  else findings.addBreak('duplicate-execution', order, message, `${text}; it counts once`);
  order.history?.push({ message, fill: first, isDuplicate: true });
}

/** Applies a bust or correction. Returns the fill that it changes, or `undefined` if it changes none. */
export function amendFill(order: LoggedOrder, message: LogMessage, findings: Findings): LoggedFill | undefined {
  const { kind, refExecId, execId, lastQty } = message;
  if (order.repeats(message)) return undefined;
  order.wasResized = true;
  // An amendment that came in the answer to a query cannot be newer than the next answer.
  const staleUntilNs = message.isAnswer ? 0 : message.atNs + ANSWER_LAG_MAX_NS;
  order.amended = { staleUntilNs, peakQty: larger(order.doneQty, order.amended?.peakQty ?? 0n) };
  let fill = order.findFill(refExecId || execId);
  // A bust is final, so a list of trades that corrects the fill afterwards is out of date.
  if (fill?.isBusted && message.isAnswer) return undefined;
  if (refExecId === '')
    fill ??= order.fills?.findLast(({ qty }) => qty > 0n && (kind !== 'bust' || qty === (lastQty || qty)));
  if (fill === undefined) {
    fill = awaitFill(order, message, findings);
    if (order.sendCount === 0) {
      order.priorQty = (message.cumQty ?? 0n) - order.filledQty;
      return undefined;
    }
  }
  const qty = kind === 'bust' ? 0n : (lastQty ?? fill.qty);
  // A resend may bring a correction after the one that superseded it.
  if (message.rank >= (fill.amendedRank ?? 0)) {
    order.filledQty += qty - fill.qty;
    fill.qty = qty;
    fill.amendedRank = message.rank;
    fill.isBusted = kind === 'bust';
  }
  message.lastQty = qty;
  if (execId !== '') order.indexFill(execId, fill);
  return fill;
}

/** Books a placeholder for a fill that an amendment names, so that the fill is known to be out of date if it comes. */
function awaitFill(order: LoggedOrder, { kind, refExecId, file, line, atNs }: LogMessage, findings: Findings) {
  const fill: LoggedFill = { id: refExecId, file, line, atNs, qty: 0n, cumQty: undefined, isAwaited: true };
  const text = `a ${kind === 'bust' ? kind : 'correction'} names a fill that the log does not have`;
  order.addFill(fill);
  findings.checkLater(
    () => !fill.isAwaited || fill.isListed === true,
    () => findings.cannotJudge('unknown-execution', fill, text),
  );
  return fill;
}
