import fc from 'fast-check';
import { OrderBook } from 'nodejs-order-book';
import { describe, expect, it } from 'vitest';
import { gist, rig } from './testing/rig.js';

const replace = (fields = {}) => ({ kind: 'replace', id: 'A', newId: 'A2', qty: 10, price: 100, ...fields });

describe('matching', () => {
  const action = fc.record({
    kind: fc.constantFrom('day', 'day', 'day', 'ioc', 'market', 'counterparty', 'cancel', 'replace'),
    side: fc.constantFrom('buy', 'sell'),
    qty: fc.integer({ min: 1, max: 20 }),
    price: fc.integer({ min: 97, max: 103 }),
    pick: fc.nat(),
  });

  it('leaves every order as nodejs-order-book does, after every action', () => {
    const agrees = fc.property(fc.array(action, { minLength: 20, maxLength: 80 }), (actions) => {
      const { venue, exchange, send, buy } = rig({ replaceQty: 'remaining', replacePriority: 'lose' });
      const oracle = new OrderBook();
      const ids = [];
      for (const [index, { kind, side, qty, price, pick }] of actions.entries()) {
        const id = `o${index}`;
        if (kind === 'cancel' || kind === 'replace') {
          const target = ids[pick % ids.length];
          const old = oracle.order(target);
          send({ kind, id: target, newId: id, qty, price });
          if (old === undefined) continue;
          oracle.cancel(target);
          if (kind === 'replace') oracle.limit({ id, side: old.side, size: qty, price });
        } else if (kind === 'counterparty') {
          const traded = exchange.counterparty('XYZ', side, qty, null, false);
          expect(traded).toBe(qty - oracle.market({ side, size: qty }).quantityLeft);
        } else {
          buy(id, {
            side,
            qty,
            price: kind === 'market' ? null : price,
            tif: kind === 'day' ? 'day' : 'ioc',
          });
          const left =
            kind === 'market' ? oracle.market({ side, size: qty }) : oracle.limit({ id, side, size: qty, price });
          if (kind === 'ioc') oracle.cancel(id);
          expect(venue.orders.find(id).cumQty).toBe(qty - left.quantityLeft);
        }
        ids.push(id);
        const theirs = ids.flatMap((each) => oracle.order(each) ?? []).map((o) => `${o.id} ${o.size}@${o.price}`);
        const ours = venue.orders.open.map((o) => `${o.id} ${o.openQty}@${o.price}`);
        expect(ours.sort()).toEqual(theirs.sort());
      }
    });
    fc.assert(agrees, { seed: 1, numRuns: 200 });
  });

  it('trades at the resting price, gives both sides one execution id, and keeps symbols apart', () => {
    const { buy } = rig();
    buy('A');
    expect(gist(buy('other', { side: 'sell', price: 90, symbol: 'ABC' }))).toBe('ack');
    const [, maker, taker] = buy('S', { side: 'sell', price: 90, qty: 4 });
    expect(maker).toMatchObject({ id: 'A', execPrice: 100, execQty: 4, openQty: 6 });
    expect(taker).toMatchObject({ id: 'S', execPrice: 100, execId: maker.execId, status: 'filled' });
  });
});

describe('a replace', () => {
  it.each([
    ['keepOnReduce', { qty: 5 }, 'A2'],
    ['keepOnReduce', { qty: 11 }, 'B'],
    ['keepOnReduce', { qty: 5, price: 99 }, 'B'],
    ['lose', { qty: 5 }, 'B'],
  ])('under %s, to %j, leaves %s first', (replacePriority, fields, first) => {
    const { buy, send, sellInto } = rig({ replacePriority });
    buy('A');
    buy('B');
    send(replace(fields));
    expect(sellInto(1)[0].id).toBe(first);
  });

  it.each([
    ['total', 5, { kind: 'replaced', openQty: 3 }],
    ['remaining', 5, { kind: 'replaced', openQty: 5 }],
    ['total', 2, { kind: 'cancelled', openQty: 0 }],
  ])('under %s, to %i after a fill of 2, gives %j', (replaceQty, qty, report) => {
    const { buy, send, sellInto } = rig({ replaceQty });
    buy('A');
    sellInto(2);
    expect(send(replace({ qty }))).toMatchObject([{ ...report, cumQty: 2 }]);
  });

  it.each([
    ['ackFirst', 'ack 2, cancelled 1'],
    ['cancelFirst', 'cancelled 1, ack 2'],
  ])('is reported as two legs under %s, and then answers to the new venue id only', (replaceAs, legs) => {
    const { buy, send } = rig({ replaceAs, cancelBy: 'venueId' });
    buy('A');
    expect(
      send(replace())
        .map(({ kind, venueId }) => `${kind} ${venueId}`)
        .join(', '),
    ).toBe(legs);
    expect(gist(send({ kind: 'cancel', id: 'A2', venueId: 1 }))).toBe('unknownOrder');
    expect(gist(send({ kind: 'cancel', id: 'A2', venueId: 2 }))).toBe('cancelled');
  });
});

