import { describe, expect, test } from 'vitest';
import { MILLISECOND_NS as MS, NO_LIMIT } from '../protocol/basics.js';
import { DEFAULT_INSTRUMENT, instrumentFrom } from '../protocol/instruments.js';
import { SettingsError } from './settings.js';
import { copy, Rig, SYMBOL } from './testing/rig.js';

/** Quantities count 0.00001 and go in steps of 5. Prices count 0.0001 and go in steps of 100. */
const COIN = instrumentFrom({ tick: 0.01, lot: 0.00005 });
const listing = (instrument) => ({ instruments: { [SYMBOL]: instrument } });
const pricesOf = (rig) => [...rig.gateway.state.store.byKey.get('A').executions.values()].map(({ price }) => price);

describe('a decimal limit', () => {
  test('binds each symbol in its own scale, and the views stay in the units of the port', () => {
    const rig = new Rig({ maxLong: 1.3, maxShort: 0.0001 }, listing(COIN));
    const sell = (key, qty) => rig.buy(key, qty, { side: 'sell' });
    expect([sell('S', 15), sell('S', 10)]).toEqual(['exposure', 'sent']);
    rig.hear(rig.working('A', 110_000).fill(10_000));
    expect([rig.buy('B', 20_005), rig.buy('B', 20_000)]).toEqual(['exposure', 'sent']);
    expect([rig.replace('A', 100_005), rig.replace('A', 100_000)]).toEqual(['exposure', 'sent']);
    expect(rig.view().slice(1)).toEqual([10_000, 130_000]);
    expect([2, 1].map((qty) => rig.buy('C', qty, { symbol: 'WHOLE' }))).toEqual(['exposure', 'sent']);
  });

  test('is declared as it was given', () => {
    const { declares } = new Rig({ maxLong: 0.3, maxShort: 0 }).gateway;
    expect([declares.maxLong, declares.maxShort]).toEqual([0.3, 0]);
  });
});

test('an order or a replace off the lot or the tick is invalid, even after a kill', () => {
  const rig = new Rig({}, listing(COIN));
  rig.working('A');
  const offSteps = () => [
    rig.buy('B', 101),
    rig.buy('B', 100, { price: 150 }),
    rig.replace('A', 101),
    rig.replace('A', 100, 150),
  ];
  expect([offSteps(), rig.take()]).toEqual([Array(4).fill('invalid'), []]);
  const onSteps = [rig.buy('B', 5, { price: -100 }), rig.buy('C', 5, { price: null }), rig.replace('A', 105, 200)];
  expect(onSteps).toEqual(['sent', 'sent', 'sent']);
  rig.intent({ kind: 'kill' });
  expect(offSteps()).toEqual(Array(4).fill('invalid'));
});

test.each([
  [{ tick: 0.01, lot: 1 }],
  [{ ...COIN, qtyDecimals: -1 }],
  [{ ...COIN, priceDecimals: 0.5 }],
  [{ ...COIN, lot: 0 }],
  [{ ...COIN, tick: 0 }],
])('%j is not an instrument', (instrument) => {
  expect(() => new Rig({}, listing(instrument))).toThrow(
    new SettingsError(
      'the instrument XYZ needs whole numbers for qtyDecimals, priceDecimals, lot and tick; instrumentFrom({ tick, lot }) makes one from decimals',
    ),
  );
});

describe('sums', () => {
  test('are exact for hundreds of billions of units', () => {
    const rig = new Rig({ maxLong: 4_000_000_000.26 }, listing(instrumentFrom({ tick: 1e-8, lot: 0.01 })));
    rig.hear(rig.working('A', 400_000_000_025, { price: 912 }).fill(300_000_000_005));
    expect(rig.view()).toEqual(['partial', 300_000_000_005, 400_000_000_025]);
    expect([rig.buy('B', 2), rig.buy('B', 1)]).toEqual(['exposure', 'sent']);
  });

  test.each([
    ['buy', 'sell'],
    ['sell', 'buy'],
  ])('of the open %s orders stay exact, though the position leaves room under the limit', (side, otherSide) => {
    const rig = new Rig();
    rig.hear(rig.working('P', 1000, { side: otherSide }).fill(1000));
    rig.working('A', NO_LIMIT - 1, { side });
    expect([2, 1].map((qty) => rig.buy('B', qty, { side }))).toEqual(['exposure', 'sent']);
    expect(rig.replace('A', NO_LIMIT)).toBe('exposure');
  });

  test("of one order's fills and its new remainder stay exact", () => {
    const rig = new Rig({}, { replaceQty: 'remaining' });
    rig.hear(rig.working('A', NO_LIMIT).fill(NO_LIMIT - 5));
    rig.hear(rig.working('S', 1000, { side: 'sell' }).fill(1000));
    expect([rig.replace('A', 6), rig.replace('A', 5)]).toEqual(['exposure', 'sent']);
  });

  test('that a bust makes inexact are a break', () => {
    const rig = new Rig();
    const sale = rig.working('S', 10, { side: 'sell' });
    const fill = sale.fill(10);
    rig.hear(fill, rig.working('A', NO_LIMIT).fill(NO_LIMIT));
    rig.hear(rig.working('B', 10).fill(10));
    expect(rig.openBreaks).toEqual([]);
    rig.hear(sale.bust(fill));
    expect(rig.openBreaks).toEqual(['the position in XYZ has grown too large to be exact']);
  });
});

