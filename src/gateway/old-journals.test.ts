import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { instrumentFrom } from '../protocol/instruments.js';
import { PRICE, Rig, readBack } from './testing/rig.js';
import { VenueOrder } from './testing/venue-order.js';

const STATES = {
  untraded: 'cancelled',
  filled: 'filled',
  skipped: 'cancelled',
  crossed: 'pendingCancel',
  replacing: 'pendingReplace',
  mass1: 'pendingCancel',
  mass2: 'pendingCancel',
  later: 'partial',
};

// Release 0.1.0 wrote both files from the same trading, and they are never renewed. The figures here are its own views.
describe.each([
  ['entries.jsonl', 991_000],
  ['checkpoint.jsonl', null],
])('%s of release 0.1.0', (name, filledPrice) => {
  const text = readFileSync(new URL(`testing/release-0.1.0/${name}`, import.meta.url), 'utf8');
  const open = (rules = {}) => {
    const entries = readBack(text);
    return new Rig(
      entries[0].settings,
      { ...entries[0].rules, ...rules },
      { lines: [text], nowNs: entries.at(-1).atNs },
    );
  };
  const knowledgeOf = ({ gateway }) => ({
    states: Object.fromEntries(Object.keys(STATES).map((key) => [key, gateway.orderState(key)])),
    sums: [gateway.position('XYZ'), gateway.exposure('XYZ', 'buy'), gateway.exposure('XYZ', 'sell')],
    other: gateway.position('ABC'),
    counts: [gateway.races, gateway.openBreaks(), gateway.state.sendCount],
    prices: ['filled', 'later'].map((key) => gateway.state.store.byKey.get(key).booked('E2').price),
  });
  const KNOWN = { states: STATES, sums: [50, 180, -38], other: 3, counts: [1, 0, 12], prices: [filledPrice, 500_000] };
  const atVenue = (id, side, qty, more = {}) =>
    Object.assign(new VenueOrder({ id, symbol: 'XYZ', side, qty, price: PRICE }), { revision: 1 }, more);

  test('opens whole', () => {
    expect(knowledgeOf(open())).toEqual(KNOWN);
  });

  test('is still whole after a checkpoint of this release', () => {
    const rig = open().restarted({ closedOrdersKept: 2 });
    rig.checkpoint();
    expect(knowledgeOf(rig.restarted())).toEqual(KNOWN);
  });

  test('still counts one race for its mass cancel, one for its replace, and no second one for its crossed cancel', () => {
    const rig = open();
    const crossed = atVenue(5, 'buy', 70, { revision: 2, cumQty: 30 });
    const races = [atVenue(9, 'sell', 5), atVenue(10, 'sell', 7), atVenue(7, 'buy', 50), crossed].map((order) => {
      rig.hear(order.fill(1));
      return rig.gateway.races;
    });
    expect([races, rig.openBreaks]).toEqual([[2, 2, 3, 3], []]);
  });

  test('has the default scales, and cannot be given others', () => {
    expect(knowledgeOf(open({ instruments: { XYZ: instrumentFrom({ tick: 0.01, lot: 100 }) } }))).toEqual(KNOWN);
    expect(() => open({ instruments: { XYZ: instrumentFrom({ lot: 0.1 }) } })).toThrow('the journal has traded XYZ');
  });
});
