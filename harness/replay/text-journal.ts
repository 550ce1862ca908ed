import type { JournalEntry } from '../../src/gateway/journal-entries.js';
import { JournalError, type JournalLine } from '../../src/gateway/journal-lines.js';
import type { Side } from '../../src/protocol/basics.js';
import type { Intent } from '../../src/protocol/intents.js';
import type { OrderView, Report } from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import { DEFAULT_SYMBOL } from '../scenario/scenario.js';

/** A line of a journal. The text format does not say why a request was refused, so any reason matches. */
export interface ReplayLine extends JournalLine {
  readonly isReasonUnknown?: boolean;
}

type Chain = ReturnType<typeof newChain>;

type Fields = Readonly<Record<string, string | undefined>>;

type IntentAndRequest = { readonly intent: Intent; readonly request: Request };

const FORMS: Readonly<Record<string, string>> = {
  'Q N': 'TIME Q N id side qty price send|refused',
  'Q X': 'TIME Q X id send|refused',
  'Q U': 'TIME Q U id newId qty price send|refused',
  R: 'TIME R kind id qty price leaves reason newId',
};

const FIELDS: Readonly<Record<string, RegExp>> = {
  TIME: /^\d{1,19}$/,
  side: /^[BS]$/,
  qty: /^-?\d{1,15}$/,
  price: /^-?\d{1,15}$/,
  leaves: /^\d{1,15}$/,
  kind: /^[AECUJ]$/,
  'send|refused': /^(SEND|REFUSED)$/,
};

/** Reads the plain-text journal of One Quant Book 13, chapter 21, as the entries that it stands for. */
export function* readTextJournal(lines: Iterable<string>, dialect: VenueRules['replaceQty']): Generator<ReplayLine> {
  const chains = new Map<string, Chain>();
  let firstTime: bigint | undefined;
  let line = 0;
  for (const text of lines) {
    line++;
    const written = text.split(/[\s,;]+/).filter(Boolean);
    const words = written.map((word) => word.toUpperCase());
    if (words.length === 0 || words[0]?.startsWith('#')) continue;
    const fields = fieldsOf(words, written, line);
    firstTime ??= BigInt(fields.TIME ?? 0);
    const atNs = Number(BigInt(fields.TIME ?? 0) - firstTime);
    if (words[1] === 'R') {
      yield { line, entry: { type: 'received', atNs, message: reportOf(fields, chains, line) } };
      continue;
    }
    const isSent = fields['send|refused'] === 'SEND';
    const { intent, request } = requestOf(fields, chains, isSent, dialect);
    const entry: JournalEntry = { type: 'intent', atNs, intent, result: isSent ? 'sent' : 'state', deferred: false };
    yield { line, entry, isReasonUnknown: true };
    if (isSent) yield { line, entry: { type: 'sent', atNs, request } };
  }
}

/** Checks a line's words against its form, and names them. Ids keep their case, as at a venue; the rest is upper case. */
function fieldsOf(words: readonly string[], written: readonly string[], line: number): Fields {
  const form = FORMS[words[1] === 'R' ? 'R' : `${words[1]} ${words[2]}`];
  if (form === undefined)
    throw new JournalError(`not a request or a report; write one of: ${Object.values(FORMS).join('; ')}`, line);
  const names = form.split(' ');
  const bad = names.find((name, index) => !(FIELDS[name]?.test(words[index] ?? '') ?? true));
  if (names.length !== words.length) throw new JournalError(`${words.length} fields; write ${form}`, line);
  if (bad !== undefined) throw new JournalError(`"${written[names.indexOf(bad)]}" is no ${bad}; write ${form}`, line);
  return Object.fromEntries(
    names.map((name, index) => [name, (name === 'id' || name === 'newId' ? written : words)[index]]),
  );
}

function requestOf(fields: Fields, chains: Map<string, Chain>, isSent: boolean, dialect: string): IntentAndRequest {
  const { id = '', newId = '' } = fields;
  const [qty, price] = [Number(fields.qty), Number(fields.price)];
  const chain = chains.get(id);
  const order = chain?.key ?? id;
  if ('X' in fields) return { intent: { kind: 'cancel', order }, request: { kind: 'cancel', id } };
  if ('U' in fields) {
    if (isSent && chain !== undefined) chains.set(newId, Object.assign(chain, { newId }));
    const wireQty = dialect === 'total' ? qty + (chain?.cumQty ?? 0) : qty;
    const request: Request = { kind: 'replace', id, newId, qty: wireQty, price };
    return { intent: { kind: 'replace', order, qty, price }, request };
  }
  const side = fields.side === 'B' ? 'buy' : 'sell';
  if (isSent && chain === undefined) chains.set(id, newChain(id, side, qty));
  const intent: Intent = { kind: 'new', order, symbol: DEFAULT_SYMBOL, side, qty, price, tif: 'day' };
  return { intent, request: { ...intent, id } };
}

/** One order through all its replaces. The text format leaves out these running totals. */
function newChain(id: string, side: Side, openQty: number) {
  return { key: id, side, newId: null as string | null, revision: 0, cumQty: 0, openQty };
}

function reportOf(fields: Fields, chains: Map<string, Chain>, line: number): Report {
  const { kind, id = '', newId = '' } = fields;
  const [qty, price, leaves] = [Number(fields.qty), Number(fields.price), Number(fields.leaves)];
  const chain = chains.get(id) ?? newChain(id, 'buy', 0);
  if (kind === 'J') {
    const isTooLate = fields.reason === 'L';
    const request = chain.newId !== null ? 'replace' : chain.revision === 0 && !isTooLate ? 'new' : 'cancel';
    chain.newId = null;
    return { kind: 'reject', request, id, reason: isTooLate ? 'tooLate' : 'other', retryAfterNs: 0 };
  }
  const earlierOpenQty = chain.openQty;
  chain.openQty = kind === 'A' || kind === 'U' ? qty : leaves;
  chain.cumQty += kind === 'E' ? qty : 0;
  if (kind === 'U') chain.newId = null;
  const { key: venueId, side, cumQty, openQty } = chain;
  const status = openQty > 0 ? 'open' : kind === 'E' ? 'filled' : 'cancelled';
  const terms = { id: kind === 'U' ? newId : id, venueId, symbol: DEFAULT_SYMBOL, side, price };
  const view: OrderView = { ...terms, revision: ++chain.revision, status, cumQty, openQty };
  if (kind === 'E') return { kind: 'fill', ...view, execId: line, execQty: qty, execPrice: price };
  if (kind === 'C') return { kind: 'cancelled', ...view, cancelledQty: earlierOpenQty - openQty, reason: 'requested' };
  return kind === 'U' ? { kind: 'replaced', ...view, previousId: id } : { kind: 'ack', ...view };
}
