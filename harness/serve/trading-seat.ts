import type { ClientFrame, VenueFrame } from '../../src/protocol/frames.js';
import type { Copy, VenueMessage } from '../../src/protocol/reports.js';
import type { ClientEnd } from '../network/network.js';
import { FixAcceptor } from '../venue/sessions/fix-acceptor.js';
import { Door, type DoorSetup, type Seat } from './door.js';
import type { DropCopySeat } from './drop-copy-seat.js';
import { adoptHeartbeat, testIfSilent } from './heartbeat.js';
import type { LiveWorld } from './live-world.js';
import { CAPACITY } from './wire-venue.js';

/** Joins the client's socket to the simulated network, so that the scenario's latency and faults act on it. */
export class TradingSeat implements Seat, ClientEnd {
  readonly door: Door;
  /** When the client logged out of its own accord, if it has not connected since. */
  loggedOutAtNs: number | undefined = undefined;
  /** What the client has sent while the simulated connection is still being made. */
  private early: ClientFrame[] | null = null;
  private heardAtNs = 0;
  private isLoggedOutByVenue = false;

  constructor(
    private readonly setup: DoorSetup,
    private readonly world: LiveWorld,
    private readonly dropCopy: DropCopySeat | null,
    private readonly loggedIn: () => void,
  ) {
    this.door = new Door(setup, this);
    world.network.join(this, world.venue);
    world.network.closeFromClient();
  }

  get isLoggedIn(): boolean {
    return this.door.connection !== null && this.world.venue.session.isLoggedIn;
  }

  taken(): void {
    this.early = [];
    this.loggedOutAtNs = undefined;
    this.isLoggedOutByVenue = false;
    this.loggedIn();
    this.world.network.connect();
  }

  heard(frame: Parameters<Seat['heard']>[0]): void {
    const { network, checks, venue, clock } = this.world;
    adoptHeartbeat(venue.profile, frame.heartbeatNs);
    this.heardAtNs = clock.nowNs;
    if (frame.kind === 'logout' && !this.isLoggedOutByVenue) this.loggedOutAtNs = clock.nowNs;
    checks.arrived(frame);
    if (frame.kind === 'data' && frame.message.kind === 'unreadable')
      this.setup.note(`a message is refused: ${frame.message.text}`);
    if (
      (this.early?.length ?? 0) + clock.pendingCount + venue.intake.queue.length + venue.held.length >
      CAPACITY.backlog
    ) {
      this.setup.note('too much is waiting, and the client is cut off');
      this.door.hangUp();
      this.left();
    } else if (this.early === null) network.writeToVenue(frame as ClientFrame);
    else this.early.push(frame as ClientFrame);
  }

  left(): void {
    this.setup.note('the client has gone');
    this.world.network.closeFromClient();
  }

  opened(): void {
    for (const frame of this.early ?? []) this.world.network.writeToVenue(frame);
    this.early = null;
  }

  closed(): void {
    if (this.door.connection !== null) this.setup.note('the venue has closed the connection');
    this.door.hangUp();
  }

  frame(given: VenueFrame): void {
    const { connection } = this.door;
    const frame = given.kind === 'loginRejected' ? { ...given, seq: this.spendSeq() } : given;
    this.isLoggedOutByVenue ||= frame.kind === 'logout';
    if (frame.kind === 'login') this.setup.note('the client has logged in');
    else if (frame.kind === 'logout' && frame.text !== '') this.setup.note(frame.text);
    // Nor can OUCH say how long to wait.
    if (frame.kind !== 'loginRejected' || frame.seq > 0)
      this.world.checks.written(frame, () => this.door.connection === connection);
    this.door.send(testIfSilent(frame, this.world.venue.profile, this.world.clock.nowNs - this.heardAtNs));
  }

  copy({ report }: Copy): void {
    this.dropCopy?.send(this.world.describer.report(report));
  }

  /** A FIX engine counts the Logout that refuses its logon. */
  private spendSeq(): number {
    const { session } = this.world.venue;
    if (!(session instanceof FixAcceptor)) return 0;
    const seq = session.nextSeq;
    session.send({ kind: 'aside' } as unknown as VenueMessage);
    return seq;
  }
}
