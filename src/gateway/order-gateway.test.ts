import { describe, expect, test } from 'vitest';
import { MILLISECOND_NS as MS, SECOND_NS as S } from '../protocol/basics.js';
import { QUERIES, Rig, reject } from './testing/rig.js';

const KILL = { kind: 'kill' };
const targets = (rig) => rig.take().map(({ kind, id }) => `${kind} ${id}`);

/** The waits between what the gateway sends by itself, as `answer` replies to each. */
function gapsMs(rig, count, answer = () => {}) {
  return Array.from({ length: count }, () => {
    const fromNs = rig.nowNs;
    answer(rig.take());
    while (rig.sent.length === 0) rig.wait(Math.min(...rig.timers) - rig.nowNs);
    return (rig.nowNs - fromNs) / MS;
  });
}

function answerRound(rig, orders = [], executions = [], cursor = 0) {
  const queries = rig.take();
  for (const { kind, queryId } of queries) {
    if (kind === 'queryFills') rig.hear({ kind: 'fills', queryId, executions, cursor });
    if (kind === 'queryOpenOrders') rig.hear({ kind: 'openOrders', queryId, orders });
  }
  return queries;
}

describe('a cancel that has been sent', () => {
  function cancelling(settings = {}, rules = {}) {
    const rig = new Rig(settings, rules);
    const a = rig.working('A');
    rig.cancel('A');
    return [rig, a];
  }

  test('is repeated for as long as nothing answers, with one alert, and frees nothing', () => {
    const [rig, a] = cancelling({ answerTimeoutNs: S });
    expect(gapsMs(rig, 5)).toEqual([1000, 2000, 4000, 8000, 8000]);
    expect([rig.view(), rig.alerts]).toEqual([
      ['pendingCancel', 0, 100],
      [{ cause: 'overdue', message: 'no answer yet for order A' }],
    ]);
    rig.take();
    rig.hear(a.cancelled());
    rig.wait(100 * S);
    expect([rig.take(), rig.timers]).toEqual([[], []]);
  });

  test('is repeated after each refusal, ever more slowly', () => {
    const [rig, a] = cancelling();
    expect(gapsMs(rig, 8, () => rig.hear(reject('cancel', a.id, 'halted')))).toEqual([
      10, 20, 40, 80, 160, 320, 640, 640,
    ]);
  });

  test('waits out a Retry-After, and then goes before any new order', () => {
    const [rig, a] = cancelling();
    rig.hear(reject('cancel', a.id, 'throttle', 2 * S), reject('queryFills', 9, 'banned', S));
    rig.take();
    rig.wait(2 * S - 1);
    expect([rig.buy('B'), rig.take()]).toEqual(['throttle', []]);
    rig.nowNs++;
    expect([rig.buy('B'), rig.takeKinds()]).toEqual(['sent', ['cancel', 'new']]);
    expect(rig.alerts[0]).toEqual({ cause: 'throttle', message: 'the venue refused a cancel (throttle); waiting 2 s' });
  });

  test('holds new orders back while the venue throttles it', () => {
    const [rig, a] = cancelling();
    rig.hear(reject('cancel', a.id, 'throttle'));
    expect(rig.buy('B')).toBe('throttle');
    rig.hear(a.fill(100));
    expect(rig.buy('B')).toBe('sent');
  });

  test('goes again at once on a new link', () => {
    const [rig] = cancelling();
    rig.linkDown();
    rig.wait(3600 * S);
    rig.hear({ kind: 'linkUp' });
    expect(targets(rig)).toEqual(['cancel 1', 'cancel 1']);
  });

  test('goes again when the order that it overtook turns up', () => {
    const rig = new Rig();
    const a = rig.placed('A');
    rig.cancel('A');
    rig.hear(reject('cancel', a.id, 'unknownOrder'), a.ack());
    expect(targets(rig)).toEqual(['cancel 1', 'cancel 1']);
  });

  test('follows the order back to its old id when the replace before it is refused', () => {
    const rig = new Rig();
    rig.working('A');
    const { newId } = rig.replacing('A', 50);
    rig.cancel('A');
    rig.hear(reject('replace', newId));
    expect(targets(rig)).toEqual(['cancel 2', 'cancel 1']);
  });

  test("waits for the venue's id where the venue needs it", () => {
    const rig = new Rig({}, { cancelBy: 'venueId' });
    const a = rig.placed('A');
    expect([rig.cancel('A'), rig.take()]).toEqual(['sent', []]);
    rig.hear(a.ack());
    expect(rig.take()).toEqual([{ kind: 'cancel', id: 1, venueId: 'V1' }]);
  });
});

