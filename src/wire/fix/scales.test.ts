import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { instrumentFrom } from '../../protocol/instruments.js';
import * as any from '../testing/arbitraries.js';
import { fixClientCodec } from './client-codec.js';
import { clientFrameFromFix, clientFrameToFix, venueFrameFromFix, venueFrameToFix } from './frames.js';
import { frameFix } from './framing.js';
import { Tag } from './tags.js';

const instruments = {
  TINY: instrumentFrom({ tick: 0.00000001, lot: 0.01 }),
  BTC: instrumentFrom({ tick: 0.01, lot: 0.00001 }),
};
const TINY_ORDER = { id: 3, venueId: 9, symbol: 'TINY', side: 'buy', tif: 'day', price: 912, status: 'open' };
const findOrder = (id) => (id === 3 ? { ...TINY_ORDER, cumQty: 25, openQty: 400_000_000_000 } : undefined);
const context = { ...any.contextFor('FIX.4.4'), instruments, findOrder };
const data = (message) => ({ kind: 'data', seq: 5, message, sentAtNs: 0 });
const NUMBER_TAGS = [Tag.OrderQty, Tag.Price, Tag.LastQty, Tag.LastPx, Tag.LeavesQty, Tag.CumQty, Tag.AvgPx];
const numbersOf = ({ fields }) =>
  fields.flatMap(([tag, value]) => (NUMBER_TAGS.includes(tag) && value !== undefined ? `${tag}=${value}` : []));
const parsed = (text) => ({
  version: 'FIX.4.4',
  fields: `${text}|34=2`.split('|').map((field) => [Number(field.split('=')[0]), field.split('=')[1]]),
});

describe.each(['FIX.4.2', 'FIX.4.4'])('%s, in any scales', (version) => {
  const decimals = fc.nat(18);
  const scales = fc.record({ qtyDecimals: decimals, priceDecimals: decimals });
  const qty = fc.oneof(any.qty, fc.integer({ min: 1, max: 2 ** 52 - 1 }));
  const expectPlainDecimals = (message) => {
    for (const field of numbersOf(message)) expect(field).toMatch(/^\d+=-?(0|[1-9]\d*)(\.\d*[1-9])?$/);
  };

  test('orders and replaces come back exactly', () => {
    const property = fc.property(any.orderRequests(any.anyPrice), scales, qty, (given, instrument, qty) => {
      const request = given.kind === 'cancel' ? given : { ...given, qty };
      const symbol = request.symbol ?? 'S';
      const listed = { [symbol]: instrument };
      const order = { ...TINY_ORDER, symbol, cumQty: 0, openQty: qty };
      const message = clientFrameToFix(data(request), 0, {
        ...context,
        version,
        instruments: listed,
        findOrder: () => order,
      });
      expectPlainDecimals(message);
      expect(clientFrameFromFix(message, 0, { instruments: listed }).message).toMatchObject(request);
    });
    fc.assert(property, any.SEEDED);
  });

  test('reports, answers and trade capture reports come back exactly', () => {
    const reports = any.reports(any.anyPrice, 'fill correct');
    const property = fc.property(
      reports,
      scales,
      qty,
      qty,
      ({ cancelledQty: _, ...given }, instrument, cumQty, qty) => {
        const { id, symbol, execPrice } = given;
        const listed = { [symbol]: instrument };
        const overWire = (message) => {
          const [written] = venueFrameToFix(data(message), 0, { ...context, version, instruments: listed });
          expectPlainDecimals(written);
          return venueFrameFromFix(written, 0, { instruments: listed }).message;
        };
        const view = { price: given.price, cumQty, openQty: given.openQty && qty };
        const trade = execPrice === undefined ? {} : { execQty: qty, execPrice };
        const report = { ...given, ...view, ...trade };
        expect(overWire(report)).toMatchObject(report);
        expect(overWire({ kind: 'status', queryId: 1, id, order: report }).order).toMatchObject(view);
        if (version === 'FIX.4.2') return;
        expect(overWire({ kind: 'openOrders', queryId: 1, orders: [report] }).orders).toMatchObject([view]);
        if (execPrice === undefined) return;
        expect(overWire({ kind: 'fills', queryId: 1, executions: [report] }).executions).toMatchObject([trade]);
      },
    );
    fc.assert(property, any.SEEDED);
  });
});

test.each([
  [{ ...TINY_ORDER, kind: 'new', qty: 400_000_000_025 }, '38=4000000000.25 44=0.00000912'],
  [{ kind: 'replace', id: 3, newId: 4, qty: 1, price: 1 }, '38=0.01 44=0.00000001'],
  [{ kind: 'cancel', id: 3 }, '38=4000000000.25'],
  [{ ...TINY_ORDER, kind: 'new', qty: 1.5, price: 1e-7 }, '38=0.015 44=0.000000000000001'],
  [{ kind: 'replace', id: 77, newId: 78, qty: 1, price: 1 }, ''],
])('%j is written with "%s"', (request, wanted) => {
  expect(numbersOf(clientFrameToFix(data(request), 0, context)).join(' ')).toBe(wanted);
});

