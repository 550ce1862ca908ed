import type { Side, TimeInForce } from '../../../src/protocol/basics.js';
import type { NewIntent } from '../../../src/protocol/intents.js';
import { DEFAULT_PRICE, DEFAULT_SYMBOL, type StrategySpec } from '../../scenario/scenario.js';

const DEFAULT_SPREAD = 200;

export function sidesOf({ side = 'buy' }: StrategySpec): Side[] {
  return side === 'both' ? ['buy', 'sell'] : [side];
}

/** A two-sided strategy bids at `price`, and offers `spread` above it. */
export function priceOf(
  { side: sides, price = DEFAULT_PRICE, spread = DEFAULT_SPREAD }: StrategySpec,
  side: Side,
): number {
  return sides === 'both' && side === 'sell' ? price + spread : price;
}

export function newIntent(spec: StrategySpec, order: number, side: Side, defaultTif: TimeInForce): NewIntent {
  const { symbol = DEFAULT_SYMBOL, qty, tif = defaultTif } = spec;
  return { kind: 'new', order, symbol, side, qty, price: priceOf(spec, side), tif };
}
