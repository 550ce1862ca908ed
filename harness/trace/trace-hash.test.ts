import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SIDES, TIMES_IN_FORCE } from '../../src/protocol/basics.js';
import { REFUSALS } from '../../src/protocol/intents.js';
import { ALERT_CAUSES } from '../../src/protocol/port.js';
import { REJECT_REASONS } from '../../src/protocol/reports.js';
import { TraceHash } from './trace-hash.js';

const oneOf = (...values) => fc.constantFrom(...values);
const count = fc.oneof(fc.nat(9), fc.maxSafeNat());
const id = fc.oneof(count, fc.string());
const symbol = fc.string();
const side = oneOf(...SIDES);
/** A faulty gateway can send any number. */
const qty = fc.oneof(count, fc.double({ min: 0.001, max: 9, noNaN: true }));
const price = fc.option(qty);
const order = { order: id, symbol, side, qty, price, tif: oneOf(...TIMES_IN_FORCE) };
const filter = { side: fc.option(side, { nil: undefined }), symbol: fc.option(symbol, { nil: undefined }) };
const view = {
  id,
  venueId: id,
  revision: count,
  symbol,
  side,
  price,
  status: oneOf('open', 'filled', 'cancelled', 'rejected'),
  cumQty: count,
  openQty: count,
};
const execution = { ...view, kind: oneOf('fill', 'bust', 'correct'), execId: id, execQty: count, execPrice: count };
const cancelled = { ...view, kind: 'cancelled', cancelledQty: count, reason: oneOf('requested', 'ioc', 'venue') };

/** The fields of every event. A leaf is an arbitrary, or a constant. */
const EVENTS = [
  ...[
    { kind: 'new', ...order },
    { kind: 'cancel', order: id },
    { kind: 'replace', order: id, qty, price: qty },
    { kind: 'cancelAll', ...filter },
    { kind: 'kill' },
  ].map((intent) => ['decided', intent, oneOf('sent', ...REFUSALS)]),
  ...[
    { kind: 'new', id, ...order },
    { kind: 'cancel', id, venueId: fc.option(count) },
    { kind: 'replace', id, newId: id, qty, price: qty },
    { kind: 'massCancel', id, ...filter },
    { kind: 'queryStatus', queryId: count, id },
    { kind: 'queryOpenOrders', queryId: count },
    { kind: 'queryFills', queryId: count, cursor: count },
  ].map((request) => ['sent', request]),
  ...[
    { ...view, kind: 'ack' },
    { ...view, kind: 'replaced', previousId: id },
    execution,
    cancelled,
    { kind: 'copy', report: execution },
    { kind: 'copy', report: cancelled },
    {
      kind: 'reject',
      request: oneOf('new', 'cancel', 'queryFills'),
      id,
      reason: oneOf(...REJECT_REASONS),
      retryAfterNs: count,
    },
    { kind: 'status', queryId: count, id, order: view },
    { kind: 'status', queryId: count, id, order: null },
    { kind: 'openOrders', queryId: count, orders: [view, view] },
    { kind: 'fills', queryId: count, cursor: count, executions: [execution, execution] },
    { kind: 'linkDown', reason: oneOf('closed', 'timeout', 'restart') },
    { kind: 'caughtUp', complete: fc.boolean() },
    { kind: oneOf('linkUp', 'gap') },
  ].map((message) => ['delivered', message]),
  ['alerted', oneOf(...ALERT_CAUSES)],
  ['changed', { openQty: count, filledQty: count, account: { position: count } }],
].map((event) => [count, ...event]);

/** The event with each arbitrary replaced by what `pick` gives for it. */
function filledIn(shape, pick) {
  if (shape instanceof fc.Arbitrary) return pick(shape);
  if (typeof shape !== 'object' || shape === null) return shape;
  if (Array.isArray(shape)) return shape.map((item) => filledIn(item, pick));
  return Object.fromEntries(Object.entries(shape).map(([name, field]) => [name, filledIn(field, pick)]));
}

function hashOf(event, values) {
  const rest = [...values];
  const [nowNs, method, ...details] = filledIn(event, () => rest.shift());
  const hash = new TraceHash({ nowNs });
  hash[method](...details);
  return hash.toString();
}

function leavesOf(event) {
  const leaves = [];
  filledIn(event, (leaf) => leaves.push(leaf));
  return leaves;
}

it.each(EVENTS.map((event) => [event[1], event]))(
  'changing any one field changes the hash (%s, case %#)',
  (_, event) => {
    const values = fc.tuple(...leavesOf(event));
    const property = fc.property(values, values, (before, others) => {
      for (const [index, other] of others.entries())
        if (other !== before[index]) expect(hashOf(event, before.with(index, other))).not.toBe(hashOf(event, before));
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  },
);

it('events of different kinds differ, though their fields are alike', () => {
  const alike = (event) => leavesOf(event).map((leaf) => fc.sample(leaf, { seed: 1, numRuns: 1 })[0]);
  expect(new Set(EVENTS.map((event) => hashOf(event, alike(event)))).size).toBe(EVENTS.length);
});
