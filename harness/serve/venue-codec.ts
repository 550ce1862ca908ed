import type { WireFrame, WireMessage, WireRequest } from '../../src/wire/messages.js';
import type { Credentials } from './credentials.js';
import type { RealTime } from './real-time.js';
import type { WireLog } from './wire-log.js';

/** A login that may not come in, and what it is told. */
export interface Rebuff {
  readonly why: string;
  readonly reply?: Buffer;
}

/** One message from a client, who may be anyone. */
export interface Arrival {
  /** For the first on a connection: `null` lets it in. */
  authenticate(): Rebuff | null;
  /** For a client that is in: logs it, and says what it is. Throws a `WireError` if the connection cannot go on. */
  accept(): WireFrame<WireRequest> & { readonly heartbeatNs?: number | undefined };
}

/** The venue's end of one protocol. */
export interface VenueCodec {
  /** A decoder for one connection. */
  decoder(): (chunk: Buffer) => Iterable<Arrival>;
  /** Logs the frame too. */
  encode(frame: WireFrame<WireMessage>): Buffer;
}

export interface CodecSetup {
  readonly time: Pick<RealTime, 'clock' | 'originEpochMs'>;
  readonly credentials: Credentials;
  readonly log: WireLog;
  /** What the client got away with, and another venue may refuse. */
  readonly warnings: Set<string>;
}
