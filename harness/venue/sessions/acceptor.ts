import type { ClientFrame, LoginFrame, VenueFrame } from '../../../src/protocol/frames.js';
import type { VenueMessage } from '../../../src/protocol/reports.js';
import type { Request } from '../../../src/protocol/requests.js';
import { Alarm } from '../../kernel/alarm.js';
import type { Clock } from '../../kernel/scheduler.js';
import type { Profile } from '../../profiles/profile.js';
import type { Refusal } from '../order-desk.js';

export interface AcceptorListener {
  write(frame: VenueFrame): void;
  /** The venue ends the connection. */
  close(): void;
  request(request: Request, sentAtNs: number): void;
  judgeLogin(): Refusal | null;
  /** A session that was logged in is over. Only a logout is graceful. */
  ended(isGraceful: boolean): void;
  /** Only that many of the latest reports are sure to be there for a replay. */
  forgot(keptCount: number): void;
}

/** Reports kept for replay. */
export const REPLAY_KEPT = 100_000;

/** The venue's end of one client's session, across its connections: logins, heartbeats and time-outs. */
export abstract class Acceptor {
  protected phase: 'down' | 'awaitingLogin' | 'up' = 'down';
  private heardAtNs = 0;
  private wroteAtNs = 0;
  private readonly alarm: Alarm;

  constructor(
    protected readonly profile: Profile,
    protected readonly clock: Clock,
    protected readonly listener: AcceptorListener,
  ) {
    this.alarm = new Alarm(clock, () => this.watch());
  }

  get isLoggedIn(): boolean {
    return this.phase === 'up';
  }

  /** For a run that starts with the login behind it. */
  assumeLoggedIn(): void {
    this.phase = 'up';
    this.watch();
  }

  /** A new connection shows that the old one, if the venue still believed in it, is dead. */
  connected(): void {
    this.disconnected();
    this.phase = 'awaitingLogin';
    this.heardAtNs = this.clock.nowNs;
    this.watch();
  }

  disconnected(isGraceful = false): void {
    const wasUp = this.phase === 'up';
    this.phase = 'down';
    if (wasUp) this.listener.ended(isGraceful);
  }

  hangUp(isGraceful = false): void {
    if (this.phase !== 'down') this.listener.close();
    this.disconnected(isGraceful);
  }

  frame(frame: ClientFrame): void {
    if (this.phase === 'down') return;
    this.heardAtNs = this.clock.nowNs;
    if (this.phase === 'up') this.read(frame);
    else if (frame.kind === 'login') this.judge(frame);
    else this.hangUp();
  }

  abstract send(message: VenueMessage): void;

  /** The client is known to have every report below this number, so they need not be kept. */
  abstract release(nextSeq: number): void;

  protected abstract logIn(login: LoginFrame): void;

  protected abstract read(frame: ClientFrame): void;

  protected abstract beat(): void;

  protected write(frame: VenueFrame): void {
    if (this.phase === 'down') return;
    this.wroteAtNs = this.clock.nowNs;
    this.listener.write(frame);
  }

  private judge(login: LoginFrame): void {
    const refusal = this.listener.judgeLogin();
    if (refusal !== null) {
      this.write({ kind: 'loginRejected', seq: 0, retryAfterNs: refusal.retryAfterNs });
      this.hangUp();
      return;
    }
    this.logIn(login);
    this.watch();
  }

  private watch(): void {
    if (this.phase === 'down') return;
    const { heartbeat: heartbeatNs, timeout: timeoutNs } = this.profile;
    if (this.clock.nowNs >= this.heardAtNs + timeoutNs) {
      this.hangUp();
      return;
    }
    if (this.phase === 'up' && this.clock.nowNs >= this.wroteAtNs + heartbeatNs) this.beat();
    const beatAtNs = this.phase === 'up' ? this.wroteAtNs + heartbeatNs : Number.POSITIVE_INFINITY;
    this.alarm.noLaterThan(Math.min(beatAtNs, this.heardAtNs + timeoutNs));
  }
}
