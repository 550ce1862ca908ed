import type { Instruments } from '../../protocol/instruments.js';
import type { ClientCodec } from '../codec.js';
import type { OrderLookup } from '../messages.js';
import { WireError } from '../wire-error.js';
import { clientFrameToSoup, SoupDeframer, venueFrameFromSoup } from './soup.js';

/** The most that SoupBinTCP's length field can hold. */
const SOUP_PACKET_BYTES_MAX = 0xffff;

/** The session's name is kept in `memory`, since a report's sequence number is valid only within its session. */
export function ouchClientCodec(
  username: string,
  password: string,
  memory: { soupSession: string },
  findOrder: OrderLookup,
  instruments?: Instruments,
): ClientCodec {
  let askedSeq = 0;
  return {
    encode(frame) {
      if (frame.kind === 'login') askedSeq = frame.nextSeq;
      return clientFrameToSoup(frame, { username, password, session: memory.soupSession }, findOrder, instruments);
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
