import type { FixContext } from '../../src/wire/fix/context.js';
import { clientFrameToFix, venueFrameToFix } from '../../src/wire/fix/frames.js';
import type { OrderLookup, WireFrame, WireMessage } from '../../src/wire/messages.js';
import { unpack } from '../../src/wire/ouch/layout.js';
import { LAYOUTS } from '../../src/wire/ouch/layouts.js';
import { clientFrameFromSoup, loginRejected, SoupDeframer, venueFrameToSoup } from '../../src/wire/ouch/soup.js';
import { WireError } from '../../src/wire/wire-error.js';
import { isSameSecret } from './credentials.js';
import { venueContext } from './fix-codec.js';
import { unsupportedInOuch } from './instructions.js';
import type { Arrival, CodecSetup, Rebuff, VenueCodec } from './venue-codec.js';

/** Speaks OUCH, and logs what was said as the FIX 4.4 session that it would have been. */
export class OuchCodec implements VenueCodec {
  /** Each run is a session of its own, so that a client cannot take its reports for an earlier run's. */
  private readonly session: string;
  private readonly asVenue: FixContext;
  private readonly asClient: FixContext;
  private readonly loggedSeqs = new WeakMap<object, number>();
  private clientSeq = 0;
  private venueSeq = 0;

  constructor(
    private readonly setup: CodecSetup,
    findOrder: OrderLookup,
  ) {
    const { user, compId } = setup.credentials;
    this.session = setup.time.originEpochMs.toString(36).toUpperCase();
    this.asVenue = venueContext(setup, 'FIX.4.4');
    this.asClient = { ...this.asVenue, senderCompId: user, targetCompId: compId, findOrder };
  }

  decoder(): (chunk: Buffer) => Iterable<Arrival> {
    const deframer = new SoupDeframer();
    const arrival = (packet: Buffer): Arrival => ({
      authenticate: () => this.authenticate(packet),
      accept: () => this.accept(packet),
    });
    return function* (chunk) {
      for (const packet of deframer.push(chunk)) yield arrival(packet);
    };
  }

  encode(frame: WireFrame<WireMessage>): Buffer {
    const { time, log } = this.setup;
    const firstSeq = this.loggedSeqs.get(frame);
    const seq = firstSeq ?? ++this.venueSeq;
    this.loggedSeqs.set(frame, seq);
    const asFix = venueFrameToFix({ ...frame, seq, possDup: firstSeq !== undefined }, time.clock.nowNs, this.asVenue);
    for (const message of asFix) log.add(message);
    return venueFrameToSoup(frame, this.session, time.originEpochMs);
  }

  private authenticate(packet: Buffer): Rebuff | null {
    const { login } = clientFrameFromSoup(packet, 0);
    if (login === undefined) return { why: 'the first packet is not a Login Request' };
    const { user, password } = this.setup.credentials;
    if (!isSameSecret(`${login.username}\n${login.password}`.toUpperCase(), `${user}\n${password}`.toUpperCase())) {
      return { why: 'wrong username or password', reply: loginRejected('credentials') };
    }
    if (login.session === '' || login.session === this.session) return null;
    return {
      why: `it asks for session ${login.session}, and this is ${this.session}`,
      reply: loginRejected('session'),
    };
  }

  private accept(packet: Buffer): ReturnType<Arrival['accept']> {
    const { nowNs } = this.setup.time.clock;
    const { login: _secret, ...frame } = clientFrameFromSoup(packet, nowNs);
    const seq = this.clientSeq + 1;
    if (frame.kind !== 'data') {
      this.setup.log.add(clientFrameToFix({ ...frame, seq: ++this.clientSeq }, nowNs, this.asClient));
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
    this.setup.log.add(clientFrameToFix({ ...frame, message, seq: ++this.clientSeq }, nowNs, this.asClient));
    return { ...frame, message };
  }
}
