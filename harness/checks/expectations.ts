import type { OrderState } from '../../src/protocol/basics.js';
import { formatUnits } from '../../src/protocol/decimal.js';
import { amountOf } from '../facts/amounts.js';
import type { Facts } from '../facts/facts.js';
import { isPending } from '../facts/messages.js';
import { venueStateOf } from '../facts/outstanding.js';
import { formatDuration } from '../formats/duration.js';
import { absenceOf } from '../metrics/missing-metric.js';
import { METRIC_NAMES, type MetricName, type Metrics } from '../scenario/metric-names.js';
import type { Expectation } from '../scenario/scenario.js';
import type { VenueOrder } from '../venue/venue-order.js';

/** Each part of an `expect` that fails is a violation of its own. */
interface Outcomes {
  fail(check: 'expect', message: string, order?: string): void;
  skip(check: string, reason: string): void;
}

type Bound = NonNullable<Expectation[MetricName]>;

/** Checks an order's state as the gateway shows it. */
export function expectShownState(
  { gateway, ledger }: Facts,
  id: string,
  expected: OrderState,
  outcomes: Outcomes,
): void {
  const order = ledger.withKey(id);
  // A gateway may forget an order that it was told is closed.
  const state = gateway?.orderState?.(id) ?? (order?.isActive === false ? venueStateOf(order) : undefined);
  if (order?.isActive && gateway !== null && gateway.orderState === undefined)
    outcomes.skip('expect.states', 'the gateway does not show its order states');
  else if (state !== expected)
    outcomes.fail('expect', `expected ${id} ${expected}, and it ${state ? `is ${state}` : 'was never sent'}`, id);
}

/** Checks an order's state as the venue sees it. */
export function expectVenueState(
  order: VenueOrder | undefined,
  id: string,
  expected: OrderState,
  outcomes: Outcomes,
): void {
  const state = order?.status === 'open' ? (order.cumQty > 0 ? 'partial' : 'live') : order?.status;
  if (isPending(expected)) outcomes.skip('expect.states', 'a venue cannot see a pending state');
  else if (state !== expected)
    outcomes.fail('expect', `expected ${id} ${expected}, and it ${state ? `is ${state}` : 'never came'}`, id);
}

/** A metric is the number nearest to its exact value, as a bound is to its text, so they are compared as they are. */
export function expectMetrics(metrics: Partial<Metrics>, expectation: Expectation, outcomes: Outcomes): void {
  for (const name of METRIC_NAMES) {
    const bound = expectation[name];
    const value = metrics[name];
    if (bound === undefined) continue;
    if (value === undefined) {
      const { kind, reason } = absenceOf(name, (other) => metrics[other] !== undefined);
      if (kind === 'notShown') outcomes.skip(`expect.${name}`, reason);
      else outcomes.fail('expect', `expected ${name} ${describe(name, bound)}, but ${reason}`);
    } else if (!holds(bound, value))
      outcomes.fail('expect', `expected ${name} ${describe(name, bound)}, got ${describe(name, value)}`);
  }
}

function holds(bound: Bound, value: number): boolean {
  return typeof bound === 'number' ? value === bound : value >= (bound.min ?? value) && value <= (bound.max ?? value);
}

function describe(name: MetricName, bound: Bound): string {
  if (typeof bound === 'number') return name.endsWith('Ns') ? formatDuration(bound) : decimalText(bound);
  const least = bound.min === undefined ? [] : [`at least ${describe(name, bound.min)}`];
  return [...least, ...(bound.max === undefined ? [] : [`at most ${describe(name, bound.max)}`])].join(' and ');
}

/** With no exponent, however small it is. */
function decimalText(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  const { units, decimals } = amountOf(value);
  return formatUnits(units, decimals);
}
