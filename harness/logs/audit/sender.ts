import { MINUTE_NS, SECOND_NS } from '../../../src/protocol/basics.js';
import { PeakWindow } from '../../../src/rate-audit/peak-window.js';
import type { Moment, Place } from '../findings.js';
import type { Kind, LogMessage } from '../read/log-message.js';
import { LoggedSequence } from './logged-sequence.js';

const RECENT = 4096;

/** What one side of a session sent. */
export class Sender {
  readonly sequence = new LoggedSequence();
  /** Order traffic that was cut short, by its rank, until a whole copy comes. */
  readonly cutMessages = new Map<number, Place & { readonly id: string }>();
  messageCount = 0;
  hasHeartbeats = false;
  firstQuote: Place | undefined;
  peak: (Moment & { readonly count: number }) | undefined;
  lastLogon: { readonly seq: number; readonly atNs: number } | undefined;
  private readonly window = new PeakWindow(SECOND_NS);
  /** Any origin will do. One beyond V8's small integers saves recompiling the audit when the clock outgrows them. */
  private windowNs = MINUTE_NS;
  private lastNs: number | undefined;
  private readonly recentRanks: number[] = [];
  private readonly recentKinds: Kind[] = [];

  constructor(readonly name: string) {}

  /** Notes a numbered message, after `sequence` has accepted it. */
  remember({ kind, seq, id, file, line, mayBeOrderTraffic }: LogMessage): void {
    const rank = this.sequence.rankOf(seq);
    if (kind === 'cutShort') {
      if (mayBeOrderTraffic && this.kindOf(seq) === undefined) this.cutMessages.set(rank, { file, line, id });
    } else if (kind !== 'gapFill') {
      this.recentRanks[seq % RECENT] = rank;
      this.recentKinds[seq % RECENT] = kind;
      if (this.cutMessages.size > 0) this.cutMessages.delete(rank);
    }
  }

  /** The kind of the whole message with this number, if it is a recent one. */
  kindOf(seq: number): Kind | undefined {
    return this.recentRanks[seq % RECENT] === this.sequence.rankOf(seq) ? this.recentKinds[seq % RECENT] : undefined;
  }

  /** Counts a message for the peak rate. The window has its own clock, since a log's can step back or skip days. */
  count({ atNs, file, line }: LogMessage): void {
    const stepNs = atNs - (this.lastNs ?? atNs);
    if (stepNs >= 0 || stepNs < -SECOND_NS) {
      this.windowNs += Math.round(Math.min(Math.abs(stepNs), SECOND_NS));
      this.lastNs = atNs;
    }
    const count = this.window.add(this.windowNs);
    if (count > (this.peak?.count ?? 0)) this.peak = { count, atNs, file, line };
  }
}
