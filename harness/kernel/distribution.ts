/** A time in nanoseconds: fixed, or drawn afresh each time. */
export type Distribution =
  | number
  | { readonly uniform: { readonly min: number; readonly max: number } }
  | { readonly exponential: number }
  /** These in turn, and then again from the first. Nothing about it is random. */
  | { readonly sequence: readonly number[] }
  /** One of these measurements, at random. */
  | { readonly samples: readonly number[] }
  | { readonly lognormal: { readonly median: number; readonly sigma: number } };

export function isRandom(distribution: Distribution): boolean {
  return typeof distribution !== 'number' && !('sequence' in distribution);
}

/** A time that some 19 draws in 20 stay under. */
export function usualMaxNs(distribution: Distribution): number {
  if (typeof distribution === 'number') return distribution;
  if ('uniform' in distribution) return distribution.uniform.max;
  if ('sequence' in distribution) return usualMaxOf(distribution.sequence);
  if ('samples' in distribution) return usualMaxOf(distribution.samples);
  if ('exponential' in distribution) return 3 * distribution.exponential;
  return Math.round(distribution.lognormal.median * Math.exp(1.65 * distribution.lognormal.sigma));
}

const usualMaxes = new WeakMap<readonly number[], number>();

/** Remembered, since a list can be long and every run asks. */
function usualMaxOf(timesNs: readonly number[]): number {
  const maxNs = usualMaxes.get(timesNs) ?? Float64Array.from(timesNs).sort()[Math.floor(0.95 * timesNs.length)] ?? 0;
  usualMaxes.set(timesNs, maxNs);
  return maxNs;
}
