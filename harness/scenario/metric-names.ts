import type { Refusal } from '../../src/protocol/intents.js';

/** These are left out for a gateway that shows no verdict on its latency. */
export const DETECTOR_METRIC_NAMES = [
  'healthyAcks',
  'falseAlarms',
  'falseAlarmRate',
  'throttleEpisodes',
  'missedEpisodes',
  'detectionDelayNs',
  'backoffMeanNs',
  'backoffLastNs',
] as const;

export type DetectorMetrics = Record<(typeof DETECTOR_METRIC_NAMES)[number], number | undefined>;

/**
 * The metrics of a run. Scenarios and sweeps use the same names; those that end in `Ns` are durations. Saved shards
 * hold them by position, so add a new one at the end.
 */
export const METRIC_NAMES = [
  'position',
  'worstLong',
  'worstShort',
  'openOrders',
  'venuePosition',
  'maxPosition',
  'minPosition',
  'orders',
  'sent',
  'cancels',
  'races',
  'fills',
  'refusedThrottle',
  'refusedExposure',
  'refusedState',
  'refusedInvalid',
  'refusedOffline',
  'refusedBackoff',
  'refusedKilled',
  'requests',
  'queries',
  'venueRejects',
  'throttleRejects',
  'resendRequests',
  'disconnects',
  'bans',
  'venueQueue',
  'venueQueueMax',
  'breaks',
  'alerts',
  'breakAlerts',
  'latencyAlerts',
  'ackP50Ns',
  'ackP99Ns',
  'ackMaxNs',
  'ackLastNs',
  'cancelP50Ns',
  'cancelP99Ns',
  'cancelMaxNs',
  'blindNs',
  'events',
  ...DETECTOR_METRIC_NAMES,
  'fees',
] as const;

export type MetricName = (typeof METRIC_NAMES)[number];

/** The metrics that are read from the gateway's views. */
export const VIEW_METRIC_NAMES = ['position', 'worstLong', 'worstShort', 'openOrders', 'breaks'] as const;

/** The metrics that a venue can measure with only the wire in sight. */
export const VENUE_METRIC_NAMES = [
  'venuePosition',
  'maxPosition',
  'minPosition',
  'orders',
  'fills',
  'requests',
  'venueRejects',
  'throttleRejects',
  'resendRequests',
  'bans',
  'venueQueueMax',
  'fees',
] as const;

const NO_ACKS = 'no new order was answered';
const NO_CANCELS = 'no cancel of an open order was requested';

/** The metrics that are taken over samples, and what it means when each has none. */
export const NO_SAMPLES = {
  ackP50Ns: NO_ACKS,
  ackP99Ns: NO_ACKS,
  ackMaxNs: NO_ACKS,
  ackLastNs: NO_ACKS,
  cancelP50Ns: NO_CANCELS,
  cancelP99Ns: NO_CANCELS,
  cancelMaxNs: NO_CANCELS,
  falseAlarmRate: 'no acknowledgement was healthy',
  detectionDelayNs: 'there was no throttle episode',
  backoffMeanNs: 'no time had passed',
} as const satisfies Partial<Record<MetricName, string>>;

type OptionalMetric = (typeof VIEW_METRIC_NAMES)[number] | keyof typeof NO_SAMPLES | keyof DetectorMetrics | 'fees';

/**
 * A metric that has no samples, or that needs a view which the gateway does not show, is left out. It is never `null`,
 * which JavaScript compares as 0.
 */
export type Metrics = Record<Exclude<MetricName, OptionalMetric>, number> & Partial<Record<OptionalMetric, number>>;

/** Every metric, with `undefined` for one that has no value. */
export type Measurements = {
  [Name in keyof Metrics]: Metrics[Name] | (Name extends OptionalMetric ? undefined : never);
};

export const REFUSAL_METRICS = {
  throttle: 'refusedThrottle',
  exposure: 'refusedExposure',
  state: 'refusedState',
  invalid: 'refusedInvalid',
  offline: 'refusedOffline',
  backoff: 'refusedBackoff',
  killed: 'refusedKilled',
} as const satisfies Record<Refusal, MetricName>;
