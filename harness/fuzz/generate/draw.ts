import fc from 'fast-check';

/** Every number up to 12 divides it, so `pick` chooses evenly from a short list. */
export const VARIANTS = 27_720;

/** The random choices behind one move. Times and sizes are named, and take their values from the run's settings. */
export const draw = fc.record({
  move: fc.nat(999_999),
  /** The time since the move before. */
  gap: named({ none: 2, instant: 1, oneWay: 1, roundTrip: 3, calm: 2, token: 1, second: 1, quiet: 1 }),
  /** The move does not wait for the gateway to recover from a fault, or for room under the limit or in the budget. */
  skipsWaiting: fc.constantFrom(false, false, false, false, true),
  /** How long a fault lasts. */
  length: named({ roundTrip: 1, short: 2, second: 2, nearTtl: 1, pastTtl: 1, pastTimeout: 1 }),
  /** Where in a narrow window something lands, from just inside its start to just inside its end. */
  within: fc.constantFrom(0, 0.1, 0.5, 0.9, 1),
  /** Which open order, counting back from the latest. */
  recency: fc.constantFrom(0, 0, 0, 1, 1, 2, 5),
  side: named({ buy: 2, sell: 1 }),
  size: named({ one: 1, part: 2, half: 1, all: 2, room: 1, overRoom: 1, any: 1 }),
  variant: fc.nat(VARIANTS - 1),
  subVariant: fc.nat(VARIANTS - 1),
  detail: fc.nat(VARIANTS - 1),
});

export type Draw = Drawn<typeof draw>;

export type Drawn<Arbitrary> = Arbitrary extends fc.Arbitrary<infer Value> ? Readonly<Value> : never;

/** One of these names, each with how often it is drawn. */
function named<Name extends string>(weights: Record<Name, number>): fc.Arbitrary<Name> {
  return fc.constantFrom(...(Object.keys(weights) as Name[]).flatMap((name) => repeated(weights[name], name)));
}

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
