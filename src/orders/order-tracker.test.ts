import { describe, expect, test } from 'vitest';
import { copy, QUERIES, Rig, reject, SYMBOL } from '../gateway/testing/rig.js';
import { SECOND_NS as S } from '../protocol/basics.js';

function withWorking(settings = {}, rules = {}) {
  const rig = new Rig(settings, rules);
  return [rig, rig.working('A')];
}

describe('exposure', () => {
  test('is kept per side and symbol', () => {
    const [rig, a] = withWorking();
    const b = rig.working('B', 50, { side: 'sell' });
    rig.working('C', 7, { symbol: 'OTHER' });
    rig.hear(a.fill(30), b.fill(10));
    const read = (symbol) => [
      rig.gateway.position(symbol),
      ...['buy', 'sell'].map((side) => rig.gateway.exposure(symbol, side)),
    ];
    expect([SYMBOL, 'OTHER', 'NONE'].map(read)).toEqual([
      [20, 90, 20],
      [0, 7, 0],
      [0, 0, 0],
    ]);
  });

  test('a fill that a later report reveals is counted, and the order stays open until it is booked', () => {
    const [rig, a] = withWorking();
    const late = a.fill(30);
    rig.hear(a.cancelled());
    expect([rig.view(), rig.cancel('A')]).toEqual([['live', 0, 30], 'state']);
    rig.hear(late);
    expect([rig.view(), rig.openBreaks]).toEqual([['cancelled', 30, 30], []]);
  });

  test('a replace that makes an order smaller frees nothing until it is answered', () => {
    const [rig, a] = withWorking();
    const request = rig.replacing('A', 40);
    expect(rig.view()).toEqual(['pendingReplace', 0, 100]);
    rig.hear(a.replaced(request));
    expect(rig.view()).toEqual(['live', 0, 40]);
  });

  test('a dead order works no more, whatever open quantity its last report shows', () => {
    const [rig, a] = withWorking();
    rig.hear({ ...a.cancelled(), openQty: 100 });
    expect(rig.view()).toEqual(['cancelled', 0, 0]);
  });

  test('an order that is cancelled as its replace travels takes the replace with it', () => {
    const [rig, a] = withWorking();
    const { newId } = rig.replacing('A', 150);
    rig.hear(a.cancelled(), reject('replace', newId, 'tooLate'));
    expect([rig.view(), rig.openBreaks]).toEqual([['cancelled', 0, 0], []]);
  });
});

describe('reports in any order', () => {
  const orders = (items) =>
    items.length === 0
      ? [[]]
      : items.flatMap((item, at) => orders(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));

  test('end the same way, twice over, and never understate what has filled', () => {
    for (const order of orders([0, 1, 2, 3])) {
      const [rig, a] = withWorking();
      const request = rig.replacing('A', 150);
      const reports = [a.fill(20), a.replaced(request), a.fill(110), a.cancelled()];
      for (const index of [...order, ...order]) {
        rig.hear(reports[index]);
        expect(rig.view()[2]).toBeGreaterThanOrEqual(130);
      }
      expect([rig.view(), rig.openBreaks, rig.gateway.races]).toEqual([['cancelled', 130, 130], [], 1]);
    }
  });

  test('a bust stands whether it comes before its fill or after', () => {
    for (const order of orders([0, 1, 2])) {
      const [rig, a] = withWorking();
      const fill = a.fill(30);
      const corrected = a.bust(fill, { qty: 20 });
      const reports = [fill, corrected, a.bust(corrected)];
      for (const index of order) rig.hear(reports[index], reports[index]);
      expect([rig.view(), rig.openBreaks, rig.gateway.races]).toEqual([['live', 0, 70], [], 0]);
    }
  });

  test('a fill that is sent again under a later revision is still one fill', () => {
    const [rig, a] = withWorking();
    const fill = a.fill(30);
    rig.hear(fill, a.bust(fill), { ...fill, ...a.view, revision: 4 });
    expect(rig.view().slice(1)).toEqual([0, 70]);
  });
});

