import type { Refusal } from '../../src/protocol/intents.js';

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
] as const;

export type MetricName = (typeof METRIC_NAMES)[number];

/** `worstLong` and `worstShort` are left out for a gateway that does not show its exposure. */
export type Metrics = Record<Exclude<MetricName, 'worstLong' | 'worstShort'>, number> & {
  worstLong?: number;
  worstShort?: number;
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
