import type { Clock } from '../kernel/scheduler.js';
import type { Profile } from '../profiles/profile.js';
import type { ClientFrame } from '../venue/acceptor.js';
import { FixAcceptor } from '../venue/fix-acceptor.js';
import { Front, type SessionEndpoint } from './front.js';
import type { VenueCodec } from './venue-codec.js';

/** A FIX session on which the venue repeats its reports. A client that logs in late asks for the rest as a resend. */
export class DropCopyEndpoint implements SessionEndpoint {
  readonly front: Front;
  readonly session: FixAcceptor;

  constructor(codec: VenueCodec, profile: Profile, clock: Clock, note: (text: string) => void) {
    this.front = new Front(codec, this, note);
    this.session = new FixAcceptor(profile, clock, {
      isOnWire: true,
      write: (frame) => this.front.send(frame),
      close: () => this.front.hangUp(),
      request: () => note('a request on the drop copy is ignored'),
      rejectionOfLogin: () => null,
      ended: () => {},
      forgot: () => {},
    });
  }

  connected(): void {
    this.session.connected();
  }

  received(frame: ClientFrame): void {
    this.session.frame(frame);
  }

  disconnected(): void {
    this.session.disconnected();
  }
}
