import { NO_LIMIT } from './basics.js';
import { decimalsOf, formatUnits, parseBigUnits } from './decimal.js';

/**
 * How one symbol trades. Every quantity and price in a message is a whole number: a quantity counts 10^-qtyDecimals,
 * and a price 10^-priceDecimals. Decimals appear only in files, on FIX and in text for people.
 */
export interface Instrument {
  readonly qtyDecimals: number;
  readonly priceDecimals: number;
  /** The venue rejects a quantity that is not a multiple of this. In the same units as a message's quantity. */
  readonly lot: number;
  /** The venue rejects a price that is not a multiple of this. In the same units as a message's price. */
  readonly tick: number;
  /** The value of a trade is its quantity times its price times this. 1, if left out. */
  readonly multiplier?: number | undefined;
  /** The shares of a trade's value that the venue charges. A negative one is a rebate. None, if left out. */
  readonly fees?: { readonly maker: number; readonly taker: number } | undefined;
}

/** By symbol. */
export type Instruments = Readonly<Record<string, Instrument>>;

/** What a symbol is if it is not listed: whole quantities, and prices in 1/10,000 units. */
export const DEFAULT_INSTRUMENT: Instrument = { qtyDecimals: 0, priceDecimals: 4, lot: 1, tick: 1 };

export function instrumentOf(instruments: Instruments | undefined, symbol: string): Instrument {
  return instruments !== undefined && Object.hasOwn(instruments, symbol)
    ? (instruments[symbol] as Instrument)
    : DEFAULT_INSTRUMENT;
}

/** An instrument as a venue lists it, in decimals: `{ tick: 0.01, lot: 0.00001 }`. */
export interface InstrumentListing {
  readonly tick?: number | undefined;
  readonly lot?: number | undefined;
  readonly multiplier?: number | undefined;
  readonly fees?: { readonly maker?: number | undefined; readonly taker?: number | undefined } | undefined;
}

/** Keeps the default scales wherever the tick and the lot fit them, so that any gateway can trade such a symbol. */
export function instrumentFrom({ tick = 0.0001, lot = 1, multiplier, fees }: InstrumentListing): Instrument {
  const qtyDecimals = decimalsOf(lot);
  const priceDecimals = Math.max(DEFAULT_INSTRUMENT.priceDecimals, decimalsOf(tick));
  return {
    qtyDecimals,
    priceDecimals,
    lot: Number(parseBigUnits(String(lot), qtyDecimals)),
    tick: Number(parseBigUnits(String(tick), priceDecimals)),
    ...(multiplier === undefined ? {} : { multiplier }),
    ...(fees === undefined ? {} : { fees: { maker: fees.maker ?? 0, taker: fees.taker ?? 0 } }),
  };
}

/** Whether a gateway that knows nothing of instruments reads this one's numbers rightly. */
export function hasDefaultScales({ qtyDecimals, priceDecimals }: Instrument): boolean {
  return qtyDecimals === DEFAULT_INSTRUMENT.qtyDecimals && priceDecimals === DEFAULT_INSTRUMENT.priceDecimals;
}

/** A limit such as `maxLong: 0.3`, which is a decimal, in the units of this instrument's quantities. It rounds down. */
export function limitQty(limit: number, { qtyDecimals }: Instrument): number {
  if (limit >= NO_LIMIT) return NO_LIMIT;
  if (qtyDecimals === 0) return Math.floor(limit);
  const extraDecimals = Math.max(0, decimalsOf(limit) - qtyDecimals);
  const units = parseBigUnits(String(limit), qtyDecimals + extraDecimals) ?? 0n;
  return Math.min(Number(units / 10n ** BigInt(extraDecimals)), NO_LIMIT);
}

/** A number that is not whole cannot be on the scale, so it is shown as it is. A faulty gateway can send one. */
export function formatQty(qty: number, { qtyDecimals }: Instrument): string {
  return Number.isSafeInteger(qty) ? formatUnits(qty, qtyDecimals) : String(qty);
}

export function formatPrice(price: number | null, { priceDecimals }: Instrument): string {
  if (price === null) return 'market';
  return Number.isSafeInteger(price) ? formatUnits(price, priceDecimals) : String(price / Number(`1e${priceDecimals}`));
}
