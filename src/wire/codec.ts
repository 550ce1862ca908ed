import type { Request } from '../protocol/requests.js';
import type { ReadMessage, WireFields, WireFrame } from './messages.js';

/** `text` is what the venue gave as its reason. `garbled` stands for bytes that FIX says to ignore. */
export type DecodedFrame = (WireFrame<ReadMessage> & { readonly text?: string }) | { readonly kind: 'garbled' };

/** The client's end of one protocol. Both directions throw a `WireError` for what the protocol does not allow. */
export interface ClientCodec {
  encode(frame: WireFrame<Request & WireFields>, nowNs: number): Buffer;
  /** A decoder for one connection. */
  decoder(): (chunk: Buffer, nowNs: number) => Iterable<DecodedFrame>;
}
