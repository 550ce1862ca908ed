import { roughDuration } from '../scenario/units.js';
import { createMeter } from '../venue/meters.js';
import { weightsOf } from '../venue/profiles/profile.js';
import type { Invariant } from './invariant.js';

/** The gateway's sends keep to the venue's published limits. It is judged on send times, since jitter is not its doing. */
export const publishedLimit: Invariant = {
  name: 'published-limit',
  watch({ clock, venue, settings }, fail) {
    if (venue.profile.throttle.length === 0) return {};
    if (settings.window === 'off') return 'the scenario turns the window counter off';
    const limits = venue.profile.throttle.map((throttle) => ({
      throttle,
      weights: weightsOf(throttle),
      meter: createMeter(throttle),
    }));
    return {
      sent: ({ kind }, order) => {
        for (const { throttle, weights, meter } of limits) {
          if (weights[kind] === 0) continue;
          if (meter.fitsAtNs(weights[kind], clock.nowNs) <= clock.nowNs) meter.count(weights[kind], clock.nowNs);
          else fail(`sent over the venue's limit of ${throttle.limit} in ${roughDuration(throttle.per)}`, order);
        }
      },
    };
  },
};
