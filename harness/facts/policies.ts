import type { TimeInForce } from '../../src/protocol/basics.js';
import type { Policies } from '../../src/protocol/port.js';

/** Nearly every gateway has a check against absurd orders, so these two need no declaration. */
export const DEFAULT_MAX_ORDER_QTY = 1_000_000;
export const DEFAULT_MIN_PRICE = 1;

/** The terms of a new order or a replace. */
export interface Terms {
  readonly qty: number;
  readonly price: number | null;
  readonly symbol?: string;
  readonly tif?: TimeInForce;
}

/** The first policy that does not allow these terms. */
export function policyAgainst(policies: Policies, { qty, price, symbol, tif }: Terms): keyof Policies | undefined {
  const { maxOrderQty = DEFAULT_MAX_ORDER_QTY, minPrice = DEFAULT_MIN_PRICE, lotQty = 1, priceTick = 1 } = policies;
  if (qty > maxOrderQty) return 'maxOrderQty';
  if (qty % lotQty !== 0) return 'lotQty';
  if (symbol !== undefined && policies.symbols?.includes(symbol) === false) return 'symbols';
  if (tif !== undefined && policies.timesInForce?.includes(tif) === false) return 'timesInForce';
  if (price === null) return undefined;
  if (price < minPrice) return 'minPrice';
  if (price > (policies.maxPrice ?? price)) return 'maxPrice';
  return price % priceTick === 0 ? undefined : 'priceTick';
}
