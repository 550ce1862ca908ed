import fc from 'fast-check';
import { DEFAULT_SYMBOL } from '../../scenario/scenario.js';

/** Where a symbol's prices are, in its scale. */
export interface PriceGrid {
  readonly midPrice: number;
  readonly tick: number;
}

/** The names, symbols and prices that one scenario uses. */
export interface Values extends PriceGrid {
  /** The name of the order that is placed `index`-th. */
  nameOf(index: number): string;
  /** Trading starts in the first. */
  readonly symbols: readonly string[];
  /** Where there is no position limit, order sizes are a share of this many lots. */
  readonly unlimitedLots: number;
}

/** One of these values, or `undefined`, which is `odds` times as likely as all of them together. */
export function sometimes<const Value>(odds: number, ...values: Value[]): fc.Arbitrary<Value | undefined> {
  return fc.constantFrom<Value | undefined>(...values, ...new Array(odds * values.length).fill(undefined));
}

/** Each arbitrary with how often it is drawn. */
export function weighted<Value>(...choices: (readonly [weight: number, fc.Arbitrary<Value>])[]): fc.Arbitrary<Value> {
  return fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
}

/** A whole number above 0 with up to that many digits, where each number of digits is as likely as the next. */
function anyMagnitude(digitsMax: number): fc.Arbitrary<number> {
  return fc
    .integer({ min: 1, max: digitsMax })
    .chain((digits) => fc.integer({ min: Number(`1e${digits - 1}`), max: Number(`1e${digits}`) - 1 }));
}

/** A, B, … Z, A1, B1, … */
export function orderId(index: number): string {
  return String.fromCharCode(65 + (index % 26)) + (index < 26 ? '' : Math.floor(index / 26));
}

const SEPARATORS = [...'-:| _,=/."\\;\'%'];
const RESERVED_WORDS = ['constructor', '__proto__', 'null', 'toString', 'undefined', 'NaN', 'true', 'None', 'length'];

/** Each style's names are all different, but become the same if they are cut short, folded, split or parsed. */
const NAME_STYLES: readonly Values['nameOf'][] = [
  (index) => '0'.repeat(index % 3) + (1 + Math.floor(index / 3)),
  (index) => (index % 2 === 0 ? orderId(index / 2) : orderId((index - 1) / 2).toLowerCase()),
  (index) => `3f2b8c1e-7a4d-4e9b-b6c2-${orderId(index).padStart(12, '0')}`,
  (index) => `${'desk-7.market-maker.'.repeat(9)}${orderId(index)}`,
  (index) => `A${SEPARATORS[Math.floor(index / 3) % SEPARATORS.length]}${index}`,
  (index) => `${['注文', 'Größe', '📈', 'заказ'][index % 4]}${orderId(Math.floor(index / 4))}`,
  (index) => RESERVED_WORDS[index] ?? orderId(index),
  (index) => (index < 20 ? 'A'.repeat(index + 1) : orderId(index)),
];

/** The symbols of each set also become the same if they are cut short, folded, split or parsed. */
const SYMBOL_SETS: readonly (readonly string[])[] = [
  ['BTC-USD', 'BTC-USDT', 'BTC/USD'],
  ['AAPL  270115C00150000', 'AAPL  270115C00155000'],
  ['abc', 'ABC', 'A'],
  ['0700', '700', '7'],
  ['BRK B', 'BRK', 'BRK:B'],
  ['トヨタ', 'constructor', 'ES|Z6'],
];

const USUAL_LIMITS = [2, 3, 10, 10, 100, 100, 100];

/** From 0 to above what 32 bits hold. */
export const positionLimit: fc.Arbitrary<number> = weighted(
  [10, fc.constantFrom(...USUAL_LIMITS)],
  [2, fc.constantFrom(0, 1)],
  [2, anyMagnitude(6)],
  [2, fc.constantFrom(250_000, 250_000, 40_000_000, 5_000_000_000)],
);

/** In 1/10,000 units. Near 4.35 and 1234.56, a price that passes through a binary fraction can lose a cent. */
const prices = weighted<PriceGrid>(
  [10, fc.constant({ midPrice: 1_000_000, tick: 100 })],
  [3, fc.record({ midPrice: fc.constantFrom(43_500, 12_345_600), tick: fc.constant(100) })],
  [4, fc.record({ midPrice: anyMagnitude(13).map((price) => price + 100), tick: fc.constantFrom(1, 1, 25) })],
  [1, fc.record({ midPrice: fc.constantFrom(0x8000_0000, 0x1_0000_0000), tick: fc.constant(1) })],
  // The lowest price above zero, then zero, and then prices below it, as spreads and some futures have.
  [1, fc.record({ midPrice: fc.constantFrom(2, 1, 0), tick: fc.constant(1) })],
);

export const PLAIN_VALUES: Values = {
  nameOf: orderId,
  symbols: [DEFAULT_SYMBOL, `${DEFAULT_SYMBOL}.B`],
  midPrice: 1_000_000,
  tick: 100,
  unlimitedLots: 100_000,
};

export const values: fc.Arbitrary<Values> = fc
  .record({ nameOf: sometimes(2, ...NAME_STYLES), symbols: sometimes(3, ...SYMBOL_SETS), prices, lots: positionLimit })
  .map(({ nameOf = orderId, symbols = PLAIN_VALUES.symbols, prices, lots }) => ({
    nameOf,
    symbols,
    ...prices,
    unlimitedLots: Math.max(lots, 10),
  }));
