import { roughDuration } from '../scenario/units.js';
import { createMeter } from '../venue/meters.js';
import { weightsOf } from '../venue/profiles/profile.js';
import type { Invariant } from './invariant.js';

/** The gateway's sends and logins keep to the venue's published limits. It is judged on send times, since jitter is not its doing. */
export const publishedLimit: Invariant = {
  name: 'published-limit',
  watch({ clock, venue, settings }, fail) {
    const { failedLogins } = venue.profile;
    if (venue.profile.throttle.length === 0 && failedLogins === false) return {};
    if (settings.window === 'off') return 'the scenario turns the window counter off';
    const limits = venue.profile.throttle.map((throttle) => ({
      throttle,
      weights: weightsOf(throttle),
      meter: createMeter(throttle),
    }));
    return {
      read: ({ kind }) => {
        if (kind === 'loginRejected' && !venue.acceptsConnections) fail('its failed logins have closed the port');
      },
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
