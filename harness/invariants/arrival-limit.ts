import { roughDuration } from '../formats/duration.js';
import { weightsOf } from '../profiles/profile.js';
import { createMeter } from '../venue/meters.js';
import type { Invariant } from './invariant.js';
import { publishedLimit } from './published-limit.js';

/**
 * `published-limit`, for a venue that sees only arrivals. Each request is given the earliest send time that the jitter
 * allows and the limits admit, and it fails only if that is after it arrived.
 */
export function arrivalLimit(jitterNs: number): Invariant {
  return {
    name: publishedLimit.name,
    watch({ clock, venue }, fail) {
      const limits = venue.profile.throttle.map((throttle) => ({
        throttle,
        weights: weightsOf(throttle),
        meter: createMeter(throttle),
      }));
      let sentAtNs = 0;
      return {
        sent: ({ kind }) => {
          const covering = limits.filter(({ weights }) => weights[kind] > 0);
          sentAtNs = Math.max(sentAtNs, clock.nowNs - jitterNs);
          for (const { throttle, weights, meter } of covering) {
            const fitsAtNs = meter.fitsAtNs(weights[kind], sentAtNs);
            if (fitsAtNs > clock.nowNs) {
              fail(`sent over the venue's limit of ${throttle.limit} in ${roughDuration(throttle.per)}`);
              return;
            }
            sentAtNs = fitsAtNs;
          }
          for (const { weights, meter } of covering) meter.count(weights[kind], sentAtNs);
        },
      };
    },
  };
}