describe('busts and corrections', () => {
  test('a bust can put a filled order back to work', () => {
    const [rig, a] = withWorking();
    const fill = a.fill(100);
    rig.hear(fill, a.bust(fill, { reopens: true }));
    expect(rig.view()).toEqual(['live', 0, 100]);
    rig.intent({ kind: 'cancelAll' });
    expect([rig.takeKinds(), rig.openBreaks]).toEqual([['cancel'], []]);
  });

  test('after a kill, an order that a bust puts back to work is cancelled', () => {
    const [rig, a] = withWorking();
    const fill = a.fill(100);
    rig.hear(fill);
    rig.intent({ kind: 'kill' });
    rig.hear(a.bust(fill, { reopens: true }));
    expect([rig.view(), rig.takeKinds(), rig.openBreaks]).toEqual([['pendingCancel', 0, 100], ['cancel'], []]);
  });

  test('a report that overtakes the bust reopens the order too', () => {
    const [rig, a] = withWorking();
    const fill = a.fill(100);
    const bust = a.bust(fill, { reopens: true });
    rig.hear(fill, a.fill(10), bust);
    expect([rig.view(), rig.openBreaks]).toEqual([['partial', 10, 100], []]);
  });

  test('a correction of a closed order moves only the position', () => {
    const [rig, a] = withWorking();
    const fill = a.fill(100);
    rig.hear(fill, a.bust(fill, { qty: 60 }));
    expect([rig.view(), rig.openBreaks]).toEqual([['filled', 60, 60], []]);
    expect(rig.alerts).toEqual([{ cause: 'bust', message: 'execution E2 now stands at 60' }]);
  });

  test('a bust on a cancelled order leaves it cancelled', () => {
    const [rig, a] = withWorking();
    const fill = a.fill(30);
    rig.hear(fill, a.cancelled(), a.bust(fill));
    expect([rig.view(), rig.openBreaks]).toEqual([['cancelled', 0, 0], []]);
  });

  test('a correction upwards is no overfill', () => {
    const [rig, a] = withWorking();
    const fill = a.fill(90);
    rig.hear(fill, a.bust(fill, { qty: 95 }));
    expect([rig.view(), rig.openBreaks]).toEqual([['partial', 95, 105], []]);
  });
});

describe('races', () => {
  test.each([
    ['tooLate', 1],
    ['unknownOrder', 1],
    ['price', 0],
  ])('a fill behind a replace refused as %s counts %d', (reason, races) => {
    const [rig, a] = withWorking();
    rig.hear(reject('replace', rig.replacing('A', 100).newId, reason), a.fill(100));
    expect([rig.gateway.races, rig.view()[0]]).toEqual([races, 'filled']);
  });

  test('a replace that is sent again is still one request', () => {
    const [rig, a] = withWorking();
    rig.replacing('A', 100);
    rig.hear(a.fill(10));
    rig.linkDown();
    rig.linkBack();
    rig.hear(a.fill(10));
    expect([rig.takeKinds(), rig.gateway.races, rig.openBreaks]).toEqual([['replace'], 1, []]);
  });

  test('a fill under the new id did not cross the replace', () => {
    const [rig, a] = withWorking();
    rig.hear(a.replaced(rig.replacing('A', 100)), a.fill(10));
    expect(rig.gateway.races).toBe(0);
  });

  test('a mass cancel is one request, and an order keeps the race of its first cancel', () => {
    const [rig, a] = withWorking({}, { massCancel: true });
    const [b, c] = [rig.working('B'), rig.working('C')];
    rig.cancel('A');
    rig.intent({ kind: 'cancelAll' });
    rig.hear(a.fill(1), b.fill(1), c.fill(1));
    expect([rig.gateway.races, rig.openBreaks]).toEqual([2, []]);
  });
});

describe('rejects', () => {
  test('a repeated reject changes nothing', () => {
    const rig = new Rig();
    const { id } = rig.placed('A');
    rig.hear(reject('new', id), reject('new', id));
    expect([rig.view(), rig.openBreaks]).toEqual([['rejected', 0, 0], []]);
  });

  test('a duplicate id says nothing of the first copy', () => {
    const rig = new Rig();
    rig.hear(reject('new', rig.placed('A').id, 'duplicateId'));
    expect(rig.view()).toEqual(['pendingNew', 0, 100]);
  });

  test("an earlier replace's reject does not end the present one", () => {
    const [rig] = withWorking();
    const refusal = reject('replace', rig.replacing('A', 120).newId);
    rig.hear(refusal);
    rig.replacing('A', 150);
    rig.hear(refusal);
    expect(rig.view()).toEqual(['pendingReplace', 0, 150]);
  });

  test('a cancel of an order that the venue does not know yet stays pending', () => {
    const rig = new Rig();
    const { id } = rig.placed('A');
    rig.cancel('A');
    rig.hear(reject('cancel', id, 'unknownOrder'));
    expect(rig.view()).toEqual(['pendingCancel', 0, 100]);
  });

  test('a refused cancel leaves an unanswered order or replace pending', () => {
    const [rig] = withWorking();
    const ids = [rig.replacing('A', 100).newId, rig.placed('B').id];
    rig.intent({ kind: 'cancelAll' });
    rig.hear(...ids.map((id) => reject('cancel', id)));
    expect([rig.view('A')[0], rig.view('B')[0]]).toEqual(['pendingReplace', 'pendingNew']);
  });

  test('an acknowledged order can still be reported as rejected, as FIX allows', () => {
    const [rig, a] = withWorking();
    rig.hear({
      kind: 'status',
      queryId: 9,
      id: a.id,
      order: { ...a.view, revision: 2, status: 'rejected', openQty: 0 },
    });
    expect([rig.view(), rig.openBreaks]).toEqual([['rejected', 0, 0], []]);
  });
});