describe('mass cancel and kill', () => {
  function withThree(settings, rules) {
    const rig = new Rig(settings, rules);
    rig.working('A');
    rig.working('B', 100, { side: 'sell' });
    rig.working('C', 100, { symbol: 'OTHER' });
    return rig;
  }

  test('a mass cancel is one request and one token, and covers only its filter', () => {
    const rig = withThree({ burst: 4, rate: 1 }, { massCancel: true });
    expect(rig.intent({ kind: 'cancelAll', side: 'buy' })).toBe('sent');
    rig.wait(2 * S);
    expect(rig.take()).toEqual([{ kind: 'massCancel', id: 4, side: 'buy' }]);
    expect(['A', 'B', 'C'].map((key) => rig.view(key)[0])).toEqual(['pendingCancel', 'live', 'pendingCancel']);
  });

  test('without one at the venue, the cancels go singly as the budget allows, ahead of new orders', () => {
    const rig = withThree({ burst: 4, rate: 1, cancelReserve: 0 }, {});
    rig.intent({ kind: 'cancelAll' });
    expect(gapsMs(rig, 2, () => expect(rig.buy('D')).toBe('throttle'))).toEqual([1000, 1000]);
    expect(targets(rig)).toEqual(['cancel 3']);
  });

  test('a refused mass cancel falls back to single cancels', () => {
    const rig = withThree({}, { massCancel: true });
    rig.intent({ kind: 'cancelAll', symbol: 'OTHER' });
    rig.hear(reject('massCancel', 4, 'unsupported'));
    rig.wait(10 * MS);
    expect(targets(rig)).toEqual(['massCancel 4', 'cancel 3']);
  });

  test.each([
    [true, ['massCancel']],
    [false, ['cancel', 'cancel', 'cancel']],
  ])('a kill is never refused: offline it is remembered, and goes first (mass cancel: %s)', (massCancel, kinds) => {
    const rig = withThree({}, { massCancel, queries: QUERIES });
    rig.linkDown();
    expect([rig.cancel('A'), rig.intent({ kind: 'cancelAll' }), rig.intent(KILL), rig.take()]).toEqual([
      'offline',
      'offline',
      'sent',
      [],
    ]);
    rig.linkBack();
    expect([rig.takeKinds(), rig.buy('D')]).toEqual([kinds, 'killed']);
  });

  test('a kill with an empty bucket goes with the next token', () => {
    const rig = withThree({ burst: 3, rate: 1, cancelReserve: 0 }, { massCancel: true });
    expect([rig.intent(KILL), rig.take(), gapsMs(rig, 1), rig.takeKinds()]).toEqual([
      'sent',
      [],
      [1000],
      ['massCancel'],
    ]);
  });
});

