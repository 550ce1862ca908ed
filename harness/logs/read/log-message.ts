import type { Side, TimeInForce } from '../../../src/protocol/basics.js';
import type { RejectReason, VenueStatus } from '../../../src/protocol/reports.js';
import type { Qty } from '../../formats/log-qty.js';

const REQUESTS = ['new', 'cancel', 'replace', 'massCancel', 'query'] as const;
/** `state` is any other word on an order. `refused` turns down a request that it names by id or by number. */
const REPORTS = [
  'ack',
  'fill',
  'bust',
  'correct',
  'cancelled',
  'expired',
  'replaced',
  'rejected',
  'state',
  'refused',
] as const;
const ADMIN = ['logon', 'logout', 'heartbeat', 'testRequest', 'resendRequest', 'gapFill', 'sequenceReset'] as const;

/**
 * These change no order. `cutShort` is a message of which only the header can be trusted. A `legFill` is for one leg
 * of a spread, and a `copiedFill` is from the drop copy in a journal. A journal's checkpoint gives an
 * `openingPosition` for each symbol, and each `earlierFill` that those include.
 */
type SideKind =
  'massCancelAnswer' | 'quote' | 'legFill' | 'copiedFill' | 'openingPosition' | 'earlierFill' | 'cutShort' | 'other';

export type Kind = (typeof REQUESTS | typeof REPORTS | typeof ADMIN)[number] | SideKind;

export type Role = 'request' | 'report' | 'admin';

export const ROLES: ReadonlyMap<Kind, Role> = new Map([
  ...REQUESTS.map((kind) => [kind, 'request'] as const),
  ...REPORTS.map((kind) => [kind, 'report'] as const),
  ...ADMIN.map((kind) => [kind, 'admin'] as const),
]);

export const CUT_SHORT = 'a message that may be about an order is cut short, and is left out';

export interface Place {
  readonly file: string;
  readonly line: number;
}

/** One message of any log. What the log does not say is `''`, 0 or `undefined`. */
export class LogMessage implements Place {
  kind: Kind = 'other';
  atNs = 0;
  /** By the sender's clock, and so the same in every log that has the message. */
  sentNs = Number.NaN;
  /** How long before `atNs` a resent message was first sent. */
  ageNs = 0;
  /** Both are empty in a log that has no sides; then `session` names it. */
  sender = '';
  target = '';
  session = '';
  /** Two parties may hold a session in each version of FIX. */
  version = 0;
  /** What the text before the message says, where the names cannot tell the sides apart. */
  direction: 'in' | 'out' | '' = '';
  seq = 0;
  /** Where it stands among the venue's words on its order. A higher one is later. */
  rank = 0;
  possDup = false;
  possResend = false;
  /** It answers a query, and so repeats what may be known already. */
  isAnswer = false;
  /** The same for two copies of one message. */
  fingerprint = 0;
  /** For a fill, the same for two lines that the same part of a program logged. */
  logger = 0;
  id = '';
  origId = '';
  venueId = '';
  execId = '';
  refExecId = '';
  symbol = '';
  /** What tells apart the futures, options or share classes of one symbol. */
  contract = '';
  side: Side | undefined = undefined;
  tif: TimeInForce = 'day';
  isMarket = false;
  price = '';
  qty: Qty | undefined = undefined;
  lastPrice = '';
  lastQty: Qty | undefined = undefined;
  cumQty: Qty | undefined = undefined;
  leavesQty: Qty | undefined = undefined;
  status: VenueStatus | undefined = undefined;
  /** FIX 4.0 has no ExecType, so a LastShares on any other report may be a trade, or left over from the last. */
  mayBeFill = false;
  isDoneForDay = false;
  reason: RejectReason = 'other';
  /** The text of a reject or logout, and whether the reject or logout is for sending too fast. */
  text = '';
  isRateLimit = false;
  /** It only says that a new order, or a cancel or replace, has been received. */
  pending: 'new' | 'change' | undefined = undefined;
  /** For a session reject, business reject or DontKnowTrade: which it is, and the type of the message that it refuses. */
  reject: { readonly name: string; readonly refusedType: string } | undefined = undefined;
  /** For a message that is cut short. */
  mayBeOrderTraffic = false;
  /** A row such as `filled` with no id for its fill may only sum up the fills before it. */
  mayBeSummary = false;
  /** A column that is not read, and whose name suggests a filled quantity. `qty` is `undefined` for nested JSON. */
  unreadFilled: { readonly heading: string; readonly qty: Qty | undefined } | undefined = undefined;
  /** NewSeqNo, BeginSeqNo or RefSeqNum, as its kind has. */
  otherSeq = 0;
  heartbeatNs = 0;
  /** A logon that restarts the numbers, or a logout because one was too low. */
  isAboutNumbers = false;

  constructor(
    readonly file: string,
    readonly line: number,
  ) {}
}

export interface LogSink {
  message(message: LogMessage): void;
  /** For what is worth knowing, and cannot hide order traffic. */
  warn(kind: string, place: Place, text: string): void;
  /** For order traffic that is left out or cannot be checked. `id` is the order that it names, if that can be read. */
  cannotJudge(kind: string, place: Place, text: string, id?: string): void;
  /** For a row about an order in a FIX log. It is other logging if one of `ids` is an order that the FIX messages show. */
  strayRow(place: Place, ids: readonly string[]): void;
}

/** Reads one file, a block of lines at a time. */
export interface LogReader {
  readonly lineCount: number;
  readonly usedLineCount: number;
  readonly messageCount: number;
  /** The latest time in the file, on a message or on any other line. */
  readonly endNs: number;
  readonly unreadColumns: readonly string[];
  read(block: Buffer): void;
  end(): void;
}

/** A part of a longer string keeps all of it alive, so whatever outlives its block is copied. */
export function kept(text: string): string {
  return text.length < 13 ? text : ` ${text}`.slice(1);
}
