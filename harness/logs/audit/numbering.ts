import { SECOND_NS } from '../../../src/protocol/basics.js';
import type { SequenceRange } from '../../../src/session/sequence-tracker.js';
import type { LogMessage, Place } from '../read/log-message.js';
import { LISTED_MAX, Listed } from './findings.js';

export interface Gap extends Place, SequenceRange {
  readonly atNs: number;
  readonly silenceNs: number;
  /** How many test requests the sender had to answer in that silence. */
  readonly owedCount: number;
  /** What has not come since. */
  missing: SequenceRange[];
  wasRequested: boolean;
  /** The numbers were reset while some were missing. */
  isLost: boolean;
}

export interface Regression extends Place {
  readonly atNs: number;
  readonly expectedSeq: number;
  readonly receivedSeq: number;
}

/**
 * `late` fills a gap, and `resent` repeats a number with the flag. A `copy` is a message that another file or
 * logger has shown already. An `echo` is one that the same logger shows twice, so it may have come twice.
 */
export type Arrival = 'next' | 'late' | 'resent' | 'copy' | 'echo' | 'regression';

const RECENT = 256;
const RANKS_PER_NUMBERING = 2 ** 36;
/** No engine logs out and in again faster. */
const RESTART_SILENCE_NS = 10 * SECOND_NS;

/**
 * Follows the numbers of one direction. Unlike a session's own walk it holds nothing back behind a gap, since a log may
 * simply have left those messages out.
 */
export class Numbering {
  readonly gaps: Gap[] = [];
  gapCount = 0;
  readonly regressions = new Listed<Regression>();
  /** A logon from 1 without the reset flag. It is a regression only if the other side does not go along. */
  unsignalled: Regression | undefined;
  /** Test requests from the other side that nothing has been seen to answer. */
  owedCount = 0;
  /** The first reset that passed over numbers that no gap had shown to be missing. */
  skipped: (Place & SequenceRange) | undefined;
  private open: Gap[] = [];
  /** The number of the last message, if that was cut short. A whole copy may follow under the same number. */
  private cutSeq = 0;
  private nextSeq = 0;
  private lowSeq = 0;
  private lastAtNs = 0;
  private firstRank = 0;
  private isMidAnswer = false;
  private readonly recentSeqs = new Float64Array(RECENT);
  private readonly recentPrints = new Float64Array(RECENT);
  private readonly recentLoggers = new Int32Array(RECENT);
  /** What each file has covered, by the sender's clock. The one being read is last. */
  private readonly spans: { readonly file: string; readonly fromNs: number; toNs: number }[] = [];

  /** Also sets the message's `rank`. `hasAdmin` says whether the log has shown a logon or the like so far. */
  accept(message: LogMessage, hasAdmin: boolean): Arrival {
    const { seq, fingerprint } = message;
    const slot = seq % RECENT;
    if (message.kind === 'cutShort' && seq !== this.nextSeq) return 'echo';
    const mayShareNumber = message.kind === 'cutShort' || (message.isAnswer && this.isMidAnswer);
    if (!mayShareNumber && this.recentSeqs[slot] === seq && this.recentPrints[slot] === fingerprint)
      return this.recentLoggers[slot] === message.logger ? 'echo' : 'copy';
    this.recentLoggers[slot] = message.logger;
    this.recentSeqs[slot] = seq;
    this.recentPrints[slot] = fingerprint;
    const arrival =
      seq === this.cutSeq && !message.possDup && message.kind !== 'logon' ? 'next' : this.place(message, hasAdmin);
    this.cutSeq = message.kind === 'cutShort' ? seq : 0;
    message.rank = this.firstRank + (arrival === 'regression' ? this.nextSeq - 0.5 : seq);
    this.isMidAnswer = message.isAnswer;
    this.lastAtNs = message.atNs;
    return arrival;
  }

  /** For a message with no number, which is taken to be the latest. */
  get latestRank(): number {
    return this.rankOf(Math.max(0, this.nextSeq - 1));
  }

  /** Tells a number from the same number before a restart. */
  rankOf(seq: number): number {
    return this.firstRank + seq;
  }

  /** The other side has asked for everything from this number. */
  requested(fromSeq: number): void {
    for (const gap of this.open) gap.wasRequested ||= gap.toSeq >= fromSeq;
  }

  /** The other side has not gone along with a logon from 1, so the old numbers stand. */
  confirmRegression(): void {
    if (this.unsignalled === undefined) return;
    this.regressions.add(this.unsignalled);
    this.lowSeq = this.nextSeq - 1;
    this.nextSeq = Math.max(this.nextSeq, this.unsignalled.expectedSeq);
    this.unsignalled = undefined;
  }