describe('the request handler', () => {
  it.each([
    ['tooLate', 'tooLate'],
    ['unknownOrder', 'unknownOrder'],
    ['none', ''],
  ])('answers a cancel of a filled order with %s', (deadOrderReply, answer) => {
    const { buy, send, sellInto } = rig({ deadOrderReply });
    buy('A');
    sellInto(10);
    expect(gist(send({ kind: 'cancel', id: 'A' }))).toBe(answer);
  });

  it.each([
    ['reject', 'duplicateId', 'duplicateId'],
    ['ignore', '', ''],
    ['rejectWhileOpen', 'duplicateId', 'ack'],
  ])('treats a used id by %s', (duplicateId, whileOpen, afterwards) => {
    const { buy, sellInto } = rig({ duplicateId });
    buy('A');
    expect(gist(buy('A'))).toBe(whileOpen);
    sellInto(10);
    expect(gist(buy('A'))).toBe(afterwards);
  });

  it('rejects a bad quantity or price', () => {
    const { buy } = rig();
    expect(gist([...buy(1, { qty: 0 }), ...buy(2, { qty: 1.5 }), ...buy(3, { price: 0.5 })])).toBe('qty qty price');
  });

  it('cancels in mass only what the filter covers, oldest first, and only where it can', () => {
    const { buy, send } = rig();
    for (const id of ['A', 'B', 'C']) buy(id);
    buy('S', { side: 'sell', price: 101 });
    send({ kind: 'cancel', id: 'A' });
    expect(send({ kind: 'massCancel', id: 9, side: 'buy' }).map(({ id }) => id)).toEqual(['B', 'C']);
    expect(gist(rig({ massCancel: false }).send({ kind: 'massCancel', id: 9 }))).toBe('unsupported');
  });
});

describe('a bust', () => {
  it.each([
    [true, 'open', 'fill'],
    [false, 'filled', ''],
  ])('with bustReopens %s leaves a filled order %s', (bustReopens, status, next) => {
    const { venue, exchange, buy, sellInto, messages, copies } = rig({ bustReopens });
    buy('A');
    const [fill] = sellInto(10);
    const filled = venue.orders.find('A');
    exchange.amend(filled, filled.executions[0], 0, 100);
    expect(messages()).toMatchObject([{ kind: 'bust', execId: fill.execId, cumQty: 0, status }]);
    expect(gist(copies)).toBe('fill bust');
    expect(gist(sellInto(1))).toBe(next);
  });
});

describe('an instrument', () => {
  const instruments = { XYZ: { qtyDecimals: 2, priceDecimals: 4, lot: 5, tick: 50 } };

  it.each([
    [{ qty: 10, price: 100 }, 'ack', 'replaced'],
    [{ qty: 11, price: 100 }, 'qty', 'qty'],
    [{ qty: 10, price: 101 }, 'price', 'price'],
  ])('holds an order and a replace of %j to its lot and tick', (terms, placed, replaced) => {
    const { buy, send } = rig({}, instruments);
    expect(gist(buy('A', terms))).toBe(placed);
    buy('B', { qty: 20 });
    expect(gist(send({ kind: 'replace', id: 'B', newId: 'C', ...terms }))).toBe(replaced);
  });

  it('leaves other symbols alone', () => {
    expect(gist(rig({}, instruments).buy('A', { symbol: 'constructor', qty: 11, price: 101 }))).toBe('ack');
  });
});

it.each([{ cumQty: 4 }, { openQty: 0 }, { status: 'filled' }, { level: null }])(
  "the venue's check of its own sums notices %j",
  (damage) => {
    const { venue, buy, sellInto } = rig();
    buy('A');
    sellInto(3);
    venue.orders.assertSums();
    Object.assign(venue.findOrder('A'), damage);
    expect(() => venue.orders.assertSums()).toThrow('sums are wrong');
  },
);

it('finds the last fill that is not busted, as fills and busts alternate', () => {
  const { venue, exchange, buy, sellInto } = rig();
  buy('A');
  const order = venue.findOrder('A');
  const bustLast = () => {
    const { qty } = order.lastUnbustedExecution();
    exchange.amend(order, order.lastUnbustedExecution(), 0, 100);
    return qty;
  };
  for (const qty of [1, 2]) sellInto(qty);
  const first = bustLast();
  sellInto(3);
  expect([first, bustLast(), bustLast(), order.lastUnbustedExecution()]).toEqual([2, 3, 1, undefined]);
});
