import { formatQty, type Instrument, instrumentOf } from '../../src/protocol/instruments.js';
import type { Subject } from '../nodes/subject.js';
import { type Bug, bug, mapNewOrders, withWrongRules } from './wrappers.js';

/** The gateway scales its limits by other decimals than those of each listed symbol's quantities. */
function scalingLimitsBy(decimalsOf: (instrument: Instrument) => number): Subject {
  return withWrongRules(({ instruments = {} }) => {
    const changed = Object.entries(instruments).map(([symbol, one]) => [
      symbol,
      { ...one, qtyDecimals: decimalsOf(one) },
    ]);
    return { instruments: Object.fromEntries(changed) };
  });
}

/** Mistakes that show only on a symbol with fractional quantities or fine prices. */
export const INSTRUMENT_BUGS: readonly Bug[] = [
  bug(
    'limit-not-scaled',
    'groundless-refusal',
    'compares a decimal limit with quantities that count fractions of a unit',
    scalingLimitsBy(() => 0),
  ),
  bug(
    'limit-in-eight-decimals',
    'worst-case-limit',
    'scales the limit of every fractional instrument by eight decimals, whatever its own scale',
    scalingLimitsBy(({ qtyDecimals }) => (qtyDecimals > 0 ? 8 : 0)),
  ),
  bug(
    'price-in-four-decimals',
    'unfaithful-request',
    'rounds every price up to the four decimals of the default scale',
    mapNewOrders(({ symbol, price }, { state }) => {
      const step = Number(`1e${instrumentOf(state.rules.instruments, symbol).priceDecimals - 4}`);
      return { price: price && Math.ceil(price / step) * step };
    }),
  ),
  bug(
    'qty-through-a-float',
    'wrong-terms',
    'turns a quantity into a floating-point decimal, and truncates it on the way back',
    mapNewOrders(({ symbol, qty }, { state }) => {
      const instrument = instrumentOf(state.rules.instruments, symbol);
      return { qty: Math.trunc(Number(formatQty(qty, instrument)) * Number(`1e${instrument.qtyDecimals}`)) };
    }),
  ),
];
