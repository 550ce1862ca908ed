import { SECOND_NS } from '../../src/protocol/basics.js';
import type { Facts } from '../facts/facts.js';
import { usualMaxNs } from '../kernel/distribution.js';
import type { Latencies } from '../scenario/resolve.js';

/** For a gateway's own backoffs, which no venue publishes. */
const BACKOFF_ALLOWANCE_NS = 90 * SECOND_NS;
/** Requests to allow for: each open order may need a few, and recovery some more. */
const REQUESTS_PER_ORDER = 6;
const RECOVERY_REQUESTS = 30;

/** The longest that the venue's time-outs, limits and bans can keep a right gateway from settling. */
export function livenessBoundNs(
  { venue: { profile }, rules, settings, declares }: Facts,
  latencies: Latencies,
  openOrderCount: number,
): number {
  const { queries, failedLogins, dropCopy, cancelOnDisconnect } = profile;
  const roundTripNs = Object.values(latencies).reduce((sum: number, latency) => sum + usualMaxNs(latency), 0);
  const waitsNs = [
    2 * profile.timeout,
    20 * roundTripNs,
    queries ? 3 * (queries.requestTtl + queries.lag) : 0,
    dropCopy ? 2 * dropCopy.lag : 0,
    failedLogins ? 2 * (failedLogins.closeFor + failedLogins.per) : 0,
    typeof cancelOnDisconnect === 'object' ? cancelOnDisconnect.after : 0,
    32 * (settings.answerTimeoutNs ?? 0) + 2 * (settings.pollIntervalNs ?? 0),
    ...profile.throttle.map(({ per, ban }) => 2 * (per + (ban?.for ?? 0))),
  ];
  const spacingNs = Math.max(
    SECOND_NS / Math.min(settings.rate, declares.budget?.rate ?? settings.rate),
    typeof settings.window === 'object' ? settings.window.perNs / settings.window.limit : 0,
    ...rules.limits.map(
      ({ limit, perNs, weights }) => ((perNs + roundTripNs) * Math.max(...Object.values(weights))) / limit,
    ),
  );
  const requestsNs = spacingNs * (REQUESTS_PER_ORDER * openOrderCount + RECOVERY_REQUESTS);
  return Math.ceil(waitsNs.reduce((sum, waitNs) => sum + waitNs, BACKOFF_ALLOWANCE_NS + requestsNs));
}
