import type { Instruments } from '../../protocol/instruments.js';
import type { OrderLookup } from '../messages.js';
import type { Field } from './framing.js';
import type { FixVersion } from './tags.js';

/** What one end of a FIX session needs in order to write. */
export interface FixContext {
  readonly version: FixVersion;
  readonly senderCompId: string;
  readonly targetCompId: string;
  readonly heartbeatNs: number;
  /** The moment that times in nanoseconds count from, in milliseconds since 1970. */
  readonly originEpochMs: number;
  /** Gives the order details that FIX repeats in a cancel, a replace, a status request or a reject. */
  readonly findOrder: OrderLookup;
  /** The scales of quantities and prices, by symbol. */
  readonly instruments?: Instruments | undefined;
  /** Sent at logon: as Password (554) in 4.4, and as RawData (96) in 4.2, which has no such field. */
  readonly password?: string | undefined;
}

/** A message without its header. */
export interface Body {
  readonly type: string;
  readonly fields: readonly Field[];
}

/** FIX's spellings of "there is none". */
export const NO_ORDER_ID = 'NONE';
export const NO_SYMBOL = '[N/A]';
export const NO_SIDE = '7';
