import { describe, expect, test } from 'vitest';
import { copy, QUERIES, Rig, reject } from '../gateway/testing/rig.js';
import { MILLISECOND_NS as MS, SECOND_NS as S } from '../protocol/basics.js';

// Each test is a way in which a plausible gateway loses money. `view()` is [state, position, worst long].

describe('a pending replace', () => {
  test('counts the larger of old and new where its quantity is a chain total', () => {
    const rig = new Rig({ maxLong: 100 });
    const a = rig.working('A');
    const request = rig.replacing('A', 100);
    rig.hear(a.fill(60));
    expect(rig.view()).toEqual(['pendingReplace', 60, 100]);
    rig.hear(a.replaced(request), a.fill(40));
    expect(rig.view()).toEqual(['filled', 100, 100]);
  });

  test('counts their sum where it is a new remainder', () => {
    const rig = new Rig({ maxLong: 199 }, { replaceQty: 'remaining' });
    const a = rig.working('A');
    expect(rig.replace('A', 100)).toBe('exposure');
    const request = rig.replacing('A', 99);
    expect(rig.view()).toEqual(['pendingReplace', 0, 199]);
    rig.hear(a.fill(60), a.replaced(request, 'remaining'));
    expect(rig.view()).toEqual(['partial', 60, 159]);
  });
});

test('too late does not mean filled: only fills fill', () => {
  const rig = new Rig({ maxLong: 100 }, { queries: QUERIES });
  const a = rig.working('A');
  const lateFill = a.fill(100);
  rig.cancel('A');
  rig.hear(reject('cancel', a.id, 'tooLate'));
  expect([rig.view(), rig.buy('B', 1)]).toEqual([['pendingCancel', 0, 100], 'exposure']);
  rig.wait(5 * S);
  expect(rig.takeKinds()).toContain('queryStatus');
  rig.hear(lateFill);
  expect(rig.view()).toEqual(['filled', 100, 100]);
});

test.each([
  [0, 'live'],
  [30, 'partial'],
])('a refused cancel, with %d filled, goes back to %s and is repeated', (filledQty, state) => {
  const rig = new Rig();
  const a = rig.working('A');
  if (filledQty > 0) rig.hear(a.fill(filledQty));
  rig.cancel('A');
  rig.hear(reject('cancel', a.id, 'throttle'));
  expect([rig.view(), rig.takeKinds()]).toEqual([[state, filledQty, 100], ['cancel']]);
  rig.wait(10 * MS);
  expect([rig.view(), rig.takeKinds(), rig.openBreaks]).toEqual([['pendingCancel', filledQty, 100], ['cancel'], []]);
});

test.each(['id', 'newId'])('a refused replace is found under its %s', (field) => {
  const rig = new Rig();
  rig.working('A');
  const request = rig.replacing('A', 150);
  expect(rig.view()).toEqual(['pendingReplace', 0, 150]);
  rig.hear(reject('replace', request[field]));
  expect([rig.view(), rig.openBreaks, rig.replace('A', 50)]).toEqual([['live', 0, 100], [], 'sent']);
});

describe('valid sequences are no errors', () => {
  test('a new order is rejected while its cancel is pending', () => {
    const rig = new Rig();
    const { id } = rig.placed('A');
    rig.cancel('A');
    rig.hear(reject('new', id), reject('cancel', id, 'unknownOrder'));
    expect([rig.view(), rig.openBreaks]).toEqual([['rejected', 0, 0], []]);
  });

  test('an ack comes after a fill', () => {
    const rig = new Rig();
    const a = rig.placed('A');
    const ack = a.ack();
    rig.hear(a.fill(40), ack);
    expect([rig.view(), rig.openBreaks]).toEqual([['partial', 40, 100], []]);
  });

  test('a cancel goes out while a replace is pending', () => {
    const rig = new Rig();
    const a = rig.working('A');
    const request = rig.replacing('A', 150);
    expect([rig.cancel('A'), rig.take()]).toMatchObject(['sent', [{ kind: 'cancel', id: request.newId }]]);
    rig.hear(a.replaced(request));
    expect(rig.view()).toEqual(['pendingCancel', 0, 150]);
    rig.hear(a.cancelled());
    expect([rig.view(), rig.take(), rig.openBreaks]).toEqual([['cancelled', 0, 0], [], []]);
  });
});