  /** Logs overlap when they are from both ends of a session, or when one is an earlier copy of another. */
  isInEarlierFile({ file, sentNs, seq }: LogMessage): boolean {
    if (Number.isNaN(sentNs)) return false;
    const last = this.spans.at(-1);
    if (last?.file === file) {
      last.toNs = Math.max(last.toNs, sentNs);
      return false;
    }
    const isCovered = this.spans.some(
      ({ fromNs, toNs }) => sentNs >= fromNs && (sentNs < toNs || (sentNs === toNs && seq < this.nextSeq)),
    );
    if (!isCovered) this.spans.push({ file, fromNs: sentNs, toNs: sentNs });
    return isCovered && !this.open.some(({ missing }) => missing.some((gap) => gap.fromSeq <= seq && seq <= gap.toSeq));
  }

  private place(message: LogMessage, hasAdmin: boolean): Arrival {
    const { seq, kind, otherSeq, possDup, file, line, atNs } = message;
    const silenceNs = atNs - this.lastAtNs;
    const seqAfter = kind === 'gapFill' ? Math.max(otherSeq, seq + 1) : seq + 1;
    if (kind === 'sequenceReset') {
      // The reset itself may have taken a number.
      if (this.nextSeq > 0 && this.open.length === 0 && otherSeq > this.nextSeq + 1)
        this.skipped ??= { file, line, fromSeq: this.nextSeq, toSeq: otherSeq - 1 };
      for (const gap of this.open) gap.isLost ||= gap.fromSeq < otherSeq;
      this.open = this.open.filter(({ isLost }) => !isLost);
      this.nextSeq = Math.max(this.nextSeq, otherSeq);
      return 'next';
    }
    if (this.nextSeq === 0) this.nextSeq = seq;
    if (seq < this.nextSeq || (kind === 'logon' && message.isAboutNumbers)) {
      const regression = { file, line, atNs, expectedSeq: this.nextSeq, receivedSeq: seq };
      const isLogonFromOne = kind === 'logon' && (seq === 1 || message.isAboutNumbers);
      if (!isLogonFromOne && this.fill(seq, seqAfter)) return this.advance(seqAfter, 'late');
      // The items of one answer may share a number, and a refused logon's logout stands outside the numbering.
      const isExcused =
        (message.isAnswer && this.isMidAnswer && seqAfter === this.nextSeq) || (kind === 'logout' && seq === 1);
      if (!isLogonFromOne && (possDup || kind === 'gapFill' || isExcused)) return this.advance(seqAfter, 'resent');
      const goesOnFromLow = this.lowSeq > 0 && seq > this.lowSeq;
      const isLogonFiltered = !hasAdmin && silenceNs >= RESTART_SILENCE_NS && seqAfter < this.nextSeq;
      if (!isLogonFromOne && !goesOnFromLow && !isLogonFiltered) {
        this.regressions.add(regression);
        this.lowSeq = seq;
        return 'regression';
      }
      this.unsignalled = isLogonFromOne && !message.isAboutNumbers ? regression : undefined;
      this.restart(seq);
    }
    this.lowSeq = 0;
    if (seq > this.nextSeq) this.addGap({ fromSeq: this.nextSeq, toSeq: seq - 1 }, message, silenceNs);
    return this.advance(seqAfter, 'next');
  }

  private advance(seqAfter: number, arrival: Arrival): Arrival {
    this.nextSeq = Math.max(this.nextSeq, seqAfter);
    return arrival;
  }

  private restart(seq: number): void {
    for (const gap of this.open) gap.isLost = true;
    this.open = [];
    this.nextSeq = seq;
    this.firstRank += RANKS_PER_NUMBERING;
  }

  private addGap(range: SequenceRange, { file, line, atNs }: LogMessage, silenceNs: number): void {
    const { owedCount } = this;
    this.owedCount = Math.max(0, owedCount - (range.toSeq - range.fromSeq + 1));
    const gap = {
      ...range,
      file,
      line,
      atNs,
      silenceNs,
      owedCount,
      missing: [range],
      wasRequested: false,
      isLost: false,
    };
    if (++this.gapCount <= 100 * LISTED_MAX) this.gaps.push(gap);
    if (this.open.push(gap) > RECENT) this.open.shift();
  }

  /** Returns whether `fromSeq` was missing. */
  private fill(fromSeq: number, seqAfter: number): boolean {
    let wasMissing = false;
    for (const gap of this.open) {
      if (gap.toSeq < fromSeq || gap.fromSeq >= seqAfter || gap.missing.length > RECENT) continue;
      gap.missing = gap.missing.flatMap((range) => {
        wasMissing ||= range.fromSeq <= fromSeq && fromSeq <= range.toSeq;
        const before = { fromSeq: range.fromSeq, toSeq: Math.min(range.toSeq, fromSeq - 1) };
        const after = { fromSeq: Math.max(range.fromSeq, seqAfter), toSeq: range.toSeq };
        return [before, after].filter((part) => part.fromSeq <= part.toSeq);
      });
    }
    this.open = this.open.filter(({ missing }) => missing.length > 0);
    return wasMissing;
  }
}
