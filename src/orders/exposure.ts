import type { Side } from '../protocol/basics.js';
import { type Instrument, limitQty } from '../protocol/instruments.js';
import type { VenueRules } from '../protocol/venue-rules.js';

/** Decimals in each instrument's own units, such as 0.3. They hold for each symbol separately. */
export interface PositionLimits {
  readonly maxLong: number;
  readonly maxShort: number;
}

/** One symbol's position, and running sums of all that its orders can still add to it. All are in the port's units. */
export class SymbolExposure {
  position = 0;
  readonly limitQty: Record<Side, number>;
  private buyQty = 0;
  private sellQty = 0;

  constructor(
    readonly symbol: string,
    readonly instrument: Instrument,
    { maxLong, maxShort }: PositionLimits,
  ) {
    this.limitQty = { buy: limitQty(maxLong, instrument), sell: limitQty(maxShort, instrument) };
  }

  /** Whether that much more on one side stays within the limit, and keeps the sum of that side's orders exact. */
  hasRoomFor(side: Side, qty: number): boolean {
    const openQty = side === 'buy' ? this.buyQty : this.sellQty;
    return this.worst(side) + qty <= this.limitQty[side] && Number.isSafeInteger(openQty + qty);
  }

  worst(side: Side): number {
    return side === 'buy' ? this.position + this.buyQty : this.sellQty - this.position;
  }

  addOpen(side: Side, qty: number): void {
    if (side === 'buy') this.buyQty += qty;
    else this.sellQty += qty;
  }

  addFilled(side: Side, qty: number): void {
    this.position += side === 'buy' ? qty : -qty;
  }
}

interface Quantities {
  readonly openQty: number;
  readonly cumQty: number;
  readonly filledQty: number;
}

/** The most that an order can still add to the position, with a replace for `replaceQty` (or 0) unanswered. */
export function worstQty(order: Quantities, replaceQty: number, dialect: VenueRules['replaceQty']): number {
  const unbookedQty = Math.max(0, order.cumQty - order.filledQty);
  const ownQty = order.openQty + unbookedQty;
  // A new remainder can fill on top of nearly all of the old one; a total takes the fills into account.
  return dialect === 'remaining' ? ownQty + replaceQty : Math.max(ownQty, replaceQty - order.filledQty);
}