describe('a replace in two legs', () => {
  const legs = (a, request) => {
    const ending = {
      ...a.report('cancelled'),
      id: request.newId,
      status: 'cancelled',
      openQty: 0,
      reason: 'requested',
    };
    Object.assign(a, { id: request.newId, venueId: 'second leg', openQty: request.qty });
    return [ending, a.ack()];
  };

  test.each([false, true])("the old leg's cancellation closes nothing (reversed: %s)", (isReversed) => {
    const [rig, a] = withWorking({}, { twoLegReplace: true });
    const reports = legs(a, rig.replacing('A', 150));
    for (const report of isReversed ? reports.reverse() : reports) {
      rig.hear(report);
      expect(rig.view()[2]).toBe(150);
    }
    expect([rig.view()[0], rig.openBreaks]).toEqual(['live', []]);
    rig.hear(a.cancelled());
    expect(rig.view()).toEqual(['cancelled', 0, 0]);
  });

  test("the new leg's cancellation does, as does one under the old id", () => {
    for (const isReplaced of [true, false]) {
      const [rig, a] = withWorking({}, { twoLegReplace: true });
      const request = rig.replacing('A', 150);
      if (isReplaced) legs(a, request);
      rig.hear(a.cancelled());
      expect(rig.view()).toEqual(['cancelled', 0, 0]);
    }
  });

  test('the same venue may answer in one report', () => {
    const [rig, a] = withWorking({}, { twoLegReplace: true });
    rig.hear(a.replaced(rig.replacing('A', 150)));
    expect(rig.view()).toEqual(['live', 0, 150]);
  });
});

describe('status queries', () => {
  const asking = (answerTimeoutNs = S) => new Rig({ answerTimeoutNs }, { queries: QUERIES });
  const answer = ({ queryId, id }, order) => ({ kind: 'status', queryId, id, order });

  test('"unknown order" is final only from a query sent after the travel time and the lag', () => {
    const rig = asking();
    rig.wait(S);
    rig.placed('A');
    rig.wait(3 * S);
    const early = rig.take();
    rig.hear(...early.map((query) => answer(query, null)));
    rig.wait(1);
    const [proving] = rig.take();
    rig.wait(20 * S);
    rig.hear(answer(early.at(-1), null));
    expect(rig.view()).toEqual(['pendingNew', 0, 100]);
    rig.hear(answer(proving, null), answer(proving, null));
    expect([rig.view(), rig.openBreaks]).toEqual([['rejected', 0, 0], []]);
  });

  test('a lost replace is given up on the same proof, and its own clock', () => {
    const rig = asking();
    const a = rig.placed('A');
    rig.wait(4 * S);
    rig.hear(a.ack());
    const [stale] = rig.take().slice(-1);
    rig.replacing('A', 150);
    rig.wait(S);
    rig.hear(answer(stale, a.view), answer(rig.take()[0], a.view));
    expect(rig.view()).toEqual(['pendingReplace', 0, 150]);
    rig.wait(3 * S);
    rig.hear(answer(rig.take().at(-1), a.view));
    expect([rig.view(), rig.openBreaks]).toEqual([['live', 0, 100], []]);
  });

  test('an answer stands in for a lost ack, but books no fill, and an older one is ignored', () => {
    const rig = asking();
    const a = rig.placed('A');
    const older = a.ack();
    a.fill(30);
    rig.wait(S);
    const [query] = rig.take();
    rig.hear(answer(query, a.view), answer(query, older), answer(query, { ...a.view, openQty: 1 }));
    expect([rig.view(), rig.openBreaks]).toEqual([['partial', 0, 100], []]);
  });

  test('"unknown order" for an order that has closed meanwhile is no break', () => {
    const rig = asking(4 * S);
    const a = rig.working('A');
    rig.cancel('A');
    rig.wait(4 * S);
    rig.hear(a.cancelled(), answer(rig.take().at(-1), null));
    expect([rig.view(), rig.openBreaks]).toEqual([['cancelled', 0, 0], []]);
  });

  test('a venue that forgets an order that it acknowledged frees nothing', () => {
    const rig = asking(4 * S);
    rig.working('A');
    rig.cancel('A');
    rig.wait(4 * S);
    rig.hear(answer(rig.take().at(-1), null));
    expect(rig.view()).toEqual(['pendingCancel', 0, 100]);
    expect(rig.openBreaks).toEqual(['the venue acknowledged order A, and now does not know it']);
  });
});

