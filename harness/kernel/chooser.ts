import { randomExponential, randomLogNormal, randomUniform } from 'd3-random';
import seedrandom from 'seedrandom';
import type { Distribution } from './distribution.js';

/**
 * Makes every choice that a scenario leaves open. Each place that chooses has a name, its `site`, and asks once for a
 * function that it then calls for each choice. The choices at one site never depend on those at another.
 */
export interface Chooser {
  /** Times in whole nanoseconds. */
  delays(site: string, distribution: Distribution): () => number;
  /** Whether something with that probability happens. */
  chances(site: string, probability: number): () => boolean;
  /** Whole numbers from 0 up to, and not including, the count. */
  picks(site: string): (count: number) => number;
}

/** Chooses at random, and the same way for the same seed. */
export function seededChooser(seed: number): Chooser {
  const streamAt = (site: string): (() => number) => seedrandom.alea(`${site}/${seed}`);
  return {
    delays(site, distribution) {
      if (typeof distribution === 'number') return () => distribution;
      if ('sequence' in distribution) {
        let index = 0;
        return () => distribution.sequence[index++ % distribution.sequence.length] as number;
      }
      const draw = unrounded(distribution, streamAt(site));
      return () => Math.round(draw());
    },
    chances(site, probability) {
      const stream = streamAt(site);
      return () => stream() < probability;
    },
    picks(site) {
      const stream = streamAt(site);
      return (count) => Math.floor(stream() * count);
    },
  };
}

function unrounded(
  distribution: Exclude<Distribution, number | { sequence: unknown }>,
  stream: () => number,
): () => number {
  if ('samples' in distribution)
    return () => distribution.samples[Math.floor(stream() * distribution.samples.length)] as number;
  if ('uniform' in distribution)
    return randomUniform.source(stream)(distribution.uniform.min, distribution.uniform.max);
  if ('exponential' in distribution) return randomExponential.source(stream)(1 / distribution.exponential);
  return randomLogNormal.source(stream)(Math.log(distribution.lognormal.median), distribution.lognormal.sigma);
}
