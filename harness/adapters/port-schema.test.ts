import { expect, test } from 'vitest';
import { copyMessage } from './copy.js';
import { check } from './port-schema.js';

const ODD_NUMBERS = [0, -1, 1.5, 2 ** 53 - 1, 2 ** 53, Number.NaN, Number.POSITIVE_INFINITY, 1n];
const VALUES = [
  ...ODD_NUMBERS,
  undefined,
  null,
  true,
  '',
  '1',
  'sell',
  'ioc',
  'sent',
  'killed',
  'live',
  'cancel',
  [],
  {},
];
const order = { kind: 'new', id: 1, order: 'A', symbol: 'XYZ', side: 'buy', qty: 100, price: 250_000, tif: 'gtc' };

const WHOLE = [0, -1, 2 ** 53 - 1];
const TEXTS = VALUES.filter((value) => typeof value === 'string');
const IDS = [...WHOLE, ...TEXTS];

function acceptedBy(read) {
  return VALUES.filter((value) => {
    try {
      read(value);
      return true;
    } catch (error) {
      expect(error.name).toBe('GatewayError');
      return false;
    }
  });
}

test.each([
  [order, { id: IDS, order: IDS, symbol: TEXTS, side: ['sell'], qty: WHOLE, price: [...WHOLE, null], queryId: [] }],
  [order, { tif: [undefined, null, 'ioc'], kind: [], constructor: [], other: [] }],
  [
    { kind: 'cancel', id: 'a', venueId: 7 },
    { id: IDS, venueId: [...WHOLE, undefined, null, ...TEXTS], qty: [] },
  ],
  [
    { kind: 'queryStatus', queryId: 3, id: 1 },
    { id: IDS, queryId: WHOLE, qty: [] },
  ],
])('a $kind request is copied, and each field takes only its own values (%#)', (request, fields) => {
  expect(check.request(request)).toEqual(request);
  expect(check.request(request)).not.toBe(request);
  for (const [key, values] of Object.entries(fields))
    expect(
      acceptedBy((value) => check.request({ ...request, [key]: value })),
      key,
    ).toEqual(values);
});

test.each([
  ['time', [0, -1, 1.5, 2 ** 53 - 1, 2 ** 53]],
  ['result', ['sent', 'killed']],
  ['position', WHOLE],
  ['orderState', [undefined, null, 'live']],
  ['latencyVerdict', [undefined, null]],
])('a %s takes only its own values', (name, values) => {
  expect(acceptedBy(check[name])).toEqual(values);
});

test('a view of -0 is 0', () => {
  expect(check.position(-0)).toBe(0);
});

test('a copy of a message shares no object with it', () => {
  const view = { id: 1, cumQty: 5 };
  const objectsIn = (value) =>
    typeof value === 'object' && value ? [value, ...Object.values(value).flatMap(objectsIn)] : [];
  for (const message of [
    { kind: 'ack', ...view },
    { kind: 'copy', report: view },
    { kind: 'status', order: view },
    { kind: 'status', order: null },
    { kind: 'openOrders', orders: [view] },
    { kind: 'fills', executions: [view] },
  ]) {
    const copy = copyMessage(message);
    expect(copy).toEqual(message);
    expect(objectsIn(copy).filter((each) => objectsIn(message).includes(each))).toEqual([]);
  }
});
