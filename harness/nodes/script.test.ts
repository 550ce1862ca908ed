import { expect, it } from 'vitest';
import { BUY_A, play } from '../simulate/testing/play.js';

it('repeats a step, numbering its orders', async () => {
  const run = await play(`steps: [{ at: 1ms, times: 3, every: 2ms, ${BUY_A} }]`);
  expect(run.entries('request', 'new').map(({ order, atNs }) => [order, atNs])).toEqual([
    ['A', 1e6],
    ['A#2', 3e6],
    ['A#3', 5e6],
  ]);
});

it('fires a triggered step once, after the nth message since it was armed', async () => {
  const trigger = '{ at: 500us, on: { request: new, nth: 2, after: 300us }, cancel: A }';
  const run = await play(`steps: [{ at: 0, times: 6, every: 1ms, ${BUY_A} }, ${trigger}]`);
  expect(run.timesOf('intent', 'cancel')).toEqual([2.3e6]);
});

it('draws a step at its rate until the run winds down, or for its number of times', async () => {
  const countOf = async (more) =>
    (await play(`{ duration: 10s, steps: [{ rate: 100, ${more} ${BUY_A} }] }`)).metrics.orders;
  expect(Math.abs((await countOf('')) - 1000)).toBeLessThan(100);
  expect(await countOf('times: 7,')).toBe(7);
});

it.each([
  ['count: 3', 3, 3],
  ['chance: 0.25', 200, 300],
])('tampers with as many messages as %s says', async (howMany, least, most) => {
  const steps = `[{ at: 0, reject: { request: new, ${howMany} } }]`;
  const { metrics } = await play(`{ strategy: { kind: flood, rate: 500, qty: 1, orders: 1000 }, steps: ${steps} }`);
  expect(metrics.venueRejects).toBeGreaterThanOrEqual(least);
  expect(metrics.venueRejects).toBeLessThanOrEqual(most);
});

it('lists the steps that found nothing to act on', async () => {
  const run = await play(
    `steps: [{ at: 0, ${BUY_A} }, { at: 1ms, bust: { id: A } }, { at: 1ms, delay: { report: fill, by: 1s } }]`,
  );
  expect([run.ok, run.idleSteps]).toEqual([true, [1, 2]]);
});

it.each([
  ['at: 1ms, expect: { position: 1 }', 'expected position 1, got 0'],
  ['at: 1ms, expect: { states: { A: filled } }', 'expected A filled, and it is live'],
  ['at: 1ms, expect: { ackMaxNs: { max: 1us } }', 'at most 1us, got 120us'],
  ['at: 1ms, cancel: A, result: state', 'got "sent"'],
  ['on: { report: fill }, expect: { position: 0 }', 'nothing set it off'],
  ['on: { report: fill }, cancel: A, result: sent', 'nothing set it off'],
])('fails on { %s }', async (step, message) => {
  const { violations } = await play(`steps: [{ at: 0, ${BUY_A} }, { ${step} }]`);
  expect(violations).toMatchObject([{ invariant: 'expect', message: expect.stringContaining(message) }]);
});

it.each([
  ['on arrival pays the taker', '0s', 1],
  ['of a resting order pays the maker', '1ms', 0.5],
])("a fill %s's fee", async (_name, at, fees) => {
  const { metrics } = await play(`
    instruments: { XYZ: { fees: { maker: 0.005, taker: 0.01 } } }
    steps:
      - { at: 0s, new: { id: A, side: buy, qty: 1, price: 100 } }
      - { at: ${at}, fill: { id: A, qty: 1, onArrival: true } }`);
  expect(metrics.fees).toBe(fees);
});
