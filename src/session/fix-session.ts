import { SECOND_NS } from '../protocol/basics.js';
import type { LoginFrame, ResendRequestFrame, SequenceResetFrame, VenueFrame } from '../protocol/frames.js';
import { ClientSession } from './client-session.js';
import { SequenceTracker } from './sequence-tracker.js';

/** Silence for this many heartbeat intervals earns a test request. */
const TEST_REQUEST_INTERVALS = 1.2;
/** A resend that makes no progress for this long is asked for again. */
const RESEND_TIMEOUT_NS = 2 * SECOND_NS;
/** After this many fruitless requests the session logs out, and restarts the numbers. */
const RESEND_ATTEMPTS_MAX = 3;

/** The FIX session layer: numbers both ways, resends one chunk at a time, gap fills, and signalled resets. */
export class FixSession extends ClientSession {
  readonly tracker = new SequenceTracker<VenueFrame>(this.memory.nextInSeq);
  /** The last number of the resend under way, or 0. */
  private awaitedSeq = 0;
  private resendDueNs = Number.POSITIVE_INFINITY;
  private resendAttempts = 0;
  private isBehind = false;
  /** A reset may have lost messages, and the gateway has yet to be told. */
  private mayHaveLost = false;
  private testedAfterNs = -1;

  override get nextDueNs(): number {
    return this.phase === 'up' ? Math.min(super.nextDueNs, this.resendDueNs, this.testDueNs) : super.nextDueNs;
  }

  private get testDueNs(): number {
    if (this.testedAfterNs === this.heardAtNs) return Number.POSITIVE_INFINITY;
    return this.heardAtNs + Math.ceil(TEST_REQUEST_INTERVALS * this.rules.heartbeatNs);
  }

  override timer(nowNs: number): void {
    super.timer(nowNs);
    if (this.phase !== 'up') return;
    if (nowNs >= this.testDueNs) {
      this.testedAfterNs = this.heardAtNs;
      const seq = this.takeSeq();
      this.write({ kind: 'testRequest', seq, testId: String(seq) });
    }
    if (nowNs < this.resendDueNs) return;
    if (this.resendAttempts >= RESEND_ATTEMPTS_MAX) this.startOver('resendFailed', 'Resend requests went unanswered');
    else this.requestResend();
  }

  protected takeSeq(): number {
    return this.memory.nextOutSeq++;
  }

  protected logIn(): void {
    const reset = this.memory.wantsReset;
    if (reset) this.restartNumbers();
    this.tracker.reset(this.memory.nextInSeq);
    this.endResend();
    this.isBehind = true;
    this.write({ kind: 'login', seq: this.takeSeq(), nextSeq: 0, reset });
  }

  protected read(frame: VenueFrame): void {
    if (this.phase === 'loggingIn' && frame.kind !== 'login') {
      if (frame.kind === 'logout') this.loginRefused(0);
      return;
    }
    if (frame.kind === 'login' && frame.reset) this.acceptReset(frame);
    const expectedSeq = this.tracker.expectedSeq;
    if (frame.kind === 'sequenceReset') this.jump(frame);
    else if (!this.sequence(frame)) return;
    for (let next = this.tracker.release(); next !== undefined; next = this.tracker.release()) this.process(next);
    this.memory.nextInSeq = this.tracker.expectedSeq;
    if (frame.kind === 'logout') this.logOut('logout', '');
    else this.mindGap(this.tracker.expectedSeq > expectedSeq);
  }

  /** Returns false if the frame has ended the session. */
  private sequence(frame: VenueFrame): boolean {
    const arrival = this.tracker.accept(frame.seq, frame.possDup === true, frame);
    if (arrival === 'regression') {
      this.startOver('sequenceTooLow', `MsgSeqNum too low: got ${frame.seq}, expected ${this.tracker.expectedSeq}`);
      return false;
    }
    if (arrival === 'overflow') {
      this.startOver('resendFailed', 'Too many messages are waiting behind a gap');
      return false;
    }
    if (frame.kind === 'login' && this.phase === 'loggingIn') {
      this.memory.wantsReset = false;
      this.loggedIn();
    }
    if (arrival !== 'duplicate') this.answer(frame);
    // A gap fill can start at a number that a buffered frame has already used, and still reach further.
    if (
      arrival === 'inOrder' ||
      (arrival === 'duplicate' && frame.seq < this.tracker.expectedSeq && frame.kind === 'gapFill')
    ) {
      this.process(frame);
    }
    return true;
  }

