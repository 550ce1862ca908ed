import { PRICE_SCALE } from '../../../src/protocol/basics.js';
import { REJECT_REASONS } from '../../../src/protocol/reports.js';
import { type Qty, wholeQty } from '../../formats/log-qty.js';
import { type Kind, LogMessage, type LogSink, type Place } from './log-message.js';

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
const KNOWN_KINDS: ReadonlySet<unknown> = new Set([
  ...SAME_KINDS,
  ...['reject', 'queryStatus', 'queryOpenOrders', 'queryFills', 'linkDown', 'linkUp', 'gap', 'caughtUp'],
]);
const STATUSES = ['open', 'filled', 'cancelled', 'rejected'] as const;

const textOf = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : '';
const qtyOf = (value: unknown): Qty | undefined =>
  Number.isSafeInteger(value) && Number(value) >= 0 ? wholeQty(value as number) : undefined;
const priceOf = (value: unknown): string => (typeof value === 'number' ? String(value / PRICE_SCALE) : '');
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

/** The messages in one entry of gatesim's own journal: none, one, or the items of an answer. */
export function messagesOfEntry(entry: Fields, place: Place, sink: LogSink): LogMessage[] {
  const leaveOut = (text: string, id = textOf(Object(entry.message).id)): [] => {
    sink.cannotJudge('unknown-value', place, `${text}; the entry is left out`, id);
    return [];
  };
  if (entry.type === 'checkpoint' || entry.type === 'intent' || entry.type === 'recovered') return [];
  if (entry.type !== 'sent' && entry.type !== 'received' && entry.type !== 'order')
    return leaveOut(`the type "${textOf(entry.type).slice(0, 40)}" is not one of a journal`);
  if (!Number.isSafeInteger(entry.atNs)) return leaveOut('atNs is no whole number');
  const body: Fields | undefined =
    entry.type === 'order' ? pendingRequestOf(entry) : Object(entry.type === 'sent' ? entry.request : entry.message);
  if (body === undefined) return [];
  const isAnswer = body.kind === 'status' || body.kind === 'openOrders' || body.kind === 'fills';
  const messages: LogMessage[] = [];
  for (const each of isAnswer ? itemsOf(body) : [body.kind === 'copy' ? body.report : body]) {
    const item: Fields = Object(each);
    const message = new LogMessage(place.file, place.line);
    message.atNs = entry.atNs as number;
    message.isAnswer = isAnswer;
    const isView = isAnswer && body.kind !== 'fills';
    describe(message, item, isView);
    const unknown = unknownValueIn(item, message, isView);
    if (unknown !== undefined) return leaveOut(unknown, message.id);
    if (body.kind === 'copy') message.kind = message.kind === 'fill' ? 'copiedFill' : 'other';
    messages.push(message);
  }
  return messages;
}

/** What a checkpoint, or one of its orders, says of the time before it. These are no traffic, and are not counted. */
export function openingOfEntry(entry: Fields, place: Place, sink: LogSink): LogMessage[] {
  const { type, positions, breaks, impossibleCount, order, executions } = entry;
  const messageOf = (kind: Kind, values: Partial<LogMessage>): LogMessage =>
    Object.assign(new LogMessage(place.file, place.line), { kind, ...values });
  if (type === 'order') {
    const venueId = textOf(Object(order).venueId);
    return listOf(executions ?? []).map((each) =>
      messageOf('earlierFill', { venueId, execId: textOf(Object(each).execId) }),
    );
  }
  if (type !== 'checkpoint') return [];
  sink.warn(
    'checkpoint',
    place,
    "the journal starts at a checkpoint; positions start from the gateway's own at that time",
  );
  if (Number(impossibleCount) > 0 || listOf(breaks ?? []).length > 0)
    sink.cannotJudge(
      'checkpoint',
      place,
      'the gateway had found breaks in the messages that a checkpoint has replaced',
    );
  return listOf(positions).map((pair) => {
    const [symbol, position] = listOf(pair);
    const qty = typeof position === 'number' ? qtyOf(Math.abs(position)) : undefined;
    if (qty === undefined) sink.cannotJudge('checkpoint', place, 'a position is no whole number');
    return messageOf('openingPosition', { symbol: textOf(symbol), side: Number(position) < 0 ? 'sell' : 'buy', qty });
  });
}

/** The request that an order of a checkpoint still waits to have answered. It counts as sent at the checkpoint. */
function pendingRequestOf({ order, symbol }: Fields): Fields | undefined {
  const { state, id, side, tif, price, openQty, revision, replace, cancelSendNumber }: Fields = Object(order);
  if (state === 'pendingNew' && !revision) return { kind: 'new', id, symbol, side, tif, price, qty: openQty };
  if (state === 'pendingReplace' && replace) return Object(replace);
  return state === 'pendingCancel' && cancelSendNumber ? { kind: 'cancel', id } : undefined;
}

function itemsOf({ kind, id, order, orders, executions }: Fields): unknown[] {
  if (kind === 'status' && order === null) return [{ id, status: 'rejected', reason: 'unknownOrder' }];
  return listOf(order ?? orders ?? executions);
}

function unknownValueIn(
  item: Fields,
  { kind, id, side, qty, lastQty, status }: LogMessage,
  isView: boolean,
): string | undefined {
  const unknown = (key: string): string => `${key} is "${textOf(item[key]).slice(0, 40)}", which audit does not know`;
  if (!isView && !KNOWN_KINDS.has(item.kind)) return unknown('kind');
  if (item.kind === 'reject' && !KNOWN_KINDS.has(item.request)) return unknown('request');
  if (side === undefined && (kind === 'new' || (item.side ?? undefined) !== undefined)) return unknown('side');
  if (status === undefined && (isView || item.status !== undefined)) return unknown('status');
  if (qty === undefined && (kind === 'new' || kind === 'replace')) return unknown('qty');
  if (lastQty === undefined && (kind === 'fill' || kind === 'correct')) return unknown('execQty');
  if (item.cumQty !== undefined && qtyOf(item.cumQty) === undefined) return unknown('cumQty');
  return id === '' && SAME_KINDS.includes(kind) ? unknown('id') : undefined;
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
  message.isRateLimit = item.kind === 'reject' && (message.reason === 'throttle' || message.reason === 'banned');
  if (message.isRateLimit) message.text = message.reason;
  const isAmendment = message.kind === 'bust' || message.kind === 'correct';
  message.execId = message.kind === 'fill' ? textOf(item.execId) : `revision ${message.rank}`;
  if (isAmendment) message.refExecId = textOf(item.execId);
}

function kindOf({ kind, request, openQty, cancelledQty }: Fields): Kind {
  if (kind === 'reject' && request === 'massCancel') return 'massCancelAnswer';
  if (kind === 'reject')
    return request === 'new' ? 'rejected' : request === 'cancel' || request === 'replace' ? 'refused' : 'other';
  // Part of an order, or the old leg of a replace.
  if (kind === 'cancelled' && cancelledQty === 0) return 'other';
  if (kind === 'cancelled' && openQty !== 0) return 'state';
  if (kind === 'linkUp') return 'logon';
  return SAME_KINDS.find((same) => same === kind) ?? (textOf(kind).startsWith('query') ? 'query' : 'other');
}