test.each([
  [
    { ...findOrder(3), kind: 'fill', execId: 1, execQty: 25, execPrice: 911, averagePrice: 911 },
    '32=0.25 31=0.00000911 38=4000000000.25 44=0.00000912 151=4000000000 14=0.25 6=0.00000911',
  ],
  [
    { kind: 'reject', request: 'new', id: 3, reason: 'risk', subject: { ...findOrder(3), orderQty: 150 } },
    '38=1.5 44=0.00000912 151=0 14=0 6=0',
  ],
])('a report is written in the scales of its symbol (%#)', (report, wanted) => {
  expect(numbersOf(venueFrameToFix(data(report), 0, context)[0]).join(' ')).toBe(wanted);
});

const refused = (text) => ({ kind: 'unreadable', text: expect.stringContaining(text) });

test.each([
  ['35=G|11=4|41=3|38=2|44=1', { qty: 200, price: 100_000_000 }],
  ['35=G|11=4|41=3|55=[N/A]|38=2|44=1', { qty: 200 }],
  ['35=G|11=4|41=3|55=BTC|38=2|44=1', { qty: 200 }],
  ['35=G|11=8|41=7|55=BTC|38=2|44=1', { qty: 200_000, price: 10_000 }],
  ['35=G|11=8|41=7|38=2|44=1', refused('Symbol (55) is missing')],
  ['35=G|11=4|41=3|38=0.001|44=1', refused('OrderQty (38) must be a number with at most 2 decimals')],
  ['35=D|11=3|55=BTC|54=1|40=2|38=2.50000000|44=1', { qty: 250_000 }],
  ['35=D|11=5|55=BTC|54=1|40=2|38=0.000001|44=1', refused('OrderQty (38) must be a number with at most 5 decimals')],
  ['35=D|11=5|55=BTC|54=1|40=2|38=1|44=1.00001', refused('Price (44) must be a number with at most 4 decimals')],
  ['35=D|11=5|55=BTC|54=1|40=2|38=1e-5|44=1', refused('OrderQty (38)')],
  ['35=D|11=5|55=BTC|54=1|40=2|38=90071992547.40992|44=1', refused('must be at most 90071992547.40991')],
  ['35=D|11=5|55=constructor|54=1|40=2|38=0.5|44=1', refused('OrderQty (38) must be a whole number')],
])("a client's %s", (text, wanted) => {
  expect(clientFrameFromFix(parsed(text), 0, { instruments, findOrder }).message).toMatchObject(wanted);
});

test('where every symbol has the default scales, a replace needs neither a symbol nor a known order', () => {
  const listed = { ES: instrumentFrom({ tick: 0.25 }) };
  expect(clientFrameFromFix(parsed('35=G|11=8|41=7|38=2|44=1'), 0, { instruments: listed }).message).toMatchObject({
    qty: 2,
  });
});

const FILL = '35=8|37=9|17=e|150=F|39=1|54=1';
const TRADE = '35=AE|571=T|60=20260101-10:00:00|32=2';

test.each([
  [`${FILL}|11=3|32=2|14=2|151=1|38=3`, { symbol: 'TINY', execQty: 200, openQty: 100, fix: { orderQty: 300 } }],
  [`${FILL}|11=C1|41=3|55=[N/A]|32=2|14=2|151=1`, { symbol: 'TINY', execQty: 200 }],
  [`${FILL}|11=7|32=2|14=2|151=1`, refused('Symbol (55) is missing')],
  [`${FILL}|11=3|32=2|31=0.000009126|14=2|151=1`, { execPrice: 913 }],
  [`${FILL}|11=3|32=0.005|14=2|151=1`, refused('LastQty (32)')],
  [`${FILL}|11=3|32=2|14=2.001|151=1`, refused('CumQty (14)')],
  [`${FILL}|11=3|32=2|14=2|151=0.001`, refused('LeavesQty (151)')],
  [`${TRADE}|552=1|54=1|11=3`, { executions: [{ symbol: 'TINY', execQty: 200 }] }],
  [`${TRADE}|552=2|54=2|11=3|54=1|11=7`, refused('Symbol (55) is missing')],
])("a venue's %s", (text, wanted) => {
  const bytes = Buffer.from(frameFix(parsed(`${text}|49=B|56=A`)), 'latin1');
  expect([...fixClientCodec(context).decoder()(bytes, 0)]).toMatchObject([{ message: wanted }]);
});
