import { MILLISECOND_NS } from '../../protocol/basics.js';
import type { Instruments } from '../../protocol/instruments.js';
import type { Request } from '../../protocol/requests.js';
import {
  type OrderLookup,
  type ReadMessage,
  unreadableOuch,
  type WireFields,
  type WireFrame,
  type WireMessage,
  type WireRequest,
} from '../messages.js';
import { WireError } from '../wire-error.js';
import { LAYOUTS, pack, typeOf, unpack, type Values } from './layouts.js';
import { readReport, readRequest, writeReport, writeRequest } from './messages.js';

/** The longest OUCH message has 80 bytes. The rest is room for debug text. */
const PACKET_BYTES_MAX = 1024;

const DAY_MS = 86_400_000;
const PACKET_TYPES = '+LAJSUHROZ';

/** A blank `session` asks for the current one. */
type SoupLogin = Omit<Values<typeof LAYOUTS.loginRequest>, 'sequence'>;
type SoupFrame = WireFrame<ReadMessage> & { session?: string; text?: string };

/** Cuts a stream into SoupBinTCP packets, each from its type byte on. Debug packets are left out. */
export class SoupDeframer {
  private rest: Buffer = Buffer.alloc(0);

  constructor(private readonly packetBytesMax = PACKET_BYTES_MAX) {}

  /** Throws at a packet that cannot be SoupBinTCP, after yielding all that came before. */
  *push(chunk: Buffer): Generator<Buffer> {
    this.rest = Buffer.concat([this.rest, chunk]);
    while (this.rest.length >= 2) {
      const length = this.rest.readUInt16BE(0);
      if (length === 0 || length > this.packetBytesMax)
        throw new WireError(`not SoupBinTCP: a packet has 1 to ${this.packetBytesMax} bytes, not ${length}`);
      const packet = this.rest.subarray(2, 2 + length);
      if (!PACKET_TYPES.includes(typeOf(packet))) throw new WireError('not SoupBinTCP: unknown packet type');
      if (packet.length < length) return;
      this.rest = this.rest.subarray(2 + length);
      if (typeOf(packet) !== '+') yield packet;
    }
  }
}

export function clientFrameToSoup(
  frame: WireFrame<Request & WireFields>,
  login: SoupLogin,
  findOrder: OrderLookup,
  instruments?: Instruments,
): Buffer {
  if (frame.kind === 'data') return framed('U', writeRequest(frame.message, findOrder, instruments));
  if (frame.kind === 'login')
    return framed('', pack('L', LAYOUTS.loginRequest, { ...login, sequence: String(frame.nextSeq) }));
  return framed(frame.kind === 'logout' ? 'O' : 'R');
}

/** Timestamps count from midnight UTC. */
export function venueFrameToSoup(frame: WireFrame<WireMessage>, session: string, originEpochMs: number): Buffer {
  switch (frame.kind) {
    case 'data': {
      const timestamp = ((originEpochMs % DAY_MS) * MILLISECOND_NS + frame.sentAtNs) % (DAY_MS * MILLISECOND_NS);
      return framed('S', writeReport(frame.message, timestamp));
    }
    case 'login':
      return framed('', pack('A', LAYOUTS.loginAccepted, { session, sequence: String(frame.nextSeq) }));
    case 'loginRejected':
      return loginRejected('session');
    default:
      return framed(frame.kind === 'logout' ? 'Z' : 'H');
  }
}

export function loginRejected(cause: 'credentials' | 'session'): Buffer {
  return framed(cause === 'credentials' ? 'JA' : 'JS');
}

export function clientFrameFromSoup(packet: Buffer, nowNs: number): WireFrame<WireRequest> & { login?: SoupLogin } {
  switch (typeOf(packet)) {
    case 'L': {
      const { sequence, ...login } = unpack(packet, LAYOUTS.loginRequest);
      return { kind: 'login', seq: 0, nextSeq: sequenceOf(sequence), reset: false, login };
    }
    case 'U':
      return dataFrame(packet, nowNs, readRequest);
    case 'R':
      return { kind: 'heartbeat', seq: 0 };
    case 'O':
      return { kind: 'logout', seq: 0, text: '' };
    default:
      throw new WireError(`a client does not send a packet of type ${typeOf(packet)}`);
  }
}

export function venueFrameFromSoup(packet: Buffer, nowNs: number): SoupFrame {
  switch (typeOf(packet)) {
    case 'A': {
      const { session, sequence } = unpack(packet, LAYOUTS.loginAccepted);
      return { kind: 'login', seq: 0, nextSeq: sequenceOf(sequence), reset: false, session };
    }
    case 'J': {
      const text = typeOf(packet.subarray(1)) === 'A' ? 'not authorised' : 'the session is not available';
      return { kind: 'loginRejected', seq: 0, retryAfterNs: 0, text };
    }
    case 'S':
      return dataFrame(packet, nowNs, readReport);
    case 'H':
      return { kind: 'heartbeat', seq: 0 };
    case 'Z':
      return { kind: 'logout', seq: 0, text: 'end of session' };
    default:
      throw new WireError(`a venue does not send a packet of type ${typeOf(packet)}`);
  }
}

function dataFrame<Message>(packet: Buffer, sentAtNs: number, read: (message: Buffer) => Message) {
  try {
    return { kind: 'data', seq: 0, message: read(packet.subarray(1)), sentAtNs } as const;
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
    return { kind: 'data', seq: 0, message: unreadableOuch(error.message), sentAtNs } as const;
  }
}

function sequenceOf(text: string): number {
  if (!/^\d*$/.test(text) || !Number.isSafeInteger(Number(text))) throw new WireError('sequence is not a whole number');
  return Number(text);
}

function framed(type: string, payload: Buffer = Buffer.alloc(0)): Buffer {
  const packet = Buffer.concat([Buffer.from(`\0\0${type}`, 'latin1'), payload]);
  packet.writeUInt16BE(packet.length - 2);
  return packet;
}