describe('a report that no venue could send is a break and an alert', () => {
  const UNSOUND = 'a report on order A has the wrong symbol or side, or a bad quantity';

  test.each([
    [{ side: 'sell' }],
    [{ symbol: 'OTHER' }],
    [{ execQty: -5 }],
    [{ cumQty: 1.5 }],
    [{ openQty: Number.NaN }],
    [{ revision: undefined }],
  ])('a fill with %o is not applied', (damage) => {
    const [rig, a] = withWorking();
    rig.hear({ ...a.fill(30), ...damage });
    expect([rig.view(), rig.alerts]).toEqual([['live', 0, 100], [{ cause: 'break', message: UNSOUND }]]);
  });

  test('nor is an unsound answer, which proves nothing either', () => {
    const [rig, a] = withWorking({}, { queries: QUERIES });
    rig.replacing('A', 150);
    rig.wait(5 * S);
    rig.hear({ ...rig.take()[0], kind: 'status', order: { ...a.cancelled(), side: 'sell' } });
    expect([rig.view(), rig.openBreaks]).toEqual([['pendingReplace', 0, 150], [UNSOUND]]);
  });

  test.each([
    ['order A filled 101 with only 100 open', (a) => [a.fill(101)], ['filled', 101, 101]],
    ['order A was rejected after it had been accepted', (a) => [reject('new', a.id)], ['live', 0, 100]],
    ['order A is live, where "ack" cannot happen', (a) => [a.ack()], ['live', 0, 100]],
    ['order A is filled, where "fill" cannot happen', (a) => [a.fill(100), a.fill(5)], ['filled', 105, 105]],
    [
      'order A is cancelled, where "cancelled" cannot happen',
      (a) => [a.cancelled(), a.cancelled()],
      ['cancelled', 0, 0],
    ],
    ['a report (ack) names the unknown order id X', (a) => [{ ...a.ack(), id: 'X' }], ['live', 0, 100]],
  ])('%s', (message, reportsOf, view) => {
    const [rig, a] = withWorking();
    rig.hear(...reportsOf(a));
    expect([rig.openBreaks, rig.gateway.openBreaks(), rig.view()]).toEqual([[message], 1, view]);
  });

  test('an unsound entry in the list of open orders is not applied', () => {
    const [rig, a] = withWorking();
    rig.hear({ kind: 'openOrders', queryId: 9, orders: [{ ...a.cancelled(60), side: 'sell' }] });
    expect([rig.view(), rig.openBreaks]).toEqual([['live', 0, 100], [UNSOUND]]);
  });

  test('a report under an id that the order has left', () => {
    const [rig, a] = withWorking();
    rig.hear(a.replaced(rig.replacing('A', 100)), { ...a.fill(5), id: 1 });
    expect(rig.openBreaks).toEqual(['order A is reported under id 1, which it does not have']);
  });
});

