import { PRICE_SCALE } from '../../../src/protocol/basics.js';
import { REJECT_REASONS } from '../../../src/protocol/reports.js';
import { type Qty, wholeQty } from './decimal.js';
import { type Kind, LogMessage, type Place } from './log-message.js';

type Fields = Readonly<Record<string, unknown>>;

const SAME_KINDS: readonly Kind[] = [
  'new',
  'cancel',
  'replace',
  'massCancel',
  'ack',
  'fill',
  'bust',
  'correct',
  'cancelled',
  'replaced',
];
const STATUSES = ['open', 'filled', 'cancelled', 'rejected'] as const;

const textOf = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : '';
const qtyOf = (value: unknown): Qty | undefined =>
  Number.isSafeInteger(value) && Number(value) >= 0 ? wholeQty(value as number) : undefined;
const priceOf = (value: unknown): string => (typeof value === 'number' ? String(value / PRICE_SCALE) : '');
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

/** The messages in one entry of gatesim's own journal: none, one, or the items of an answer. */
export function messagesOfEntry(entry: Fields, { file, line }: Place): LogMessage[] {
  const body: Fields = Object(entry.type === 'sent' ? entry.request : entry.type === 'received' && entry.message);
  if (body.kind === undefined || !Number.isSafeInteger(entry.atNs)) return [];
  const isAnswer = body.kind === 'status' || body.kind === 'openOrders' || body.kind === 'fills';
  const items = isAnswer ? listOf(body.order ?? body.orders ?? body.executions ?? []) : [body];
  return items.map((item) => {
    const message = new LogMessage(file, line);
    message.atNs = entry.atNs as number;
    message.isAnswer = isAnswer;
    describe(message, Object(item), isAnswer && body.kind !== 'fills');
    return message;
  });
}

function describe(message: LogMessage, item: Fields, isView: boolean): void {
  message.kind = isView ? 'state' : kindOf(item);
  message.id = textOf(item.newId ?? item.id);
  message.origId = textOf(item.kind === 'cancel' || item.kind === 'replace' ? item.id : item.previousId);
  message.venueId = textOf(item.venueId);
  message.rank = typeof item.revision === 'number' ? item.revision : 0;
  message.symbol = textOf(item.symbol);
  message.side = item.side === 'buy' || item.side === 'sell' ? item.side : undefined;
  if (item.tif === 'gtc' || item.tif === 'ioc') message.tif = item.tif;
  message.isMarket = item.price === null;
  message.price = priceOf(item.price);
  message.qty = qtyOf(item.qty);
  message.lastPrice = priceOf(item.execPrice);
  message.lastQty = qtyOf(item.execQty);
  message.cumQty = qtyOf(item.cumQty);
  message.leavesQty = qtyOf(item.openQty);
  message.status = STATUSES.find((status) => status === item.status);
  message.reason = REJECT_REASONS.find((reason) => reason === item.reason) ?? 'other';
  const isAmendment = message.kind === 'bust' || message.kind === 'correct';
  message.execId = message.kind === 'fill' ? textOf(item.execId) : `revision ${message.rank}`;
  if (isAmendment) message.refExecId = textOf(item.execId);
}

function kindOf({ kind, request, openQty, cancelledQty }: Fields): Kind {
  if (kind === 'reject')
    return request === 'new' ? 'rejected' : request === 'cancel' || request === 'replace' ? 'refused' : 'other';
  // Part of an order, or the old leg of a replace.
  if (kind === 'cancelled' && cancelledQty === 0) return 'other';
  if (kind === 'cancelled' && openQty !== 0) return 'state';
  if (kind === 'linkUp') return 'logon';
  return SAME_KINDS.find((same) => same === kind) ?? (textOf(kind).startsWith('query') ? 'query' : 'other');
}
