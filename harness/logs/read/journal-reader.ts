import { JOURNAL_FORMAT, JOURNAL_VERSION } from '../../../src/gateway/journal-entries.js';
import { type Instruments, instrumentOf } from '../../../src/protocol/instruments.js';
import { InputError } from '../../formats/input-error.js';
import { QTY_DECIMALS } from '../../formats/log-qty.js';
import { describePlace, type Place } from '../findings.js';
import { qtyOf, readItem, textOf, unknownKeyIn } from './journal-items.js';
import type { JsonObject } from './json-rows.js';
import { LogMessage } from './log-message.js';
import type { LogSink } from './log-reader.js';

/** Reads the entries of gatesim's own journal. */
export class JournalReader {
  private instruments: Instruments | undefined;
  /** By order id, in a journal with instruments. A replace names no symbol, and its numbers are in the symbol's scale. */
  private readonly symbols = new Map<unknown, string>();

  constructor(private readonly sink: LogSink) {}

  /** Returns the messages in one entry: none, one, or the items of an answer. */
  read(entry: JsonObject, place: Place): LogMessage[] {
    const { type, atNs } = entry;
    if (entry.format === JOURNAL_FORMAT) return this.readStart(entry, place);
    if (type === 'checkpoint') return this.readCheckpoint(entry, place);
    if (type === 'intent' || type === 'recovered') return [];
    const id = textOf(Object(entry.message).id);
    if (type !== 'sent' && type !== 'received' && type !== 'order')
      return this.leaveOut(place, `the type "${textOf(type).slice(0, 40)}" is not one of a journal`, id);
    const body =
      type === 'order' ? this.readOrder(entry, place) : Object(entry[type === 'sent' ? 'request' : 'message']);
    if (!Number.isSafeInteger(atNs)) return this.leaveOut(place, 'atNs is no whole number', id);
    return body === undefined ? [] : this.readBody(body, Number(atNs), place);
  }

  private readBody(body: JsonObject, atNs: number, place: Place): LogMessage[] {
    const isView = body.kind === 'status' || body.kind === 'openOrders';
    const messages: LogMessage[] = [];
    for (const item of itemsOf(body)) {
      const message = new LogMessage(place.file, place.line);
      message.atNs = atNs;
      message.isAnswer = isView || body.kind === 'fills';
      const symbol = textOf(item.symbol) || (this.symbols.get(item.id) ?? '');
      if (this.instruments !== undefined && symbol !== '') this.symbols.set(item.newId ?? item.id, symbol);
      readItem(item, isView, instrumentOf(this.instruments, symbol), message);
      const key = unknownKeyIn(item, isView, message);
      const value = key && textOf(item[key]).slice(0, 40);
      if (key) return this.leaveOut(place, `${key} is "${value}", which audit does not know`, message.id);
      if (body.kind === 'copy') message.kind = message.kind === 'fill' ? 'copiedFill' : 'other';
      messages.push(message);
    }
    return messages;
  }

  private readStart({ version, rules }: JsonObject, place: Place): [] {
    if (version !== JOURNAL_VERSION)
      throw new InputError(`${describePlace(place)}: only version ${JOURNAL_VERSION} of the journal is read`);
    this.instruments = Object(rules).instruments ?? undefined;
    const scales = Object.values(this.instruments ?? {}).flatMap((each) => [each?.qtyDecimals, each?.priceDecimals]);
    if (!scales.every((decimals) => Number.isInteger(decimals) && decimals >= 0 && decimals <= QTY_DECIMALS))
      throw new InputError(`${describePlace(place)}: an instrument's decimals are not from 0 to ${QTY_DECIMALS}`);
    return [];
  }

  private readCheckpoint({ positions, breaks, impossibleCount }: JsonObject, place: Place): [] {
    const { findings } = this.sink;
    const warning = "the journal starts at a checkpoint; positions start from the gateway's own at that time";
    const hadBreaks = 'the gateway had found breaks in the messages that a checkpoint has replaced';
    findings.warn('checkpoint', place, warning);
    if (Number(impossibleCount) > 0 || listOf(breaks ?? []).length > 0)
      findings.cannotJudge('checkpoint', place, hadBreaks);
    for (const [name, position] of listOf(positions).map(listOf)) {
      const symbol = textOf(name);
      const qty = qtyOf(typeof position === 'number' && Math.abs(position), instrumentOf(this.instruments, symbol));
      if (qty === undefined) findings.cannotJudge('checkpoint', place, 'a position is no whole number');
      this.sendOpening(place, { kind: 'openingPosition', symbol, side: Number(position) < 0 ? 'sell' : 'buy', qty });
    }
    return [];
  }

  /** Reads one order of a checkpoint. Returns its unanswered request, which counts as sent at the checkpoint. */
  private readOrder({ order, symbol, executions }: JsonObject, place: Place): JsonObject | undefined {
    const { state, id, venueId, side, tif, price, openQty, revision, replace, cancelSendNumber } = Object(order);
    if (this.instruments !== undefined) this.symbols.set(id, textOf(symbol));
    for (const each of listOf(executions ?? []))
      this.sendOpening(place, { kind: 'earlierFill', venueId: textOf(venueId), execId: textOf(Object(each).execId) });
    if (state === 'pendingNew' && !revision) return { kind: 'new', id, symbol, side, tif, price, qty: openQty };
    if (state === 'pendingReplace' && replace) return Object(replace);
    return state === 'pendingCancel' && cancelSendNumber ? { kind: 'cancel', id } : undefined;
  }

  /** What a checkpoint says of the time before it is no traffic, so it is not counted as a message. */
  private sendOpening({ file, line }: Place, values: Partial<LogMessage>): void {
    this.sink.accept(Object.assign(new LogMessage(file, line), values));
  }

  private leaveOut(place: Place, text: string, id: string): [] {
    this.sink.findings.cannotJudge('unknown-value', place, `${text}; the entry is left out`, id);
    return [];
  }
}

function itemsOf(body: JsonObject): JsonObject[] {
  const { kind, id, order, orders, executions, report } = body;
  if (kind === 'status' && order === null) return [{ id, status: 'rejected', reason: 'unknownOrder' }];
  const isAnswer = kind === 'status' || kind === 'openOrders' || kind === 'fills';
  return isAnswer ? listOf(order ?? orders ?? executions).map(Object) : [kind === 'copy' ? Object(report) : body];
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value];
}