describe('what it remembers', () => {
  const churn = (rig, count, close) => {
    for (let index = 0; index < count; index++) rig.hear(close(rig.placed(`${rig.gateway.state.sendCount}`)));
  };
  const fillOthers = (rig, count) => churn(rig, count, (other) => other.fill(100));
  const rejectOthers = (rig, count) => churn(rig, count, (other) => reject('new', other.id));

  test('the last closedOrdersKept orders that traded; an execution on an older one is a break', () => {
    const [rig, a] = withWorking({ closedOrdersKept: 2 });
    const fill = a.fill(100);
    rig.hear(fill);
    fillOthers(rig, 1);
    rejectOthers(rig, 3);
    expect(rig.view()[0]).toBe('filled');
    fillOthers(rig, 1);
    rig.hear({ kind: 'fills', queryId: 1, executions: [fill], cursor: 1 }, reject('cancel', a.id, 'tooLate'));
    expect([rig.view(), rig.openBreaks]).toEqual([[undefined, 300, 300], []]);
    rig.hear(a.bust(fill), reject('cancel', 2000), reject('cancel', '1'));
    expect([rig.openBreaks.length, rig.buy('A')]).toEqual([3, 'sent']);
  });

  test('an order that a bust has reopened, for as long as it works', () => {
    const [rig, a] = withWorking({ closedOrdersKept: 1 });
    const fill = a.fill(100);
    rig.hear(fill, a.bust(fill, { reopens: true }));
    fillOthers(rig, 2);
    expect(rig.view()).toEqual(['live', 200, 300]);
    const again = a.fill(100);
    rig.hear(again, a.bust(again, { reopens: true }), a.cancelled());
    fillOthers(rig, 2);
    expect([rig.view(), rig.openBreaks]).toEqual([[undefined, 400, 400], []]);
  });

  test("a working order's old ids only for a while", () => {
    const [rig, a] = withWorking({ closedOrdersKept: 1 });
    const fill = a.fill(10);
    rig.hear(fill);
    rig.hear(a.replaced(rig.replacing('A', 90)));
    const { newId } = rig.replacing('A', 90);
    rig.hear(reject('replace', newId));
    fillOthers(rig, 1);
    rig.hear(fill, { ...fill, id: newId });
    expect([rig.view(), rig.openBreaks.length]).toEqual([['partial', 110, 200], 2]);
  });

  test('orders that never traded go sooner, unless a report on one may still matter', () => {
    const rig = new Rig({ burst: 1000 }, { dropCopyLagNs: S });
    const [plain, uncopied, skipped, replaced] = ['A', 'B', 'C', 'D'].map((key) => rig.working(key));
    skipped.bust(skipped.fill(10));
    const ends = [plain.cancelled(), skipped.cancelled()];
    const lateFill = replaced.fill(10);
    rig.replacing('D', 100);
    rig.hear(...ends, ...ends.map(copy), uncopied.cancelled(), reject('replace', 5));
    rejectOthers(rig, 100);
    expect(rig.view('A')[0]).toBe('cancelled');
    rejectOthers(rig, 200);
    rig.hear(lateFill, ends[0]);
    expect(['A', 'B', 'C', 'D'].map((key) => rig.view(key)[0])).toEqual([
      undefined,
      'cancelled',
      'cancelled',
      'partial',
    ]);
    expect(rig.openBreaks).toEqual([]);
  });

  test('exactly untradedOrdersKept of those, and fewer at once after a restart lowers that', () => {
    const first = new Rig({ untradedOrdersKept: 3 });
    const remembered = (rig) => ['0', '1', '2', '3'].filter((key) => rig.view(key)[0] !== undefined);
    rejectOthers(first, 4);
    const rig = first.restarted({ untradedOrdersKept: 2 });
    expect([remembered(first), remembered(rig)]).toEqual(Array(2).fill(['1', '2', '3']));
    rig.linkBack();
    rejectOthers(rig, 1);
    expect(remembered(rig)).toEqual(['3']);
  });

  test('an order with a fill that only the drop copy has shown, which is not yet booked', () => {
    const rig = new Rig({ untradedOrdersKept: 1 }, { dropCopyLagNs: S });
    const a = rig.working('A');
    const [cancelled, fill] = [a.cancelled(), a.fill(10)];
    rig.hear(cancelled, copy(cancelled), copy(fill));
    rejectOthers(rig, 2);
    const order = rig.gateway.state.store.byKey.get('A');
    expect([order.booked(fill.execId), order.booked('other')]).toEqual([undefined, undefined]);
    rig.hear(fill);
    expect([order.booked(fill.execId).qty, rig.view()[1]]).toEqual([10, 10]);
  });

  test('every open order, whichever closes first', () => {
    const rig = new Rig();
    const [a, b, c, d, e] = ['A', 'B', 'C', 'D', 'E'].map((key) => rig.working(key));
    rig.hear(a.cancelled(), d.cancelled(), b.cancelled());
    rig.intent({ kind: 'kill' });
    expect(new Set(rig.take().map(({ id }) => id))).toEqual(new Set([c.id, e.id]));
    expect(rig.openBreaks).toEqual([]);
  });
});
