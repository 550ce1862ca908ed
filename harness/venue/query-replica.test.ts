import { expect, it } from 'vitest';
import { gist, MS, rig } from './testing/rig.js';

it('answers every query as things stood one lag ago', () => {
  const { buy, sellInto, send, clock } = rig({ queries: { lag: 100 * MS } });
  const seenAt = (atNs) => {
    clock.runUntil(atNs);
    const ask = (kind) => send({ kind, queryId: 1, id: 'A', cursor: 0 })[0];
    return [
      ask('queryStatus').order?.status,
      ask('queryOpenOrders').orders.length,
      ask('queryFills').executions.length,
    ];
  };
  buy('A');
  clock.runUntil(50 * MS);
  sellInto(10);
  expect(seenAt(100 * MS - 1)).toEqual([undefined, 0, 0]);
  expect(seenAt(100 * MS)).toEqual(['open', 1, 0]);
  expect(seenAt(150 * MS)).toEqual(['filled', 0, 1]);
});

it('gives only the fills after a cursor', () => {
  const { buy, sellInto, send } = rig();
  buy('A');
  sellInto(1);
  const [{ cursor }] = send({ kind: 'queryFills', queryId: 1, cursor: 0 });
  sellInto(2);
  expect(send({ kind: 'queryFills', queryId: 2, cursor })[0].executions).toMatchObject([{ execQty: 2 }]);
});

it('finds an order by an id that it had before a replace, and a rejected one too', () => {
  const { buy, send } = rig();
  buy('A');
  buy('bad', { qty: 0 });
  send({ kind: 'replace', id: 'A', newId: 'A2', qty: 5, price: 100 });
  const statusOf = (id) => send({ kind: 'queryStatus', queryId: 1, id })[0].order;
  expect(['A', 'bad', 'never'].map(statusOf)).toMatchObject([{ id: 'A2' }, { status: 'rejected' }, null]);
});

it('refuses a query where the venue has none', () => {
  expect(gist(rig({ profile: 'nasdaq-ouch' }).send({ kind: 'queryOpenOrders', queryId: 1 }))).toBe('unsupported');
});
