import type { Request } from '../protocol/requests.js';
import type { FixContext } from './fix/context.js';
import { clientFrameToFix, venueFrameFromFix } from './fix/frames.js';
import { FixDeframer, type FixMessage, frameFix } from './fix/framing.js';
import { readMessageReject } from './fix/read-rejects.js';
import { Tag } from './fix/tags.js';
import { FieldReader } from './fix/values.js';
import type { OrderLookup, ReadMessage, WireFields, WireFrame } from './messages.js';
import { clientFrameToSoup, SoupDeframer, venueFrameFromSoup } from './ouch/soup.js';
import { WireError } from './wire-error.js';

/** `text` is what the venue gave as its reason. `garbled` stands for bytes that FIX says to ignore. */
export type DecodedFrame = (WireFrame<ReadMessage> & { readonly text?: string }) | { readonly kind: 'garbled' };

/** The client's end of one protocol. Both directions throw a `WireError` for what the protocol does not allow. */
export interface ClientCodec {
  encode(frame: WireFrame<Request & WireFields>, nowNs: number): Buffer;
  /** A decoder for one connection. */
  decoder(): (chunk: Buffer, nowNs: number) => Iterable<DecodedFrame>;
}

/** FIX sets no limit, and a venue's data fields can hold whole documents. */
const FIX_BODY_BYTES_MAX = 1 << 20;
/** All that SoupBinTCP's length field can say. */
const SOUP_PACKET_BYTES_MAX = 0xffff;

export function fixClientCodec(context: FixContext): ClientCodec {
  return {
    encode: (frame, nowNs) => Buffer.from(frameFix(clientFrameToFix(frame, nowNs, context)), 'latin1'),
    decoder() {
      const deframer = new FixDeframer(FIX_BODY_BYTES_MAX);
      let speaksFix = false;
      // Garbled bytes are skipped only once a message has shown that the other end speaks FIX at all.
      function* messagesIn(chunk: Buffer): Generator<FixMessage> {
        for (let unread = chunk; ; unread = Buffer.alloc(0)) {
          try {
            return yield* deframer.push(unread);
          } catch (error) {
            if (!speaksFix || !(error instanceof WireError)) throw error;
            deframer.skipGarbled();
          }
        }
      }
      return function* (chunk, nowNs) {
        const { garbledCount } = deframer;
        for (const message of messagesIn(chunk)) {
          speaksFix = true;
          yield decodeFix(message, nowNs, context);
        }
        if (deframer.garbledCount > garbledCount) yield { kind: 'garbled' };
      };
    },
  };
}

function decodeFix(message: FixMessage, nowNs: number, context: FixContext): DecodedFrame {
  const fields = new FieldReader(message);
  const isOurs =
    message.version === context.version &&
    fields.raw(Tag.SenderCompID) === context.targetCompId &&
    fields.raw(Tag.TargetCompID) === context.senderCompId;
  if (!isOurs) throw new WireError('a message has the version or the CompIDs of another session');
  const frame = venueFrameFromFix(message, nowNs);
  if (frame.kind !== 'sessionReject') return frame;
  // A session Reject may be the only answer that a request gets, so it goes to the gateway in its turn.
  return { kind: 'data', seq: frame.seq, possDup: frame.possDup, message: readMessageReject(fields), sentAtNs: nowNs };
}

/** The session's name is kept in `memory`, since the number of the next report means nothing in another session. */
export function ouchClientCodec(
  username: string,
  password: string,
  memory: { soupSession: string },
  findOrder: OrderLookup,
): ClientCodec {
  let askedSeq = 0;
  return {
    encode(frame) {
      if (frame.kind === 'login') askedSeq = frame.nextSeq;
      return clientFrameToSoup(frame, { username, password, session: memory.soupSession }, findOrder);
    },
    decoder() {
      const deframer = new SoupDeframer(SOUP_PACKET_BYTES_MAX);
      // A server may start below the number asked for. OUCH's reports are increments, so the repeats are dropped.
      let repeatCount = 0;
      return function* (chunk, nowNs) {
        for (const packet of deframer.push(chunk)) {
          const frame = venueFrameFromSoup(packet, nowNs);
          if (frame.kind === 'login') {
            repeatCount = frame.session === memory.soupSession ? Math.max(0, askedSeq - frame.nextSeq) : 0;
            memory.soupSession = frame.session ?? memory.soupSession;
            yield { ...frame, nextSeq: frame.nextSeq + repeatCount };
          } else if (repeatCount === 0 || frame.kind === 'logout') yield frame;
          else if (frame.kind === 'data') repeatCount--;
          else
            throw new WireError(`the venue has ${repeatCount} fewer reports in this session than it has sent before`);
        }
      };
    },
  };
}
