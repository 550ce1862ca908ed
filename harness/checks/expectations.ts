import type { OrderState } from '../../src/protocol/basics.js';
import type { Facts } from '../facts/facts.js';
import { formatDuration } from '../formats/duration.js';
import { venueStateOf } from '../invariants/state-mismatch.js';
import { absenceOf } from '../metrics/missing-metric.js';
import { METRIC_NAMES, type MetricName, type Metrics } from '../scenario/metric-names.js';
import type { Expectation } from '../scenario/scenario.js';
import type { Judge } from './judge.js';

type Judged = Pick<Facts, 'gateway' | 'ledger'> & { readonly judge: Judge };

type Bound = NonNullable<Expectation[MetricName]>;

/** Holds the run to an `expect`. Each part that fails is a violation of its own. */
export function checkExpectation(
  stage: Judged,
  recorder: { read(symbol?: string): Partial<Metrics> },
  expectation: Expectation,
): void {
  const { judge } = stage;
  for (const [id, expected] of Object.entries(expectation.states ?? {})) {
    const state = stateOf(stage, id);
    if (state === null) judge.skip('expect.states', 'the gateway does not show its order states');
    else if (state !== expected)
      judge.fail('expect', `expected ${id} ${expected}, and it ${state ? `is ${state}` : 'was never sent'}`, id);
  }
  const metrics = recorder.read(expectation.symbol);
  for (const name of METRIC_NAMES) {
    const bound = expectation[name];
    const value = metrics[name];
    if (bound === undefined) continue;
    if (value === undefined) {
      const { kind, reason } = absenceOf(name, (other) => metrics[other] !== undefined);
      if (kind === 'notShown') judge.skip(`expect.${name}`, reason);
      else judge.fail('expect', `expected ${name} ${describe(name, bound)}, but ${reason}`);
    } else if (!holds(bound, value))
      judge.fail('expect', `expected ${name} ${describe(name, bound)}, got ${describe(name, value)}`);
  }
}

/** `null` if it cannot be told. */
function stateOf({ gateway, ledger }: Judged, id: string): OrderState | undefined | null {
  const order = ledger.withKey(id);
  const shown = gateway?.orderState?.(id);
  if (shown !== undefined || order === undefined) return shown;
  // A gateway may forget an order that it was told is closed.
  if (order.activeIndex < 0) return venueStateOf(order);
  return gateway !== null && gateway.orderState === undefined ? null : undefined;
}

function holds(bound: Bound, value: number): boolean {
  return typeof bound === 'number' ? value === bound : value >= (bound.min ?? value) && value <= (bound.max ?? value);
}

function describe(name: MetricName, bound: Bound): string {
  if (typeof bound === 'number') return name.endsWith('Ns') ? formatDuration(bound) : String(bound);
  const least = bound.min === undefined ? [] : [`at least ${describe(name, bound.min)}`];
  return [...least, ...(bound.max === undefined ? [] : [`at most ${describe(name, bound.max)}`])].join(' and ');
}
