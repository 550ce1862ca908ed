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

export type DetectorMetrics = Record<(typeof DETECTOR_METRIC_NAMES)[number], number>;

/** The metrics of a run. Scenarios and sweeps use the same names; those that end in `Ns` are durations. */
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
] as const;

export type MetricName = (typeof METRIC_NAMES)[number];

/** What a gateway need not show. */
type OptionalMetric = 'worstLong' | 'worstShort' | keyof DetectorMetrics;

export type Metrics = Record<Exclude<MetricName, OptionalMetric>, number> & Partial<Record<OptionalMetric, number>>;

export const REFUSAL_METRICS = {
  throttle: 'refusedThrottle',
  exposure: 'refusedExposure',
  state: 'refusedState',
  invalid: 'refusedInvalid',
  offline: 'refusedOffline',
  backoff: 'refusedBackoff',
  killed: 'refusedKilled',
} as const satisfies Record<Refusal, MetricName>;
