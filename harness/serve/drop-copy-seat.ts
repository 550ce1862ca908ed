import type { ClientFrame } from '../../src/protocol/frames.js';
import type { Copy } from '../../src/protocol/reports.js';
import type { Clock } from '../kernel/scheduler.js';
import { PROFILES } from '../profiles/built-in.js';
import type { Profile } from '../profiles/profile.js';
import { FixAcceptor } from '../venue/sessions/fix-acceptor.js';
import { Door, type DoorSetup, type Seat } from './door.js';
import { adoptHeartbeat } from './heartbeat.js';

/** A FIX session that only tells. A client that comes late asks for the rest as a resend. */
export class DropCopySeat implements Seat {
  readonly door: Door;
  private readonly profile: Profile = { ...PROFILES.fix.venue };
  private readonly session: FixAcceptor;

  constructor(setup: DoorSetup, clock: Clock) {
    this.door = new Door(setup, this);
    this.session = new FixAcceptor(this.profile, clock, {
      write: (frame) => this.door.send(frame),
      close: () => this.door.hangUp(),
      request: () => setup.note('a request on the drop copy is ignored'),
      judgeLogin: () => null,
      ended: () => {},
      forgot: () => {},
    });
  }

  send(report: Copy['report']): void {
    this.session.send(report);
  }

  taken(): void {
    this.session.connected();
  }

  heard(frame: Parameters<Seat['heard']>[0]): void {
    adoptHeartbeat(this.profile, frame.heartbeatNs);
    this.session.frame(frame as ClientFrame);
  }

  left(): void {
    this.session.disconnected();
  }
}
