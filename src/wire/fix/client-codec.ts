import type { ClientCodec, DecodedFrame } from '../codec.js';
import { WireError } from '../wire-error.js';
import type { FixContext } from './context.js';
import { clientFrameToFix, venueFrameFromFix } from './frames.js';
import { FixDeframer, type FixMessage, frameFix } from './framing.js';
import { readMessageReject } from './read-reports.js';
import { Tag } from './tags.js';
import { FieldReader } from './values.js';

/** The limit on a venue's messages. FIX sets none, and a data field can hold a whole document. */
const VENUE_BODY_BYTES_MAX = 1 << 20;

export function fixClientCodec(context: FixContext): ClientCodec {
  return {
    encode: (frame, nowNs) => Buffer.from(frameFix(clientFrameToFix(frame, nowNs, context)), 'latin1'),
    decoder() {
      const deframer = new FixDeframer(VENUE_BODY_BYTES_MAX);
      return function* (chunk, nowNs) {
        const { garbledCount } = deframer;
        for (const message of deframer.push(chunk)) {
          // Garbled bytes are skipped only once a message has shown that the other end speaks FIX at all.
          deframer.skipsGarbled = true;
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
  const frame = venueFrameFromFix(message, nowNs, context);
  if (frame.kind !== 'sessionReject') return frame;
  // A session Reject may be the only answer that a request gets, so it is delivered in sequence like a report.
  return { kind: 'data', seq: frame.seq, possDup: frame.possDup, message: readMessageReject(fields), sentAtNs: nowNs };
}
