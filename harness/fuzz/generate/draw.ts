import fc from 'fast-check';
import type { Side } from '../../../src/protocol/basics.js';

const GAPS = [
  'none',
  'none',
  'instant',
  'oneWay',
  'roundTrip',
  'roundTrip',
  'roundTrip',
  'calm',
  'calm',
  'token',
  'second',
  'quiet',
] as const;
const LENGTHS = ['roundTrip', 'short', 'short', 'second', 'second', 'nearTtl', 'pastTtl', 'pastTimeout'] as const;
const SIZES = ['one', 'part', 'part', 'half', 'all', 'all', 'room', 'overRoom', 'any'] as const;

/** The random choices behind one move. Times and sizes are named, and take their values from the run's settings. */
export interface Draw {
  readonly move: number;
  /** The time since the move before. */
  readonly gap: (typeof GAPS)[number];
  /** The move does not wait for the gateway to recover from a fault, or for room under the limit or in the budget. */
  readonly skipsWaiting: boolean;
  /** How long a fault lasts. */
  readonly length: (typeof LENGTHS)[number];
  /** Where in a narrow window something lands, from just inside its start to just inside its end. */
  readonly within: number;
  /** Which open order, counting back from the latest. */
  readonly recency: number;
  readonly side: Side;
  readonly size: (typeof SIZES)[number];
  readonly variant: number;
  readonly subVariant: number;
  readonly detail: number;
}

/** Every number up to 12 divides it, so `pick` chooses evenly from a short list. */
export const VARIANTS = 27_720;

export const draw: fc.Arbitrary<Draw> = fc.record({
  move: fc.nat(999_999),
  gap: fc.constantFrom(...GAPS),
  skipsWaiting: fc.constantFrom(false, false, false, false, true),
  length: fc.constantFrom(...LENGTHS),
  within: fc.constantFrom(0, 0.1, 0.5, 0.9, 1),
  recency: fc.constantFrom(0, 0, 0, 1, 1, 2, 5),
  side: fc.constantFrom('buy', 'buy', 'sell'),
  size: fc.constantFrom(...SIZES),
  variant: fc.nat(VARIANTS - 1),
  subVariant: fc.nat(VARIANTS - 1),
  detail: fc.nat(VARIANTS - 1),
});

export function pick<const Option>(variant: number, options: readonly Option[]): Option {
  return options[variant % options.length] as Option;
}

/** An option that `pick` is to choose that many times as often. */
export function repeated<Option>(weight: number, option: Option): Option[] {
  return new Array<Option>(weight).fill(option);
}

export function byWeight<Option>(options: readonly (readonly [weight: number, option: Option])[]): Option[] {
  return options.flatMap(([weight, option]) => repeated(weight, option));
}