test('alerts show decimals', () => {
  const rig = new Rig({}, { ...listing(COIN), dropCopyLagNs: MS });
  const a = rig.working('A', 30_000);
  const fill = a.fill(35_000);
  rig.hear(fill, copy(fill), a.bust(fill, { qty: 5 }));
  rig.wait(MS);
  expect(rig.alerts.map(({ message }) => message)).toEqual([
    'order A filled 0.35 with only 0.3 open',
    'execution E2 now stands at 0.00005',
    'order A, execution E2: booked 0.00005, drop copy 0.35',
  ]);
});

describe("a fill's price", () => {
  test('follows a correction, and outlasts a repeat of the fill, a bust and a checkpoint', () => {
    const rig = new Rig({ closedOrdersKept: 1 });
    const a = rig.working('A');
    const fills = [11, 22, 33].map((execPrice) => ({ ...a.fill(10), execPrice }));
    rig.hear(...fills, { ...a.bust(fills[1], { qty: 10 }), execPrice: 25 }, fills[1]);
    rig.hear({ ...a.bust(fills[2]), execPrice: 0 });
    const before = [pricesOf(rig), pricesOf(rig.restarted())];
    rig.checkpoint();
    expect([...before, pricesOf(rig.restarted())]).toEqual(Array(3).fill([11, 25, 33]));
  });

  test('comes from a fill that its bust has overtaken', () => {
    const rig = new Rig();
    const a = rig.working('A');
    const fill = { ...a.fill(10), execPrice: 11 };
    rig.hear(a.bust(fill));
    expect(pricesOf(rig)).toEqual([null]);
    rig.hear(fill);
    expect([pricesOf(rig), rig.view()[1]]).toEqual([[11], 0]);
  });
});

describe.each([false, true])('a restart (checkpoint: %s)', (isCheckpointed) => {
  function after(trade) {
    const rig = new Rig({ maxLong: 0.3, closedOrdersKept: 1 }, listing(COIN));
    trade(rig);
    if (isCheckpointed) rig.checkpoint();
    return rig;
  }

  test('keeps the position and the limit, and takes a new lot and tick', () => {
    const first = after((rig) => rig.hear(rig.working('A', 20_000).fill(5000)));
    const rig = first.restarted({}, listing({ ...COIN, lot: 1, tick: 1 }));
    rig.linkBack();
    expect([rig.view(), rig.buy('B', 10_001), rig.buy('B', 9999, { price: 1 })]).toEqual([
      ['partial', 5000, 20_000],
      'exposure',
      'sent',
    ]);
  });

  test.each([
    ['qtyDecimals 6 and priceDecimals 4', listing({ ...COIN, qtyDecimals: 6 })],
    ['qtyDecimals 5 and priceDecimals 8', listing({ ...COIN, priceDecimals: 8 })],
    ['qtyDecimals 0 and priceDecimals 4', { instruments: undefined }],
  ])('refuses to give a symbol with an order %s', (scales, rules) => {
    expect(() => after((rig) => rig.working('A')).restarted({}, rules)).toThrow(
      new RangeError(
        `the journal has traded XYZ with qtyDecimals 5 and priceDecimals 4, and the rules now give it ${scales}; keep the old scales, or close its orders and position and start a new journal`,
      ),
    );
  });

  test('refuses to rescale a position whose orders are forgotten', () => {
    const first = after((rig) => {
      rig.hear(rig.working('A').fill(100));
      rig.hear(rig.working('B', 5, { symbol: 'OTHER', side: 'sell' }).fill(5));
    });
    expect(first.view()).toEqual([undefined, 100, 100]);
    expect(() => first.restarted({}, listing(DEFAULT_INSTRUMENT))).toThrow('the journal has traded XYZ');
  });

  test('may rescale a symbol that has only been asked about, and then holds it to the new scale', () => {
    const rig = after((first) => first.buy('A', 50_000)).restarted({}, listing({ ...COIN, qtyDecimals: 6 }));
    rig.linkBack();
    expect(rig.buy('A', 300_000)).toBe('sent');
    expect(rig.restarted().view()).toEqual(['pendingNew', 0, 300_000]);
    expect(() => rig.restarted({}, listing(COIN))).toThrow('the journal has traded XYZ with qtyDecimals 6');
  });
});