test('a partly filled order is still partial after a replace', () => {
  const rig = new Rig();
  const a = rig.working('A');
  rig.hear(a.fill(30));
  const request = rig.replacing('A', 50);
  rig.hear(a.replaced(request));
  expect([request.qty, rig.view()]).toEqual([80, ['partial', 30, 80]]);
});

test('a partial cancel frees only what it cancelled', () => {
  const rig = new Rig();
  rig.hear(rig.working('A').cancelled(40, 'venue'));
  expect([rig.view(), rig.openBreaks]).toEqual([['live', 0, 60], []]);
});

test('an execution counts once per order and execution id', () => {
  const rig = new Rig();
  const fill = rig.working('A').fill(30, 'match');
  rig.hear(fill, fill);
  expect([rig.view(), rig.openBreaks]).toEqual([['partial', 30, 100], []]);
  rig.hear(rig.working('B', 30, { side: 'sell' }).fill(30, 'match'));
  expect(rig.view('B')).toEqual(['filled', 0, 70]);
});

describe('a request lost in a disconnect is resolved', () => {
  test('by queries, where the venue has them', () => {
    const rig = new Rig({}, { queries: QUERIES });
    const { id } = rig.placed('A');
    rig.linkDown();
    rig.wait(10 * S);
    rig.linkBack();
    const [{ kind, queryId }] = rig.take();
    expect([kind, rig.view()]).toEqual(['queryStatus', ['pendingNew', 0, 100]]);
    rig.hear({ kind: 'status', queryId, id, order: null });
    expect(rig.view()).toEqual(['rejected', 0, 0]);
  });

  test('else by sending it again under its own id, with a cancel behind it', () => {
    const rig = new Rig();
    rig.buy('A');
    const [request] = rig.take();
    rig.linkDown();
    rig.linkBack();
    expect(rig.take()).toMatchObject([request, { kind: 'cancel', id: request.id }]);
    expect(rig.view()).toEqual(['pendingCancel', 0, 100]);
  });
});

test('a reused id and a negative quantity are invalid', () => {
  const rig = new Rig({ maxLong: 200 });
  rig.working('A');
  expect([rig.buy('A', 1), rig.buy('B', -100), rig.replace('A', -1)]).toEqual(['invalid', 'invalid', 'invalid']);
  expect([rig.view(), rig.take()]).toEqual([['live', 0, 100], []]);
});

test('reconciliation follows the chain, walks both sides and counts a duplicate once', () => {
  const rig = new Rig({}, { dropCopyLagNs: MS });
  const a = rig.working('A');
  const early = a.fill(10);
  rig.hear(early, a.replaced(rig.replacing('A', 90)), copy(early), copy(early));
  rig.wait(MS);
  expect(rig.openBreaks).toEqual([]);
  rig.hear(a.fill(5, 'ours'), copy(a.fill(7, 'theirs')), copy({ ...early, id: 99 }));
  rig.wait(MS);
  expect(rig.openBreaks).toEqual([
    'a report (fill) names the unknown order id 99',
    'order A, execution ours: booked 5, drop copy 0',
    'order A, execution theirs: booked 0, drop copy 7',
  ]);
});

test('races count the requests crossed, not the fills', () => {
  const rig = new Rig();
  const a = rig.working('A');
  rig.hear(a.fill(10));
  rig.cancel('A');
  expect(rig.gateway.races).toBe(0);
  rig.hear(a.fill(10), a.fill(10), a.fill(10), a.cancelled());
  expect(rig.gateway.races).toBe(1);
});

test("a bucket a little below the venue's rate needs the window counter too", () => {
  const sentInASecond = (window) => {
    const limits = [{ limit: 50, perNs: S, weights: { new: 1, cancel: 1 } }];
    const rig = new Rig({ rate: 45, burst: 10, cancelReserve: 0, window }, { limits });
    for (let order = 0; order < 200; order++) {
      rig.buy(order);
      rig.wait(5 * MS);
    }
    return rig.sent.length;
  };
  expect([sentInASecond('off'), sentInASecond(undefined)]).toEqual([54, 50]);
});
