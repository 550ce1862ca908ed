import type { Request } from '../protocol/requests.js';
import type { FixContext } from './fix/context.js';
import { clientFrameToFix, venueFrameFromFix } from './fix/frames.js';
import { FixDeframer, frameFix } from './fix/framing.js';
import { Tag } from './fix/tags.js';
import { FieldReader } from './fix/values.js';
import type { OrderLookup, Particulars, WireFrame, WireMessage } from './messages.js';
import { clientFrameToSoup, SoupDeframer, venueFrameFromSoup } from './ouch/soup.js';
import { WireError } from './wire-error.js';

/** `text` is what the venue gave as its reason. */
export type DecodedFrame = WireFrame<WireMessage> & { readonly text?: string };

/** The client's end of one protocol. Both directions throw a `WireError` for what the protocol does not allow. */
export interface ClientCodec {
  encode(frame: WireFrame<Request & Particulars>, nowNs: number): Buffer;
  /** A decoder for one connection. */
  decoder(): (chunk: Buffer, nowNs: number) => Iterable<DecodedFrame>;
}

export function fixClientCodec(context: FixContext): ClientCodec {
  return {
    encode: (frame, nowNs) => Buffer.from(frameFix(clientFrameToFix(frame, nowNs, context)), 'latin1'),
    decoder() {
      const deframer = new FixDeframer();
      return function* (chunk, nowNs) {
        for (const message of deframer.push(chunk)) {
          const fields = new FieldReader(message);
          const isOurs =
            message.version === context.version &&
            fields.raw(Tag.SenderCompID) === context.targetCompId &&
            fields.raw(Tag.TargetCompID) === context.senderCompId;
          if (!isOurs) throw new WireError('a message has the version or the CompIDs of another session');
          yield venueFrameFromFix(message, nowNs);
        }
      };
    },
  };
}

/** The session's name is kept in `memory`, since the number of the next report means nothing in another session. */
export function ouchClientCodec(
  username: string,
  password: string,
  memory: { soupSession: string },
  findOrder: OrderLookup,
): ClientCodec {
  return {
    encode: (frame) => clientFrameToSoup(frame, { username, password, session: memory.soupSession }, findOrder),
    decoder() {
      const deframer = new SoupDeframer();
      return function* (chunk, nowNs) {
        for (const packet of deframer.push(chunk)) {
          const frame = venueFrameFromSoup(packet, nowNs);
          memory.soupSession = frame.session ?? memory.soupSession;
          yield frame;
        }
      };
    },
  };
}
