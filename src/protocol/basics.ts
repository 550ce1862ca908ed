export const SIDES = ['buy', 'sell'] as const;

export type Side = (typeof SIDES)[number];

export const TIMES_IN_FORCE = ['day', 'gtc', 'ioc'] as const;

export type TimeInForce = (typeof TIMES_IN_FORCE)[number];

/** The strategy's name for an order. It stays the same through replaces. */
export type OrderKey = string | number;

/** An id on the wire, such as a ClOrdID or an OUCH token. A replace gives the order a new one. */
export type WireId = string | number;

export const ORDER_STATES = [
  'pendingNew',
  'live',
  'partial',
  'pendingCancel',
  'pendingReplace',
  'filled',
  'cancelled',
  'rejected',
] as const;

/** An order as the gateway sees it. */
export type OrderState = (typeof ORDER_STATES)[number];

export function isClosed(state: OrderState): boolean {
  return state === 'filled' || state === 'cancelled' || state === 'rejected';
}

/** Prices are whole numbers of 1/10,000 units, unless the symbol's instrument has another scale. */
export const PRICE_SCALE = 10_000;

export const MICROSECOND_NS = 1_000;
export const MILLISECOND_NS = 1_000_000;
export const SECOND_NS = 1_000_000_000;
export const MINUTE_NS = 60 * SECOND_NS;

/** A position limit that never binds. Unlike `Infinity`, it survives JSON. */
export const NO_LIMIT = Number.MAX_SAFE_INTEGER;
