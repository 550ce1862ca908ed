import type { LogMessage } from '../read/log-message.js';
import { HOURS_APART_NS, type LoggedOrder } from './logged-order.js';
import type { Arrival } from './numbering.js';

// A ClOrdID is used again on the next day, after a restart, and by another of the sessions that a drop copy merges.

export const NO_IDS: ReadonlySet<string> = new Set(['', '0', 'NONE', 'UNKNOWN']);
const NAMESAKES_MAX = 100;

/** An order, and those that had its id before it, newest first. */
export function withNamesakes(newest: LoggedOrder | undefined): LoggedOrder[] {
  const orders: LoggedOrder[] = [];
  for (let order = newest; order !== undefined && orders.length < NAMESAKES_MAX; order = order.namesake)
    orders.push(order);
  return orders;
}

/** Whether a `new` under the id of `known` is that order again. */
export function isResend(known: LoggedOrder, message: LogMessage, arrival: Arrival): boolean {
  if (hasOtherTerms(known, message) || (!known.wasResized && message.qty !== known.qty)) return false;
  if (message.possDup || message.possResend || arrival === 'regression') return true;
  return !known.isClosed && message.atNs - known.firstAtNs <= HOURS_APART_NS;
}

/** Which of the orders with its ClOrdID a report is about. `undefined` for one that the log has not shown yet. */
export function amongNamesakes(newest: LoggedOrder, message: LogMessage): LoggedOrder | undefined {
  const { kind, venueId, isAnswer } = message;
  const isOtherId = venueId !== newest.venueId && !NO_IDS.has(venueId);
  const isUnanswered = newest.status === undefined;
  const isItsAnswer = isUnanswered
    ? kind === 'ack' || kind === 'rejected'
    : kind === 'replaced' && newest.change !== 'none';
  if (newest.namesake !== undefined && isOtherId && !isItsAnswer) {
    for (const older of withNamesakes(newest.namesake)) {
      if (older.venueId !== venueId || hasOtherTerms(older, message)) continue;
      // The venue's own ids may start afresh too.
      const isAtWork = !older.isClosed && message.atNs - older.lastAtNs < HOURS_APART_NS;
      if (!isUnanswered || isAtWork || isAnswer || kind === 'bust' || kind === 'correct') return older;
    }
  }
  return newest.sendCount === 0 && startsAnother(newest, message, isOtherId) ? undefined : newest;
}

/** Where a log has no requests, only the reports can show that an id has a new order. */
function startsAnother(known: LoggedOrder, message: LogMessage, isOtherId: boolean): boolean {
  const { kind, origId, cumQty, lastQty, atNs, possDup, possResend } = message;
  const isAnotherDay = atNs - known.lastAtNs > HOURS_APART_NS;
  if (origId !== '' || !(isOtherId || isAnotherDay)) return false;
  if (hasOtherTerms(known, message)) return true;
  if (possDup || possResend || message.isAnswer) return false;
  const hasRun = known.filledQty > 0n || (known.isClosed && known.doneForDayIndex === undefined);
  const isRepeat = known.execution(message.execId) !== undefined && !(isOtherId && isAnotherDay);
  if (kind === 'fill') return hasRun && cumQty === lastQty && !isRepeat;
  if (cumQty || (kind !== 'ack' && kind !== 'rejected' && kind !== 'state')) return false;
  if (isAnotherDay && (hasRun || kind === 'rejected' || message.qty !== known.qty)) return true;
  return kind === 'ack' && known.ackExecId !== undefined && isOtherId;
}

function hasOtherTerms({ side, symbol }: LoggedOrder, message: LogMessage): boolean {
  return (message.side ?? side) !== (side ?? message.side) || (message.symbol || symbol) !== (symbol || message.symbol);
}
