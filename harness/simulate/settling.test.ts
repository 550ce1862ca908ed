import { expect, it } from 'vitest';
import { createBundledGateway } from '../nodes/subject.js';
import { BUY_A, play } from './testing/play.js';

const deafToAcks = {
  spec: 'deaf',
  create(setup) {
    const gateway = createBundledGateway(setup);
    gateway.receive = () => {};
    return gateway;
  },
};

it('ends a run that never comes to rest with a violation, within minutes of simulated time', async () => {
  const { violations } = await play(`steps: [{ at: 0, ${BUY_A} }]`, { gateway: deafToAcks });
  const stuck = violations.find(({ invariant }) => invariant === 'stuck-pending');
  expect(stuck.atNs).toBeGreaterThan(30e9);
  expect(stuck.atNs).toBeLessThan(300e9);
});

it.each([
  'delay: { report: ack, by: 1h }',
  'reject: { request: cancel, retryAfter: 1h }',
  'stall: { for: 1h }',
  'crash: { for: 1h }',
])('waits out { %s } before it judges', async (fault) => {
  const steps = `[{ at: 0, ${BUY_A} }, { at: 50us, ${fault} }, { at: 1ms, cancel: A }]`;
  const run = await play(`{ venue: { profile: rest }, steps: ${steps} }`);
  expect([run.violations, run.idleSteps]).toEqual([[], []]);
});

it('reports a run that passes maxEvents, and stops it', async () => {
  const run = await play('{ maxEvents: 500, strategy: { kind: flood, rate: 100, qty: 1, orders: 100000 } }');
  expect([run.violations[0].invariant, run.metrics.events]).toEqual(['runaway', 500]);
});
