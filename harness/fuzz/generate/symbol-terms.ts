import { decimalsOf, parseBigUnits } from '../../../src/protocol/decimal.js';
import { DEFAULT_INSTRUMENT, type Instrument, limitQty } from '../../../src/protocol/instruments.js';
import type { Policies } from '../../../src/protocol/port.js';
import type { ProtocolLimits } from '../../scenario/protocol-limits.js';
import { QTY_MAX, UNITS_MAX } from '../../scenario/scale.js';
import type { PriceGrid } from './values.js';

/** The moves price orders up to this many ticks from the middle. */
const TICKS_MAX = 100;
/** A thousand orders of this size still add up exactly. */
const LISTED_QTY_MAX = UNITS_MAX / 1000;
/** A position limit of more than this many of the largest order is out of reach, and counts as none. */
export const REACHABLE_ORDERS_MAX = 10;

/** Turns the moves' lots and ticks into quantities and prices that suit one instrument, the venue and the gateway. */
export class SymbolTerms {
  readonly lotQty: number;
  /** In one order. */
  readonly lotsMax: number;
  /** Of a counterparty's order, or a fill. */
  readonly qtyMax: number;
  private readonly midPrice: number;
  private readonly tick: number;
  private readonly minPrice: number;
  private readonly maxPrice: number;
  /** The moves ask at every step, and scaling a decimal is slow. */
  private readonly qtyByLimit = new Map<number, number>();

  constructor(
    readonly instrument: Instrument,
    { midPrice, tick }: PriceGrid,
    policies: Policies,
    venue: ProtocolLimits,
  ) {
    const qtyMax = instrument === DEFAULT_INSTRUMENT ? QTY_MAX : LISTED_QTY_MAX;
    const declaredQtyMax = policies.maxOrderQty === undefined ? qtyMax : limitQty(policies.maxOrderQty, instrument);
    this.lotQty = commonMultiple(instrument.lot, policies.lotQty, instrument.qtyDecimals);
    this.lotsMax = Math.max(1, Math.floor(Math.min(qtyMax, declaredQtyMax, venue.qtyMax) / this.lotQty));
    this.qtyMax = Math.max(instrument.lot, qtyMax - (qtyMax % instrument.lot));

    // A policy's prices are in the default scale.
    const extraDecimals = instrument.priceDecimals - DEFAULT_INSTRUMENT.priceDecimals;
    const scale = extraDecimals === 0 ? 1 : Number(`1e${extraDecimals}`);
    const priceTick = commonMultiple(instrument.tick, policies.priceTick, extraDecimals);
    const lowest = Math.max(scale * (policies.minPrice ?? -UNITS_MAX), venue.priceMin);
    const highest = Math.min(scale * (policies.maxPrice ?? UNITS_MAX), venue.priceMax);
    this.tick = Math.ceil(tick / priceTick) * priceTick;
    this.minPrice = Math.ceil(lowest / priceTick) * priceTick;
    this.maxPrice = Math.floor(highest / priceTick) * priceTick;
    const marginTicks = Math.min(TICKS_MAX, Math.floor((this.maxPrice - this.minPrice) / this.tick / 2));
    const inBand = Math.min(Math.max(midPrice, this.minPrice + this.tick), this.maxPrice - marginTicks * this.tick);
    this.midPrice = Math.round(inBand / priceTick) * priceTick;
  }

  /** That many ticks above the middle, or below it. */
  price(ticks: number): number {
    return Math.max(this.minPrice, Math.min(this.maxPrice, this.midPrice + ticks * this.tick));
  }

  /** How many lots a position limit allows. `undefined` if it is out of reach. */
  lotsUnder(limit: number): number | undefined {
    const qty = this.qtyByLimit.get(limit) ?? limitQty(limit, this.instrument);
    this.qtyByLimit.set(limit, qty);
    return qty > REACHABLE_ORDERS_MAX * this.qtyMax ? undefined : Math.floor(qty / this.lotQty);
  }
}

/** The least multiple of an instrument's lot or tick that is also one of the gateway's, once that is in the same scale. */
function commonMultiple(size: number, declared: number | undefined, decimals: number): number {
  if (declared === undefined) return size;
  const extraDecimals = decimalsOf(declared);
  const wanted = parseBigUnits(String(declared), decimals + extraDecimals) || 1n;
  let [divisor, rest] = [BigInt(size) * 10n ** BigInt(extraDecimals), wanted];
  while (rest > 0n) [divisor, rest] = [rest, divisor % rest];
  return size * Number(wanted / divisor);
}
