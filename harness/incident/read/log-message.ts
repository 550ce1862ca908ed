import type { Side, TimeInForce } from '../../../src/protocol/basics.js';
import type { RejectReason, VenueStatus } from '../../../src/protocol/reports.js';
import type { Qty } from './decimal.js';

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

/** `cutShort` is a message of which only the header can be trusted. */
export type Kind = (typeof REQUESTS | typeof REPORTS | typeof ADMIN)[number] | 'other' | 'cutShort';

export type Role = 'request' | 'report' | 'admin';

export const ROLES: ReadonlyMap<Kind, Role> = new Map([
  ...REQUESTS.map((kind) => [kind, 'request'] as const),
  ...REPORTS.map((kind) => [kind, 'report'] as const),
  ...ADMIN.map((kind) => [kind, 'admin'] as const),
]);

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
  warn(kind: string, place: Place, text: string): void;
}

/** Reads one file, a block of lines at a time. */
export interface LogReader {
  readonly lineCount: number;
  readonly usedLineCount: number;
  readonly messageCount: number;
  read(block: Buffer): void;
  end(): void;
}

/** A part of a longer string keeps all of it alive, so whatever outlives its block is copied. */
export function kept(text: string): string {
  return text.length < 13 ? text : ` ${text}`.slice(1);
}
