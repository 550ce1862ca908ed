import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isClosed, MILLISECOND_NS as MS } from '../protocol/basics.js';
import { copy, Rig, reject, SYMBOL } from './testing/rig.js';
import { VenueOrder } from './testing/venue-order.js';

const KEYS = [0, 1, 2, 3, 4, 5, 6, 7];
const VERBS = [
  'new',
  'new',
  'cancel',
  'replace',
  'cancelAll',
  'serve',
  'serve',
  'serve',
  'refuse',
  'fill',
  'fill',
  'bust',
  'hear',
  'hear',
  'hear',
  'hear',
  'wait',
];

/** Trades at random against orders whose reports come late, out of order, and on a drop copy. */
function trade(rig, steps, afterStep) {
  const orders = [];
  const inbox = [];
  const fills = [];
  const tell = (report) => inbox.push(report, ...(['ack', 'replaced'].includes(report.kind) ? [] : [copy(report)]));
  const serve = (request, isRefused) => {
    const order = orders.find(({ id, status }) => id === request.id && status === 'open');
    if (request.kind === 'new' && !isRefused) tell(orders[orders.push(new VenueOrder(request)) - 1].ack());
    else if (isRefused || !order)
      inbox.push(
        reject(request.kind, request.newId ?? request.id, isRefused ? 'throttle' : 'tooLate', isRefused ? MS : 0),
      );
    else tell(request.kind === 'replace' && request.qty > order.cumQty ? order.replaced(request) : order.cancelled());
  };
  for (const [verb, pick] of steps) {
    const order = orders[pick % orders.length];
    if (verb === 'new') rig.buy(pick, 10, { side: pick % 2 ? 'sell' : 'buy' });
    else if (verb === 'cancel' || verb === 'replace') rig[verb](pick, 15);
    else if (verb === 'cancelAll') rig.intent({ kind: verb, side: 'buy' });
    else if (verb === 'wait') rig.wait(pick * MS);
    else if (verb === 'hear') rig.hear(...inbox.splice(pick % 2, 3));
    else if (verb === 'fill' && order?.status === 'open')
      tell(fills[fills.push([order, order.fill(Math.min(5, order.openQty))]) - 1][1]);
    else if (verb === 'bust' && fills.length > 0) tell(fills[0][0].bust(fills.shift()[1]));
    else if ((verb === 'serve' || verb === 'refuse') && rig.sent.length > 0) serve(rig.sent.shift(), verb === 'refuse');
    afterStep();
  }
}

function knowledgeOf({ gateway }, nowNs) {
  const { state } = gateway;
  return JSON.stringify({
    orders: KEYS.map((key) => gateway.orderState(key)),
    sums: [gateway.position(SYMBOL), gateway.exposure(SYMBOL, 'buy'), gateway.exposure(SYMBOL, 'sell')],
    counts: [gateway.races, state.sendCount, gateway.breaks.filter(({ kind }) => kind === 'impossible').length],
    readyAtNs: ['new', 'cancel'].map((kind) => Math.max(nowNs, state.pacer.readyAtNs(kind))),
  });
}

test.each([
  ['without', 1000],
  ['with', 1],
])('recovery at any cut point knows what the live gateway knew, %s checkpoints', (_, closedOrdersKept) => {
  const steps = fc.array(fc.tuple(fc.constantFrom(...VERBS), fc.constantFrom(...KEYS)), {
    minLength: 150,
    maxLength: 250,
  });
  const reached = { checkpoints: 0, races: 0, closed: 0 };
  const property = fc.property(steps, (script) => {
    const settings = { closedOrdersKept, rate: 500, burst: 4, window: { limit: 6, perNs: 5 * MS } };
    const rig = new Rig(settings, { dropCopyLagNs: 5 * MS });
    // The same entries with no checkpoint put in their place, so that each cut can be carried on to the end.
    const entries = [...rig.lines];
    const cuts = [];
    const { append, replace } = rig.port.store;
    rig.port.store.append = (entry) => entries.push(rig.lines[append(entry) - 1]);
    rig.port.store.replace = (checkpoint) => {
      replace(checkpoint);
      cuts.push([[...rig.lines], entries.length]);
    };
    let lastLine = '';
    trade(rig, script, () => {
      if (rig.lines.at(-1) !== lastLine)
        expect(knowledgeOf(rig.restarted(), rig.nowNs)).toBe(knowledgeOf(rig, rig.nowNs));
      lastLine = rig.lines.at(-1);
    });
    for (const [checkpoint, from] of cuts) {
      const carriedOn = new Rig(settings, rig.rules, {
        nowNs: rig.nowNs,
        lines: [...checkpoint, ...entries.slice(from)],
      });
      expect(knowledgeOf(carriedOn, rig.nowNs)).toBe(knowledgeOf(rig, rig.nowNs));
    }
    reached.checkpoints += cuts.length;
    reached.races += rig.gateway.races;
    reached.closed += KEYS.filter((key) => isClosed(rig.view(key)[0])).length;
  });
  fc.assert(property, { seed: 1, numRuns: 12, endOnFailure: true });
  expect([reached.checkpoints > 0, reached.races > 0, reached.closed > 0]).toEqual([
    closedOrdersKept === 1,
    true,
    true,
  ]);
});