describe('while blind', () => {
  test('a gap stops new orders and replaces, but not cancels', () => {
    const rig = new Rig({}, { queries: QUERIES });
    rig.working('A');
    rig.hear({ kind: 'gap' });
    expect([rig.buy('B'), rig.replace('A', 5), rig.cancel('A')]).toEqual(['offline', 'offline', 'sent']);
    rig.hear({ kind: 'caughtUp', complete: true });
    expect([rig.buy('B'), rig.alerts.map(({ cause }) => cause)]).toEqual(['sent', ['gap']]);
  });

  test('a gateway that is not told that it is logged in starts blind', () => {
    const rig = new Rig({}, {}, { loggedIn: false });
    expect(rig.buy('A')).toBe('offline');
    rig.linkBack();
    expect([rig.buy('B'), targets(rig)]).toEqual(['sent', ['new 1']]);
  });

  test('after an outage it waits out the query lag, books what it missed, and only then trades', () => {
    const rig = new Rig({}, { queries: QUERIES });
    const a = rig.working('A');
    rig.linkDown();
    const missed = a.fill(40);
    rig.linkBack();
    expect([gapsMs(rig, 1), rig.buy('B')]).toEqual([[1000], 'offline']);
    answerRound(rig, [a.view], [missed, missed]);
    expect([rig.view(), rig.take(), rig.buy('B')]).toEqual([['partial', 40, 100], [], 'sent']);
    expect(rig.alerts.map(({ cause }) => cause)).toEqual(['link']);
  });

  test('it asks again until both queries are answered, and an answer from an earlier link does not count', () => {
    const rig = new Rig({ answerTimeoutNs: S }, { queries: QUERIES }, { loggedIn: false });
    rig.linkBack();
    rig.wait(S);
    const stale = rig.take();
    rig.linkDown();
    rig.linkBack();
    rig.wait(S);
    const [fills] = rig.take();
    rig.sent = [...stale, fills];
    answerRound(rig);
    gapsMs(rig, 1);
    expect([rig.buy('A'), answerRound(rig).map(({ kind }) => kind), rig.buy('A')]).toEqual([
      'offline',
      ['queryOpenOrders'],
      'sent',
    ]);
  });

  test('an order missing from the list of open orders counts until its own status says why', () => {
    const rig = new Rig({}, { queries: QUERIES });
    const a = rig.working('A');
    rig.linkDown();
    a.cancelled(100, 'disconnect');
    rig.linkBack(false);
    rig.wait(S);
    answerRound(rig);
    const [query] = rig.take();
    expect([query.kind, rig.view()]).toEqual(['queryStatus', ['live', 0, 100]]);
    rig.hear({ ...query, kind: 'status', order: a.view });
    expect(rig.view()).toEqual(['cancelled', 0, 0]);
  });

  test('without queries, an unanswered replace is sent again as it was', () => {
    const rig = new Rig();
    const a = rig.working('A');
    const request = rig.replacing('A', 150);
    rig.linkDown();
    rig.linkBack();
    expect([rig.take(), rig.view()]).toEqual([[request], ['pendingReplace', 0, 150]]);
    rig.hear(a.replaced(request));
    expect([rig.view(), rig.openBreaks]).toEqual([['live', 0, 150], []]);
  });

  test('without queries, lost reports leave it blind for good', () => {
    const rig = new Rig({}, {}, { loggedIn: false });
    rig.linkBack(false);
    rig.wait(100 * S);
    expect(rig.buy('A')).toBe('offline');
  });
});

describe('polling', () => {
  const LOSSY = { queries: QUERIES, losesMessages: true };

  test('where reports can vanish unseen it polls, from where the last answer ended', () => {
    const rig = new Rig({}, LOSSY);
    const a = rig.working('A');
    rig.wait(5 * S);
    answerRound(rig, [], [a.fill(100)], 7);
    rig.wait(5 * S);
    expect([rig.view(), rig.take()[0]]).toMatchObject([['filled', 100, 100], { kind: 'queryFills', cursor: 7 }]);
  });

  test('polls take at most a fifth of the tightest limit', () => {
    const limits = [{ limit: 100, perNs: 10 * S, weights: { cancel: 1, queryFills: 20, queryOpenOrders: 10 } }];
    expect(gapsMs(new Rig({}, { ...LOSSY, limits }), 1)).toEqual([15_000]);
  });

  test('with a drop copy it does not poll, and a fill that it knows to be missing is asked for', () => {
    const rig = new Rig({}, { ...LOSSY, dropCopyLagNs: 100 * S });
    const a = rig.working('A');
    rig.wait(20 * S);
    const lost = a.fill(10);
    rig.hear(a.fill(90));
    expect([rig.take(), gapsMs(rig, 1)]).toEqual([[], [1000]]);
    answerRound(rig, [], [lost]);
    expect(rig.view()).toEqual(['filled', 100, 100]);
  });
});
