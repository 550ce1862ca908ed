import { SECOND_NS } from '../../../src/protocol/basics.js';
import type { SequenceRange } from '../../../src/session/sequence-tracker.js';
import { CappedList, LISTED_MAX, type Moment, type Place } from '../findings.js';
import type { LogMessage } from '../read/log-message.js';

export interface Gap extends Moment, SequenceRange {
  readonly silenceNs: number;
  /** How many test requests the sender had to answer in that silence. */
  readonly testRequestCount: number;
  /** The numbers that have still not come. */
  missing: SequenceRange[];
  wasRequested: boolean;
  /** The numbers were reset while some were missing. */
  isLost: boolean;
}

interface Regression extends Moment {
  readonly expectedSeq: number;
  readonly receivedSeq: number;
}

type Sequencing = LogMessage['sequencing'];

/** `quoted`: another file or logger has shown the message. `repeated`: the same logger has, so it may have come twice. */
export type Relogged = 'quoted' | 'repeated';

const RECENT = 256;
const RANKS_PER_RESET = 2 ** 36;
/** A logout and a new logon take at least this long. */
const RESTART_SILENCE_NS = 10 * SECOND_NS;

/**
 * Follows the sequence numbers of one direction. Unlike a live session's `SequenceTracker`, it holds nothing back
 * behind a gap, since a log may simply have left those messages out.
 */
export class LoggedSequence {
  readonly gaps: Gap[] = [];
  gapCount = 0;
  readonly regressions = new CappedList<Regression>();
  /** A logon from 1 without the reset flag. It is a regression only if the other side does not reset too. */
  unflaggedReset: Regression | undefined;
  /** Test requests from the other side that nothing has been seen to answer. */
  testRequestCount = 0;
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
  private readonly recent: Pick<LogMessage, 'seq' | 'fingerprint' | 'loggerHash'>[] = [];
  /** What each file has covered, by the sender's clock. The one being read is last. */
  private readonly spans: { readonly file: string; readonly fromNs: number; toNs: number }[] = [];

  /** Also sets the message's `rank`. `hasAdmin` says whether the log has shown a logon or the like so far. */
  accept(message: LogMessage, hasAdmin: boolean): Sequencing | Relogged {
    const { seq, fingerprint, loggerHash } = message;
    const earlier = this.recent[seq % RECENT];
    if (message.kind === 'cutShort' && seq !== this.nextSeq) return 'repeated';
    const mayShareNumber = message.kind === 'cutShort' || (message.isAnswer && this.isMidAnswer);
    if (!mayShareNumber && earlier?.seq === seq && earlier.fingerprint === fingerprint)
      return earlier.loggerHash === loggerHash ? 'repeated' : 'quoted';
    this.recent[seq % RECENT] = { seq, fingerprint, loggerHash };
    const sequencing =
      seq === this.cutSeq && !message.possDup && message.kind !== 'logon' ? 'next' : this.classify(message, hasAdmin);
    this.cutSeq = message.kind === 'cutShort' ? seq : 0;
    message.rank = this.firstRank + (sequencing === 'regression' ? this.nextSeq - 0.5 : seq);
    this.isMidAnswer = message.isAnswer;
    this.lastAtNs = message.atNs;
    return sequencing;
  }

  /** The rank for a message with no number, which is taken to be the latest. */
  get latestRank(): number {
    return this.rankOf(Math.max(0, this.nextSeq - 1));
  }

  /** A rank goes on rising across a reset, where a sequence number starts again. */
  rankOf(seq: number): number {
    return this.firstRank + seq;
  }

  /** The other side has asked for everything from this number. */
  requested(fromSeq: number): void {
    for (const gap of this.open) gap.wasRequested ||= gap.toSeq >= fromSeq;
  }

  /** The other side has not reset after a logon from 1, so that logon is a regression and the old numbers stand. */
  confirmRegression(): void {
    if (this.unflaggedReset === undefined) return;
    this.regressions.add(this.unflaggedReset);
    this.lowSeq = this.nextSeq - 1;
    this.nextSeq = Math.max(this.nextSeq, this.unflaggedReset.expectedSeq);
    this.unflaggedReset = undefined;
  }

  /** Whether an earlier file covers this message's time, as when two logs are from the two ends of one session. */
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

  private classify(message: LogMessage, hasAdmin: boolean): Sequencing {
    const { seq, kind, refSeq, possDup, file, line, atNs } = message;
    const silenceNs = atNs - this.lastAtNs;
    const seqAfter = kind === 'gapFill' ? Math.max(refSeq, seq + 1) : seq + 1;
    if (kind === 'sequenceReset') {
      // The reset itself may have taken a number.
      if (this.nextSeq > 0 && this.open.length === 0 && refSeq > this.nextSeq + 1)
        this.skipped ??= { file, line, fromSeq: this.nextSeq, toSeq: refSeq - 1 };
      for (const gap of this.open) gap.isLost ||= gap.fromSeq < refSeq;
      this.open = this.open.filter(({ isLost }) => !isLost);
      this.nextSeq = Math.max(this.nextSeq, refSeq);
      return 'next';
    }
    if (this.nextSeq === 0) this.nextSeq = seq;
    if (seq < this.nextSeq || (kind === 'logon' && message.isAboutSeq)) {
      const regression = { file, line, atNs, expectedSeq: this.nextSeq, receivedSeq: seq };
      const isLogonFromOne = kind === 'logon' && (seq === 1 || message.isAboutSeq);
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
      this.unflaggedReset = isLogonFromOne && !message.isAboutSeq ? regression : undefined;
      this.restart(seq);
    }
    this.lowSeq = 0;
    if (seq > this.nextSeq) this.addGap({ fromSeq: this.nextSeq, toSeq: seq - 1 }, message, silenceNs);
    return this.advance(seqAfter, 'next');
  }

  private advance(seqAfter: number, sequencing: Sequencing): Sequencing {
    this.nextSeq = Math.max(this.nextSeq, seqAfter);
    return sequencing;
  }

  private restart(seq: number): void {
    for (const gap of this.open) gap.isLost = true;
    this.open = [];
    this.nextSeq = seq;
    this.firstRank += RANKS_PER_RESET;
  }

  private addGap(range: SequenceRange, { file, line, atNs }: LogMessage, silenceNs: number): void {
    const { testRequestCount } = this;
    this.testRequestCount = Math.max(0, testRequestCount - (range.toSeq - range.fromSeq + 1));
    const progress = { missing: [range], wasRequested: false, isLost: false };
    const gap = { ...range, file, line, atNs, silenceNs, testRequestCount, ...progress };
    if (++this.gapCount <= 100 * LISTED_MAX) this.gaps.push(gap);
    if (this.open.push(gap) > RECENT) this.open.shift();
  }

  /** Removes a range of numbers from the open gaps. Returns whether `fromSeq` was missing. */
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
