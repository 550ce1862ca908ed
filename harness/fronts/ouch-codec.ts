import type { FixContext } from '../../src/wire/fix/context.js';
import { clientFrameToFix, venueFrameToFix } from '../../src/wire/fix/frames.js';
import { unpack } from '../../src/wire/ouch/layout.js';
import { LAYOUTS } from '../../src/wire/ouch/layouts.js';
import { clientFrameFromSoup, loginRejected, SoupDeframer, venueFrameToSoup } from '../../src/wire/ouch/soup.js';
import { WireError } from '../../src/wire/wire-error.js';
import type { ClientFrame, VenueFrame } from '../venue/acceptor.js';
import { venueContext } from './fix-codec.js';
import { unsupportedInOuch } from './instructions.js';
import type { CodecSetup, LoginRefusal, RawMessage, VenueCodec } from './venue-codec.js';

/** Speaks OUCH, and logs what was said as the FIX 4.4 session that it would have been. */
export class OuchCodec implements VenueCodec {
  /** Each run is a session of its own, so that a client cannot take its reports for an earlier run's. */
  private readonly session: string;
  private readonly asVenue: FixContext;
  private readonly asClient: FixContext;
  private readonly loggedSeqs = new WeakMap<object, number>();
  private clientSeq = 0;
  private venueSeq = 0;

  constructor(private readonly setup: CodecSetup) {
    const { user, compId } = setup.credentials;
    this.session = setup.originEpochMs.toString(36).toUpperCase();
    this.asVenue = venueContext(setup, 'FIX.4.4');
    this.asClient = { ...this.asVenue, senderCompId: user, targetCompId: compId, findOrder: setup.findOrder };
  }

  deframer(): (chunk: Buffer) => Iterable<RawMessage> {
    const deframer = new SoupDeframer();
    const raw = (packet: Buffer): RawMessage => ({
      authenticate: () => this.authenticate(packet),
      decode: () => this.decode(packet),
    });
    return function* (chunk) {
      for (const packet of deframer.push(chunk)) yield raw(packet);
    };
  }

  encode(frame: VenueFrame): Buffer {
    this.log(frame);
    return venueFrameToSoup(frame, this.session, this.setup.originEpochMs);
  }

  private log(frame: VenueFrame): void {
    const { clock, log } = this.setup;
    if (log === undefined) return;
    const firstSeq = this.loggedSeqs.get(frame);
    const seq = firstSeq ?? ++this.venueSeq;
    this.loggedSeqs.set(frame, seq);
    for (const message of venueFrameToFix(
      { ...frame, seq, possDup: firstSeq !== undefined },
      clock.nowNs,
      this.asVenue,
    ))
      log(message);
  }

  private authenticate(packet: Buffer): LoginRefusal | null {
    const { login } = clientFrameFromSoup(packet, 0);
    if (login === undefined) return { reason: 'the first packet is not a Login Request' };
    const { user, password } = this.setup.credentials;
    if (
      !this.setup.isSameSecret(
        `${login.username}\n${login.password}`.toUpperCase(),
        `${user}\n${password}`.toUpperCase(),
      )
    ) {
      return { reason: 'wrong username or password', reply: loginRejected('credentials') };
    }
    if (login.session === '' || login.session === this.session) return null;
    return {
      reason: `it asks for session ${login.session}, and this is ${this.session}`,
      reply: loginRejected('session'),
    };
  }

  private decode(packet: Buffer): ClientFrame {
    const { nowNs } = this.setup.clock;
    const { login: _secret, ...frame } = clientFrameFromSoup(packet, nowNs);
    const seq = ++this.clientSeq;
    if (frame.kind !== 'data') {
      this.setup.log?.(clientFrameToFix({ ...frame, seq }, nowNs, this.asClient));
      return frame;
    }
    // OUCH has no way to refuse what it cannot read.
    if (frame.message.kind === 'unreadable') throw new WireError(frame.message.text);
    let message = frame.message;
    if (message.kind === 'cancel') message = { ...message, requestId: `cancel.${seq}` };
    if (message.kind === 'new') {
      const values = unpack(packet.subarray(1), LAYOUTS.enter);
      const { side, tif, firm, display, capacity, sweep } = values;
      const echo = { ouch: { side, tif, firm, display, capacity, sweep } };
      message = { ...message, echo, unsupported: unsupportedInOuch(values) };
    }
    if (message.kind === 'replace') {
      const values = unpack(packet.subarray(1), LAYOUTS.replace);
      message = { ...message, tifSeconds: values.tif, unsupported: unsupportedInOuch(values) };
    }
    this.setup.log?.(clientFrameToFix({ ...frame, message, seq }, nowNs, this.asClient));
    return { ...frame, message };
  }
}
