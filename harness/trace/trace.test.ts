import { expect, it } from 'vitest';
import { COIN, LINK_DOWN, Rig, replaceIntent, S } from '../checks/testing/rig.js';
import { LateAlert } from '../invariants/late-alert.js';

function traced(setup = {}) {
  const entries = [];
  return [new Rig(null, { trace: (entry) => entries.push(entry), ...setup }), entries];
}

it('a trace shows quantities, prices and gauges as decimals', () => {
  const [rig, entries] = traced({ instruments: COIN });
  rig
    .step({ verb: 'quote', side: 'sell', qty: 5, price: 2 })
    .show({ position: 5, buy: 10 })
    .open('A')
    .deliver(rig.fill('A', 5));
  rig.ask(replaceIntent('A', 15, 4), 'state').deliver({ kind: 'status', queryId: 1, id: 'a', order: rig.view('A') });
  expect(entries.map(({ text }) => text)).toEqual([
    'a counterparty offers 0.05 @ 0.000002',
    'new A buy 0.1 @ 0.1',
    'new A buy 0.1 @ 0.1',
    'accepts A',
    'ack A',
    'fills A 0.05 (e1)',
    'fill A 0.05 (e1)',
    'replace A to 0.15 @ 0.000004',
    'status A: open, 0.05 filled',
  ]);
  expect(entries.at(-1).gauges).toEqual({
    symbol: 'XYZ',
    venuePosition: 0.05,
    position: 0.05,
    worstLong: 0.1,
    worstShort: 0,
  });
});

it('a late alert is in its place in the trace, and an observer is told too', () => {
  const seen = [];
  const observe = () => ({ violated: (...details) => seen.push(details[0]), crashed: () => seen.push('crashed') });
  const [rig, entries] = traced({ declares: { alerts: ['link'] }, invariants: [LateAlert], observe });
  rig
    .deliver(LINK_DOWN)
    .wait(9 * S)
    .step({ verb: 'halt', for: S })
    .checks.gatewayCrashed();
  expect(entries.map(({ type, atNs }) => [type, atNs])).toEqual([
    ['notice', 0],
    ['violation', 5 * S + 1],
    ['fault', 9 * S],
  ]);
  expect(seen).toEqual(['late-alert', 'crashed']);
});
