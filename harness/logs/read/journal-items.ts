import { SIDES } from '../../../src/protocol/basics.js';
import { formatPrice, formatQty, type Instrument } from '../../../src/protocol/instruments.js';
import { REJECT_REASONS } from '../../../src/protocol/reports.js';
import { parseDecimal, type Qty } from '../../formats/log-qty.js';
import type { JsonObject } from './json-rows.js';
import { isAmendment, type Kind, type LogMessage } from './log-message.js';

// An item is one request or report in a journal's entry, or one order or fill in the answer to a query.

const REQUEST_KINDS = ['new', 'cancel', 'replace', 'massCancel'] as const;
/** The kinds that have the same name in a journal and in a `LogMessage`. */
const SAME_KINDS: readonly Kind[] = [...REQUEST_KINDS, 'ack', 'fill', 'bust', 'correct', 'cancelled', 'replaced'];
const OTHER_KINDS = ['reject', 'queryStatus', 'queryOpenOrders', 'queryFills', 'linkDown', 'linkUp', 'gap', 'caughtUp'];
const KNOWN_KINDS: ReadonlySet<unknown> = new Set([...SAME_KINDS, ...OTHER_KINDS]);
const STATUSES = ['open', 'filled', 'cancelled', 'rejected'] as const;

export function textOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}

/** A journal holds each quantity as a whole number in its instrument's scale. */
export function qtyOf(value: unknown, instrument: Instrument): Qty | undefined {
  const isValid = typeof value === 'number' && Number.isSafeInteger(value) && value >= 0;
  return isValid ? parseDecimal(formatQty(value, instrument)) : undefined;
}

/** Fills in `message` from an item. With `isView`, the item is an order in the answer to a query, and has no kind. */
export function readItem(item: JsonObject, isView: boolean, instrument: Instrument, message: LogMessage): void {
  const priceOf = (value: unknown): string => (typeof value === 'number' ? formatPrice(value, instrument) : '');
  message.kind = isView ? 'state' : kindOf(item);
  message.id = textOf(item.newId ?? item.id);
  message.origId = textOf(item.kind === 'cancel' || item.kind === 'replace' ? item.id : item.previousId);
  message.venueId = textOf(item.venueId);
  message.rank = typeof item.revision === 'number' ? item.revision : 0;
  message.symbol = textOf(item.symbol);
  message.side = SIDES.find((side) => side === item.side);
  if (item.tif === 'gtc' || item.tif === 'ioc') message.tif = item.tif;
  message.isMarket = item.price === null;
  message.price = priceOf(item.price);
  message.qty = qtyOf(item.qty, instrument);
  message.lastPrice = priceOf(item.execPrice);
  message.lastQty = qtyOf(item.execQty, instrument);
  message.cumQty = qtyOf(item.cumQty, instrument);
  message.leavesQty = qtyOf(item.openQty, instrument);
  message.status = STATUSES.find((status) => status === item.status);
  message.reason = REJECT_REASONS.find((reason) => reason === item.reason) ?? 'other';
  message.isRateLimit = item.kind === 'reject' && (message.reason === 'throttle' || message.reason === 'banned');
  if (message.isRateLimit) message.text = message.reason;
  message.execId = message.kind === 'fill' ? textOf(item.execId) : `revision ${message.rank}`;
  if (isAmendment(message.kind)) message.refExecId = textOf(item.execId);
}

/** The first key of an item whose value `readItem` needed, and could not read. */
export function unknownKeyIn(item: JsonObject, isView: boolean, message: LogMessage): string | undefined {
  const { kind, id, side, qty, lastQty, cumQty, status } = message;
  if (!isView && !KNOWN_KINDS.has(item.kind)) return 'kind';
  if (item.kind === 'reject' && !KNOWN_KINDS.has(item.request)) return 'request';
  if (side === undefined && (kind === 'new' || (item.side ?? undefined) !== undefined)) return 'side';
  if (status === undefined && (isView || item.status !== undefined)) return 'status';
  if (qty === undefined && (kind === 'new' || kind === 'replace')) return 'qty';
  if (lastQty === undefined && (kind === 'fill' || kind === 'correct')) return 'execQty';
  if (cumQty === undefined && item.cumQty !== undefined) return 'cumQty';
  return id === '' && SAME_KINDS.includes(kind) ? 'id' : undefined;
}

function kindOf({ kind, request, openQty, cancelledQty }: JsonObject): Kind {
  if (kind === 'reject' && request === 'massCancel') return 'massCancelAnswer';
  if (kind === 'reject')
    return request === 'new' ? 'rejected' : request === 'cancel' || request === 'replace' ? 'refused' : 'other';
  // These cancel the old leg of a replace, or a part of an order.
  if (kind === 'cancelled' && cancelledQty === 0) return 'other';
  if (kind === 'cancelled' && openQty !== 0) return 'state';
  if (kind === 'linkUp') return 'logon';
  return SAME_KINDS.find((same) => same === kind) ?? (textOf(kind).startsWith('query') ? 'query' : 'other');
}
