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

interface Chain {
  readonly key: string;
  readonly side: Side;
  id: string;
  newId: string | null;
  revision: number;
  cumQty: number;
  openQty: number;
}

const FORMS: Readonly<Record<string, string>> = {
  'Q N': 'TIME Q N id side qty price send|refused',
  'Q X': 'TIME Q X id send|refused',
  'Q U': 'TIME Q U id newId qty price send|refused',
  R: 'TIME R kind id qty price leaves reason newId',
};

const WHOLE = /^\d{1,15}$/;
const FIELDS: Readonly<Record<string, RegExp>> = {
  TIME: /^\d{1,19}$/,
  side: /^[BS]$/,
  qty: /^-?\d{1,15}$/,
  price: /^-?\d{1,15}$/,
  leaves: WHOLE,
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
    const [intent, request] = requestOf(words[2] ?? '', fields, chains, isSent, dialect);
    const entry: JournalEntry = { type: 'intent', atNs, intent, result: isSent ? 'sent' : 'state', deferred: false };
    yield { line, entry, isReasonUnknown: true };
    if (isSent) yield { line, entry: { type: 'sent', atNs, request } };
  }
}

/** Ids keep the case that they were `written` in, as they do at a venue. */
function fieldsOf(
  words: readonly string[],
  written: readonly string[],
  line: number,
): Readonly<Record<string, string | undefined>> {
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

type Fields = ReturnType<typeof fieldsOf>;

function requestOf(
  verb: string,
  fields: Fields,
  chains: Map<string, Chain>,
  isSent: boolean,
  dialect: string,
): [Intent, Request] {
  const { id = '', newId = '' } = fields;
  const [qty, price] = [Number(fields.qty), Number(fields.price)];
  const chain = chains.get(id);
  const order = chain?.key ?? id;
  if (verb === 'X')
    return [
      { kind: 'cancel', order },
      { kind: 'cancel', id },
    ];
  if (verb === 'U') {
    if (isSent && chain !== undefined) chains.set(newId, Object.assign(chain, { newId }));
    const wireQty = dialect === 'total' ? qty + (chain?.cumQty ?? 0) : qty;
    return [
      { kind: 'replace', order, qty, price },
      { kind: 'replace', id, newId, qty: wireQty, price },
    ];
  }
  const side = fields.side === 'B' ? 'buy' : 'sell';
  if (isSent && chain === undefined)
    chains.set(id, { key: id, side, id, newId: null, revision: 0, cumQty: 0, openQty: qty });
  const intent: Intent = { kind: 'new', order, symbol: DEFAULT_SYMBOL, side, qty, price, tif: 'day' };
  return [intent, { ...intent, id }];
}

function reportOf(fields: Fields, chains: Map<string, Chain>, line: number): Report {
  const { kind, id = '', newId = '' } = fields;
  const [qty, price, leaves] = [Number(fields.qty), Number(fields.price), Number(fields.leaves)];
  const chain = chains.get(id) ?? { key: id, side: 'buy', id, newId: null, revision: 0, cumQty: 0, openQty: 0 };
  if (kind === 'J') {
    const isTooLate = fields.reason === 'L';
    const request = chain.newId !== null ? 'replace' : chain.revision === 0 && !isTooLate ? 'new' : 'cancel';
    chain.newId = null;
    return { kind: 'reject', request, id, reason: isTooLate ? 'tooLate' : 'other', retryAfterNs: 0 };
  }
  const earlierOpenQty = chain.openQty;
  chain.openQty = kind === 'A' || kind === 'U' ? qty : leaves;
  chain.cumQty += kind === 'E' ? qty : 0;
  if (kind === 'U') Object.assign(chain, { id: newId, newId: null });
  const { key: venueId, side, cumQty, openQty } = chain;
  const status = openQty > 0 ? 'open' : kind === 'E' ? 'filled' : 'cancelled';
  const view: OrderView = {
    id: kind === 'U' ? newId : id,
    venueId,
    revision: ++chain.revision,
    symbol: DEFAULT_SYMBOL,
    side,
    price,
    status,
    cumQty,
    openQty,
  };
  if (kind === 'E') return { kind: 'fill', ...view, execId: line, execQty: qty, execPrice: price };
  if (kind === 'C') return { kind: 'cancelled', ...view, cancelledQty: earlierOpenQty - openQty, reason: 'requested' };
  return kind === 'U' ? { kind: 'replaced', ...view, previousId: id } : { kind: 'ack', ...view };
}
