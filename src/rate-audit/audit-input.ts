import { SECOND_NS } from '../protocol/basics.js';
import { DEFAULT_BUFFER_MAX } from '../session/sequence-tracker.js';

/** A sliding window is `(t - w, t]`. A fixed one is `[t, t + w)` from the first message after the last one ended. */
export type WindowKind = 'sliding' | 'fixed';

export interface AuditSettings {
  /** The session's contracted limit. A peak at or above it blocks. */
  readonly maxPerSecond: number;
  /** A peak at or above this share of the limit warns. */
  readonly warningPercent: number;
  /** The venue's own counting interval. A longer one averages bursts away. */
  readonly windowNs: number;
  readonly windowKind: WindowKind;
  /** The most messages that one retransmit request may ask for. */
  readonly requestMax: number;
  /** The most messages held behind a gap. */
  readonly bufferMax: number;
}

export const DEFAULT_AUDIT_SETTINGS: AuditSettings = Object.freeze({
  maxPerSecond: 500,
  warningPercent: 80,
  windowNs: SECOND_NS,
  windowKind: 'sliding',
  requestMax: 2_500,
  bufferMax: DEFAULT_BUFFER_MAX,
});

/** The count that marks a MoldUDP64 packet as the end of its session. */
export const MOLD_END_OF_SESSION = 0xffff;
/** It leaves room to add a whole packet and stay exact. */
const SEQ_MAX = Number.MAX_SAFE_INTEGER - MOLD_END_OF_SESSION;

/** What an inbound message says about the numbering. */
export type Sequenced = { readonly seq: number; readonly possDup?: boolean } & (
  | { readonly kind?: 'message' }
  /** `seq` numbers the first of `count` messages. A count of 0 is a heartbeat. */
  | { readonly kind: 'moldPacket'; readonly count: number }
  /** FIX 35=4 with 123=Y: it stands for every number from `seq` to just below `newSeq`. */
  | { readonly kind: 'gapFill'; readonly newSeq: number }
  /** FIX 35=4 without 123=Y: its own `seq` is ignored. */
  | { readonly kind: 'sequenceReset'; readonly newSeq: number }
  /** The first message of a new numbering, such as a FIX Logon with 141=Y. */
  | { readonly kind: 'restart' }
);

interface LogRecord {
  readonly sessionId: string;
  readonly messageType: string;
  readonly atNs: number;
}

export type OutboundRecord = LogRecord & { readonly seq?: number };
export type InboundRecord = LogRecord & Sequenced;

export function auditSettings(given: Partial<AuditSettings>): AuditSettings {
  const settings = { ...DEFAULT_AUDIT_SETTINGS };
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(settings, name)) {
      throw new RangeError(`The audit has no setting ${name}; it has ${Object.keys(settings).join(', ')}`);
    }
    if (value !== undefined) Object.assign(settings, { [name]: value });
  }
  const { maxPerSecond, warningPercent } = settings;
  if (!(Number.isFinite(maxPerSecond) && maxPerSecond > 0)) refuse('maxPerSecond', 'finite and above 0', maxPerSecond);
  if (!(Number.isFinite(warningPercent) && warningPercent > 0 && warningPercent <= 100)) {
    refuse('warningPercent', 'above 0 and at most 100', warningPercent);
  }
  checkWindow(settings.windowNs, settings.windowKind);
  checkWhole('requestMax', settings.requestMax, 1);
  checkWhole('bufferMax', settings.bufferMax, 1);
  return Object.freeze(settings);
}

export function checkWindow(windowNs: number, kind: WindowKind): void {
  checkTime('windowNs', windowNs);
  if (windowNs <= 0) refuse('windowNs', 'above 0', windowNs);
  if (kind !== 'sliding' && kind !== 'fixed') refuse('windowKind', 'sliding or fixed', kind);
}

export function checkOutbound(record: OutboundRecord): void {
  checkRecord(record);
  if (record.seq !== undefined) checkWhole('seq', record.seq, 0);
}

export function checkInbound(record: InboundRecord): void {
  checkRecord(record);
  checkSequenced(record);
}

export function checkSequenced(message: Sequenced): void {
  const { kind = 'message', possDup = false } = message;
  checkWhole('seq', message.seq, kind === 'sequenceReset' ? 0 : 1);
  if (typeof possDup !== 'boolean') throw new TypeError(`possDup must be true or false, not ${possDup}`);
  if (message.kind === 'moldPacket') checkWhole('count', message.count, 0, MOLD_END_OF_SESSION);
  else if (message.kind === 'gapFill' || message.kind === 'sequenceReset') checkWhole('newSeq', message.newSeq, 1);
  else if (kind !== 'message' && kind !== 'restart') {
    refuse('kind', 'message, moldPacket, gapFill, sequenceReset or restart', kind);
  }
  // Ignoring a `count` or a `newSeq` would make the next message look like a gap.
  else if ('count' in message || 'newSeq' in message) refuse('kind', 'one that takes a count or newSeq', kind);
}

/** Nanoseconds since 1970 do not fit a number exactly, and a rounded time could cross the edge of a window. */
export function checkTime(name: string, atNs: number): void {
  if (!Number.isSafeInteger(atNs)) refuse(name, 'whole nanoseconds below 2^53 (count from the start of the log)', atNs);
}

export function checkName(name: string, text: string): void {
  if (typeof text !== 'string' || text.trim() === '') refuse(name, 'text that is not blank', JSON.stringify(text));
}

export function checkWhole(name: string, value: number, least: number, most = SEQ_MAX): void {
  if (!Number.isInteger(value)) throw new TypeError(`${name} must be a whole number, not ${value}`);
  if (value < least) refuse(name, `at least ${least}`, value);
  if (value > most) refuse(name, `at most ${most}`, value);
}

function checkRecord(record: LogRecord): void {
  checkName('sessionId', record.sessionId);
  checkName('messageType', record.messageType);
  checkTime('atNs', record.atNs);
}

function refuse(name: string, wanted: string, value: unknown): never {
  throw new RangeError(`${name} must be ${wanted}, not ${value}`);
}
