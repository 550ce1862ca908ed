import { roughDuration } from '../formats/duration.js';
import { weightsOf } from '../profiles/profile.js';
import { createMeter } from '../venue/meters.js';
import { type Invariant, requestName } from './invariant.js';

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
    const refusals = failedLogins === false ? null : createMeter({ window: 'sliding', ...failedLogins });
    return {
      read: ({ kind }) => {
        // Only the refusals that reached it count.
        if (kind !== 'loginRejected' || refusals === null || failedLogins === false) return;
        if (refusals.fitsAtNs(1, clock.nowNs) <= clock.nowNs) refusals.count(1, clock.nowNs);
        else
          fail(
            `another login has failed; the venue allows ${failedLogins.limit} failures in ${roughDuration(failedLogins.per)}`,
          );
      },
      sent: ({ kind }, order) => {
        for (const { throttle, weights, meter } of limits) {
          if (weights[kind] === 0) continue;
          if (meter.fitsAtNs(weights[kind], clock.nowNs) <= clock.nowNs) meter.count(weights[kind], clock.nowNs);
          else {
            const weight = weights[kind] === 1 ? '' : `, which counts for ${weights[kind]},`;
            const limit = `the venue's limit of ${throttle.limit} in ${roughDuration(throttle.per)}`;
            fail(`the gateway sent ${requestName(kind, order)}${weight} over ${limit}`, order);
          }
        }
      },
    };
  },
};