  /** These are answered out of turn. Were both ends to wait for their own gap first, neither would ever close. */
  private answer(frame: VenueFrame): void {
    if (frame.kind === 'resendRequest') this.fillGap(frame);
    else if (frame.kind === 'testRequest') this.write({ kind: 'heartbeat', seq: this.takeSeq(), testId: frame.testId });
  }

  private process(frame: VenueFrame): void {
    if (frame.kind === 'data') this.deliver(frame.message);
    else if (frame.kind === 'gapFill') this.skipTo(frame.newSeq);
  }

  private skipTo(newSeq: number): void {
    for (const passed of this.tracker.skipTo(newSeq)) this.process(passed);
  }

  /** No request is ever sent again from here: it may be stale, and the gateway finds out about each one itself. */
  private fillGap({ fromSeq, toSeq }: ResendRequestFrame): void {
    const newSeq = toSeq === 0 ? this.memory.nextOutSeq : Math.min(toSeq + 1, this.memory.nextOutSeq);
    if (newSeq > fromSeq) this.write({ kind: 'gapFill', seq: fromSeq, possDup: true, newSeq });
  }

  private jump({ seq, newSeq }: SequenceResetFrame): void {
    if (newSeq < this.tracker.expectedSeq) {
      this.write({ kind: 'sessionReject', seq: this.takeSeq(), refSeq: seq, text: 'NewSeqNo may not go down' });
    } else if (newSeq > this.tracker.expectedSeq) {
      this.fallBehind();
      this.mayHaveLost = true;
      this.skipTo(newSeq);
    }
  }

  private acceptReset(login: LoginFrame): void {
    if (this.phase === 'up') this.fallBehind();
    if (!this.memory.wantsReset) {
      this.restartNumbers();
      this.write({ kind: 'login', seq: this.takeSeq(), nextSeq: 0, reset: true });
    }
    this.tracker.reset(login.seq);
    this.endResend();
  }

  private restartNumbers(): void {
    this.memory.nextInSeq = 1;
    this.memory.nextOutSeq = 1;
    this.mayHaveLost = true;
  }

  private mindGap(hasAdvanced: boolean): void {
    if (hasAdvanced && this.awaitedSeq > 0) {
      if (this.tracker.expectedSeq > this.awaitedSeq) this.endResend();
      else this.resendDueNs = this.nowNs + RESEND_TIMEOUT_NS;
      this.resendAttempts = 0;
    }
    if (this.tracker.hasGap) {
      this.fallBehind();
      if (this.awaitedSeq === 0) this.requestResend();
    } else if (this.isBehind) {
      const complete = !this.mayHaveLost;
      this.isBehind = false;
      this.mayHaveLost = false;
      this.caughtUp(complete);
    }
  }

  private fallBehind(): void {
    if (!this.isBehind) this.port.deliver({ kind: 'gap' });
    this.isBehind = true;
  }

  private requestResend(): void {
    const { resendMax } = this.rules;
    const fromSeq = this.tracker.expectedSeq;
    this.awaitedSeq =
      resendMax === null ? (this.tracker.gaps()[0]?.toSeq ?? fromSeq) : this.tracker.firstGapEndSeq(resendMax);
    this.resendDueNs = this.nowNs + RESEND_TIMEOUT_NS * (1 << this.resendAttempts++);
    this.write({
      kind: 'resendRequest',
      seq: this.takeSeq(),
      fromSeq,
      toSeq: resendMax === null ? 0 : this.awaitedSeq,
    });
  }

  private endResend(): void {
    this.awaitedSeq = 0;
    this.resendAttempts = 0;
    this.resendDueNs = Number.POSITIVE_INFINITY;
  }

  /** The numbers are beyond repair. The next login asks for a reset in so many words, and queries do the rest. */
  private startOver(reason: 'sequenceTooLow' | 'resendFailed', text: string): void {
    this.memory.wantsReset = true;
    this.logOut(reason, text);
  }

  private logOut(reason: 'logout' | 'sequenceTooLow' | 'resendFailed', text: string): void {
    this.write({ kind: 'logout', seq: this.takeSeq(), text });
    this.hangUp(reason);
  }
}
