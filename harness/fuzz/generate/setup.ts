import fc from 'fast-check';
import { MICROSECOND_NS, MILLISECOND_NS, SECOND_NS } from '../../../src/protocol/basics.js';
import type { Distribution } from '../../kernel/random.js';
import { defined, profileOf } from '../../scenario/resolve.js';
import type { GatewaySpec, Scenario, VenueSpec } from '../../scenario/scenario.js';
import type { ProfileName } from '../../venue/profiles/built-in.js';
import type { Target } from './target.js';

export type Setup = Required<Pick<Scenario, 'network' | 'venue' | 'gateway' | 'seed'>>;

const BASE_PROFILES: readonly ProfileName[] = ['generic', 'fix', 'rest'];

/** One of these, or as often as `odds` to one, nothing. */
export function sometimes<const Value>(odds: number, ...values: Value[]): fc.Arbitrary<Value | undefined> {
  return fc.constantFrom<Value | undefined>(...values, ...new Array(odds * values.length).fill(undefined));
}

function latency(...usualNs: number[]): fc.Arbitrary<Distribution> {
  const drawn = usualNs.flatMap((ns): Distribution[] => [
    { exponential: ns },
    { lognormal: { median: ns, sigma: 0.5 } },
  ]);
  return fc.constantFrom<Distribution>(...drawn, ...new Array(6).fill(usualNs).flat());
}

const network = fc.record({
  toVenue: latency(100 * MICROSECOND_NS, MILLISECOND_NS, 15 * MILLISECOND_NS),
  fromVenue: latency(20 * MICROSECOND_NS, MILLISECOND_NS, 15 * MILLISECOND_NS),
  events: sometimes(2, 10 * MICROSECOND_NS, 40 * MILLISECOND_NS),
  dropCopy: sometimes(2, 10 * MICROSECOND_NS, 40 * MILLISECOND_NS),
});

const throttle = fc.record({
  limit: fc.constantFrom(2, 3, 5, 20),
  per: fc.constantFrom(10 * MILLISECOND_NS, 200 * MILLISECOND_NS, SECOND_NS),
  window: fc.constantFrom('sliding', 'fixed', 'clock', 'bucket'),
  action: fc.constantFrom('reject', 'queue', 'disconnect', 'retryAfter'),
});

/** A second limit, over a longer time, in which some requests count for more than others. */
const weighted = fc.record({
  limit: fc.constantFrom(12, 30),
  per: fc.constant(2 * SECOND_NS),
  window: fc.constantFrom('sliding', 'clock'),
  action: fc.constantFrom('reject', 'retryAfter'),
  weights: fc.constantFrom(
    { new: 2, replace: 3 },
    { queryStatus: 2, queryOpenOrders: 4, queryFills: 3, massCancel: 4 },
  ),
});

/** What any gateway must live with on a base profile. */
const conditions = fc.record({
  cancelOnDisconnect: sometimes<VenueSpec['cancelOnDisconnect']>(1, true, false, { after: 500 * MILLISECOND_NS }),
  resendMax: sometimes(1, 2, 3),
  failedLogins: sometimes(2, { limit: 2, per: 10 * SECOND_NS, closeFor: 30 * SECOND_NS }),
});

/** What only a gateway that reads the venue's rules can be held to. */
const dialect = fc.record({
  replaceQty: sometimes(1, 'remaining'),
  replaceAs: sometimes(2, 'ackFirst', 'cancelFirst'),
  cancelBy: sometimes(4, 'venueId'),
  massCancel: sometimes(2, false),
  bustReopens: sometimes(2, false),
  dropCopy: sometimes(3, false),
  queries: sometimes(2, { lag: 50 * MILLISECOND_NS, requestTtl: 500 * MILLISECOND_NS }, { lag: 2 * SECOND_NS }),
  throttle: fc.oneof(
    { weight: 4, arbitrary: fc.constant(undefined) },
    { weight: 3, arbitrary: throttle },
    { weight: 1, arbitrary: fc.tuple(throttle, weighted) },
  ),
});

const limit = fc.constantFrom(2, 3, 10, 10, 100, 100, 100, 250_000);

const gateway = fc.record({
  maxLong: limit,
  maxShort: limit,
  budget: sometimes<GatewaySpec>(
    2,
    { rate: 2.5, burst: 2 },
    { rate: 10, burst: 3, cancelReserve: 2 },
    { rate: 15, burst: 5, cancelReserve: 0 },
  ),
});

/** The network, venue and gateway settings of one run. */
export function setups({ profiles, fixed, declares }: Target): fc.Arbitrary<Setup> {
  // A base profile has many variants and a preset one, so it is drawn twice as often.
  const profile = fc.constantFrom(...profiles, ...profiles.filter((name) => BASE_PROFILES.includes(name)));
  const readsRules = declares.supports?.includes('anyVenue') ?? false;
  const isBudgetFixed = (fixed.gateway?.rate ?? fixed.gateway?.burst ?? fixed.gateway?.cancelReserve) !== undefined;
  return fc.record({ profile, network, conditions, dialect, gateway, seed: fc.nat() }).map((drawn) => {
    const { budget, maxLong, maxShort } = drawn.gateway;
    const varied = BASE_PROFILES.includes(drawn.profile)
      ? { ...drawn.conditions, ...(readsRules ? drawn.dialect : {}) }
      : {};
    const limits = {
      maxLong: declares.maxLong === undefined ? undefined : maxLong,
      maxShort: declares.maxShort === undefined ? undefined : maxShort,
    };
    return {
      seed: drawn.seed,
      network: Object.assign(defined(drawn.network), fixed.network),
      venue: coherent(Object.assign(defined(varied), fixed.venue, { profile: drawn.profile })),
      gateway: Object.assign(defined(limits), isBudgetFixed ? {} : budget, fixed.gateway),
    };
  });
}

function coherent(venue: VenueSpec): VenueSpec {
  if (venue.resendMax === undefined || profileOf(venue).session === 'fix') return venue;
  const { resendMax: _, ...rest } = venue;
  return rest;
}
