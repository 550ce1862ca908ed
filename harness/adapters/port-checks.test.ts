import { expect, test } from 'vitest';
import { copyMessage } from './copy.js';
import * as check from './port-checks.js';
import * as schema from './port-schema.js';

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

function resultOf(read) {
  try {
    return read();
  } catch (error) {
    expect(error.name).toBe('GatewayError');
    return 'refused';
  }
}

const bySchema = (ofValue, value) => resultOf(() => schema.checked(ofValue, value, 'failed'));

test.each([order, { kind: 'cancel', id: 'a', venueId: 7 }, { kind: 'queryStatus', queryId: 3, id: 1 }])(
  'the quick check of a $kind request agrees with its schema',
  (request) => {
    for (const key of [...Object.keys(request), 'qty', 'queryId', 'constructor', 'other']) {
      const { [key]: _, ...without } = request;
      for (const changed of [without, ...VALUES.map((value) => ({ ...request, [key]: value }))]) {
        const expected = bySchema(schema.requests.get(changed.kind) ?? schema.hasKind, changed);
        expect(
          resultOf(() => check.request(changed)),
          schema.shown(changed),
        ).toEqual(expected);
      }
    }
  },
);

test.each(['time', 'result', 'quantity', 'orderState', 'latencyVerdict'])(
  'the quick check of a %s agrees with its schema',
  (name) => {
    const [quick, ofValue] = [{ ...check }[name], { ...schema }[name]];
    expect(VALUES.map((value) => resultOf(() => quick(value, name)))).toEqual(
      VALUES.map((value) => bySchema(ofValue, value)),
    );
  },
);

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
