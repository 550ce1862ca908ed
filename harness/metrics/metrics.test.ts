import { expect, test } from 'vitest';
import { guardGateway } from '../adapters/guard.js';
import { createBundledGateway } from '../nodes/subject.js';
import { NO_SAMPLES } from '../scenario/metric-names.js';
import { play } from '../simulate/testing/play.js';

const BUY = '{ at: 0, new: { id: A, side: buy, qty: 1, price: 10 } }';

test.each(Object.keys(NO_SAMPLES))('%s of no samples has no value, and fails an expect', async (name) => {
  const step = `{ at: 0, expect: { ${name}: { max: ${name.endsWith('Ns') ? '1ms' : 1} } } }`;
  const { violations } = await play(`{ gateway: { detector: on }, steps: [${step}] }`);
  expect(violations).toMatchObject([
    { invariant: 'expect', message: expect.stringContaining('there were no samples') },
  ]);
});

test('a latency of 0 is a value, and a latency of nothing is left out', async () => {
  const { metrics } = await play(`{ network: { toVenue: 0, fromVenue: 0 }, steps: [${BUY}] }`);
  expect(metrics).toMatchObject({ ackP50Ns: 0, ackP99Ns: 0, ackMaxNs: 0, ackLastNs: 0 });
  expect(Object.keys(metrics).filter((name) => /^cancel.*Ns$/.test(name))).toEqual([]);
});

test('a metric whose view is not shown has no value, and is not checked', async () => {
  const views = { exposure: undefined, orderState: undefined, openBreaks: undefined, latencyVerdict: undefined };
  const gateway = guardGateway((setup) => Object.assign(createBundledGateway(setup), views));
  const names = ['worstLong', 'worstShort', 'openOrders', 'breaks', 'falseAlarmRate', 'missedEpisodes'];
  const zeros = names.map((name) => `${name}: 0`).join(', ');
  const run = await play(`{ steps: [${BUY}], expect: { ${zeros} } }`, { gateway });
  expect([run.violations, names.filter((name) => name in run.metrics)]).toEqual([[], []]);
  expect(run.notChecked.map(({ check }) => check)).toEqual(
    expect.arrayContaining(names.map((name) => `expect.${name}`)),
  );
});

test.each(['position', 'openOrders', 'breaks', 'backoffLastNs'])('a gateway that is down has no %s', async (name) => {
  const steps = `{ at: 1ms, crash: { for: 1s } }, { at: 2ms, expect: { ${name}: 0 } }`;
  const { violations } = await play(`{ gateway: { detector: on }, steps: [${steps}] }`);
  expect(violations).toMatchObject([{ message: expect.stringContaining('but the gateway was down') }]);
});
