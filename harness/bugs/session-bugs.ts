import type { ClientFrame, VenueFrame } from '../../src/protocol/frames.js';
import type { SessionRules } from '../../src/protocol/venue-rules.js';
import { createSession } from '../../src/session/create-session.js';
import { FixSession } from '../../src/session/fix-session.js';
import { BUNDLED_GATEWAY, type Subject } from '../nodes/subject.js';
import { type Bug, bug } from './wrappers.js';

/** The bundled gateway over a FIX session with a mistake in it. */
function overFix(Session: typeof FixSession): Subject {
  return {
    ...BUNDLED_GATEWAY,
    createSession: (rules, port, memory) =>
      rules.kind === 'fix' ? new Session(rules, port, memory) : createSession(rules, port, memory),
  };
}

function withSessionRules(wrongRules: Partial<SessionRules>): Subject {
  return {
    ...BUNDLED_GATEWAY,
    createSession: (rules, port, memory) => createSession({ ...rules, ...wrongRules }, port, memory),
  };
}

class AdvancesPastGap extends FixSession {
  protected override read(frame: VenueFrame): void {
    if (frame.kind === 'data' && frame.seq > this.tracker.expectedSeq) this.tracker.reset(frame.seq);
    super.read(frame);
  }
}

class InfersReset extends FixSession {
  protected override read(frame: VenueFrame): void {
    if (frame.seq < this.tracker.expectedSeq && frame.possDup !== true) this.tracker.reset(frame.seq);
    super.read(frame);
  }
}

class IgnoresLowNumbers extends FixSession {
  protected override read(frame: VenueFrame): void {
    if (frame.seq >= this.tracker.expectedSeq || frame.possDup === true || (frame.kind === 'login' && frame.reset))
      super.read(frame);
  }
}

class ReadsResetAsGap extends FixSession {
  protected override read(frame: VenueFrame): void {
    if (frame.kind !== 'login' || !frame.reset || this.memory.wantsReset) super.read(frame);
  }
}

class AsksForEveryChunkAtOnce extends FixSession {
  protected override write(frame: ClientFrame): void {
    super.write(frame);
    const [gap] = frame.kind === 'resendRequest' && frame.toSeq > 0 ? this.tracker.gaps() : [];
    if (frame.kind !== 'resendRequest' || gap === undefined || gap.toSeq <= frame.toSeq) return;
    const toSeq = Math.min(gap.toSeq, frame.toSeq + (this.rules.resendMax ?? 0));
    this.write({ kind: 'resendRequest', seq: this.takeSeq(), fromSeq: frame.toSeq + 1, toSeq });
  }
}

class AnswersRequestWithRequest extends FixSession {
  protected override read(frame: VenueFrame): void {
    const fromSeq = this.tracker.expectedSeq;
    const isOutOfTurn = frame.kind === 'resendRequest' && frame.seq > fromSeq && this.phase === 'up';
    if (isOutOfTurn) this.write({ kind: 'resendRequest', seq: this.takeSeq(), fromSeq, toSeq: fromSeq });
    else super.read(frame);
  }
}

class DropsOverlappingGapFill extends FixSession {
  protected override read(frame: VenueFrame): void {
    if (frame.kind !== 'gapFill' || frame.seq >= this.tracker.expectedSeq) super.read(frame);
  }
}

class ResendsStaleOrders extends FixSession {
  private readonly orders = new Map<number, ClientFrame>();

  protected override write(frame: ClientFrame): void {
    if (frame.kind === 'data' && frame.message.kind === 'new') this.orders.set(frame.seq, frame);
    const stale = frame.kind === 'gapFill' ? this.orders.get(frame.seq) : undefined;
    if (frame.kind !== 'gapFill' || stale === undefined) {
      super.write(frame);
      return;
    }
    super.write({ ...stale, possDup: true });
    if (frame.seq + 1 < frame.newSeq) this.write({ ...frame, seq: frame.seq + 1 });
  }
}

const NEVER_NS = 1e15;

/** Mistakes in the session layer. */
export const SESSION_BUGS: readonly Bug[] = [
  bug('advances-past-gap', 'out-of-sequence', 'moves its expected number past a gap', overFix(AdvancesPastGap)),
  bug('infers-reset', 'out-of-sequence', 'takes a low sequence number for a reset', overFix(InfersReset)),
  bug('low-number-ignored', 'stuck-pending', 'drops a low sequence number as noise', overFix(IgnoresLowNumbers)),
  bug(
    'reset-read-as-gap',
    'stuck-pending',
    'waits for the old numbers after a signalled reset',
    overFix(ReadsResetAsGap),
  ),
  bug('resend-over-cap', 'resend-storm', "asks for more than the venue's cap", withSessionRules({ resendMax: null })),
  bug(
    'resend-chunks-at-once',
    'resend-storm',
    'asks for every chunk of a gap together',
    overFix(AsksForEveryChunkAtOnce),
  ),
  bug(
    'request-answered-with-request',
    'resend-storm',
    "answers the venue's resend request with its own",
    overFix(AnswersRequestWithRequest),
  ),
  bug(
    'overlapping-gap-fill-dropped',
    'resend-storm',
    'drops a gap fill that starts at a number already used',
    overFix(DropsOverlappingGapFill),
  ),
  bug(
    'stale-order-resent',
    'stale-order',
    'resends an order that was lost in a disconnect',
    overFix(ResendsStaleOrders),
  ),
  bug(
    'logins-without-pause',
    'published-limit',
    'ignores the limit on failed logins',
    withSessionRules({ failedLogins: null }),
  ),
  bug(
    'no-heartbeat-timeout',
    'position-mismatch',
    'waits for ever on a half-open connection',
    withSessionRules({ heartbeatNs: NEVER_NS, timeoutNs: NEVER_NS }),
  ),
];
