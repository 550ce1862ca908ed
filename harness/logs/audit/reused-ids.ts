import type { LogMessage } from '../read/log-message.js';
import { DAY_BREAK_NS, type LoggedOrder } from './logged-order.js';

// One ClOrdID can name several orders: on different days, across a restart, or in the sessions that a drop copy merges.

/** What venues write for an OrderID that does not exist. */
export const NO_IDS: ReadonlySet<string> = new Set(['', '0', 'NONE', 'UNKNOWN']);
const REUSES_MAX = 100;

/** An order, and those that had its id before it, newest first. */
export function allWithId(newest: LoggedOrder | undefined): LoggedOrder[] {
  const orders: LoggedOrder[] = [];
  for (let order = newest; order !== undefined && orders.length < REUSES_MAX; order = order.previousWithId)
    orders.push(order);
  return orders;
}

/** Whether a `new` with the id of `known` is a resend of that order. */
export function isResend(known: LoggedOrder, message: LogMessage): boolean {
  if (hasOtherTerms(known, message) || (!known.wasResized && message.qty !== known.qty)) return false;
  if (message.possDup || message.possResend || message.sequencing === 'regression') return true;
  return !known.isClosed && message.atNs - known.firstAtNs <= DAY_BREAK_NS;
}

/** Which of the orders with its ClOrdID a report is about. `undefined` for one that the log has not shown yet. */
export function chooseAmongReused(newest: LoggedOrder, message: LogMessage): LoggedOrder | undefined {
  const { kind, venueId, isAnswer } = message;
  const isOtherId = venueId !== newest.venueId && !NO_IDS.has(venueId);
  const isUnanswered = newest.status === undefined;
  const isItsAnswer = isUnanswered
    ? kind === 'ack' || kind === 'rejected'
    : kind === 'replaced' && newest.change !== 'none';
  if (newest.previousWithId !== undefined && isOtherId && !isItsAnswer) {
    for (const older of allWithId(newest.previousWithId)) {
      if (older.venueId !== venueId || hasOtherTerms(older, message)) continue;
      // The venue's own ids may start afresh too.
      const isWorking = !older.isClosed && message.atNs - older.lastAtNs < DAY_BREAK_NS;
      if (!isUnanswered || isWorking || isAnswer || kind === 'bust' || kind === 'correct') return older;
    }
  }
  return newest.sendCount === 0 && startsAnother(newest, message, isOtherId) ? undefined : newest;
}

/** Whether a report is the first for a new order with a used id. A log without requests has no other sign of that. */
function startsAnother(known: LoggedOrder, message: LogMessage, isOtherId: boolean): boolean {
  const { kind, origId, cumQty, lastQty, atNs, possDup, possResend } = message;
  const isAnotherDay = atNs - known.lastAtNs > DAY_BREAK_NS;
  if (origId !== '' || !(isOtherId || isAnotherDay)) return false;
  if (hasOtherTerms(known, message)) return true;
  if (possDup || possResend || message.isAnswer) return false;
  const isUsedUp = known.filledQty > 0n || (known.isClosed && known.doneForDayIndex === undefined);
  const isRepeat = known.findFill(message.execId) !== undefined && !(isOtherId && isAnotherDay);
  if (kind === 'fill') return isUsedUp && cumQty === lastQty && !isRepeat;
  if (cumQty || (kind !== 'ack' && kind !== 'rejected' && kind !== 'state')) return false;
  if (isAnotherDay && (isUsedUp || kind === 'rejected' || message.qty !== known.qty)) return true;
  return kind === 'ack' && known.ackExecId !== undefined && isOtherId;
}

function hasOtherTerms({ side, symbol }: LoggedOrder, message: LogMessage): boolean {
  return (message.side ?? side) !== (side ?? message.side) || (message.symbol || symbol) !== (symbol || message.symbol);
}
