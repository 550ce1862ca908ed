import type { Side } from '../protocol/basics.js';
import type { VenueRules } from '../protocol/venue-rules.js';

/** One symbol's position, and running sums of all that its orders can still add to it. */
export class SymbolExposure {
  position = 0;
  private buyQty = 0;
  private sellQty = 0;

  constructor(readonly symbol: string) {}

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
