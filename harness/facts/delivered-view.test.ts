import { describe, expect, it } from 'vitest';
import {
  cancelRequest,
  LINK_DOWN,
  LINK_UP,
  newIntent,
  newRequest,
  Rig,
  reject,
  replaceIntent,
  replaceRequest,
  S,
} from '../checks/testing/rig.js';
import { eventName, isSameEvent } from './messages.js';

const status = (id, order) => ({ kind: 'status', queryId: 1, id, order });
const list = (...orders) => ({ kind: 'openOrders', queryId: 1, orders });
const INCOMPLETE = { kind: 'caughtUp', complete: false };

describe('what the gateway has been told of a fill', () => {
  /** A fill of 4, which is corrected to 6, then in price alone, then back to 4, and is then busted. */
  const history = () => {
    const rig = new Rig().open('A');
    return [
      rig,
      [
        rig.fill('A', 4),
        rig.amend('A', 1, 6),
        rig.amend('A', 1, 6, { price: 1 }),
        rig.amend('A', 1, 4),
        rig.amend('A', 1),
      ],
    ];
  };

  it.each([
    [[], 0, 8],
    [[0], 4, 8],
    [[0, 0, 1], 6, 6],
    [[2, 0, 1], 6, 6],
    [[0, 3], 4, 4],
    [[3, 2], 4, 4],
    [[4, 1, 0], 0, 0],
  ])('follows reports %j by what they say', (indexes, reportedQty, unreportedQty) => {
    const [rig, reports] = history();
    rig.deliver(...indexes.map((index) => reports[index])).timeOut();
    expect(rig.order('A')).toMatchObject({ reportedQty, unreportedQty });
    expect(rig.order('A').executions.get(1).reportedIndex).toBe(Math.max(-1, ...indexes));
  });

  it('takes a bust with any price, a fill in an answer, and nothing from the drop copy or for an unknown fill', () => {
    const [rig, [fill, , , , bust]] = history();
    expect(rig.deliver({ kind: 'copy', report: fill }, { ...fill, execId: 9 }).order('A').reportedQty).toBe(0);
    expect(
      rig.deliver({ kind: 'fills', queryId: 1, executions: [{ ...fill, id: 'z' }, fill] }).order('A').reportedQty,
    ).toBe(4);
    expect(rig.deliver({ ...bust, execPrice: 0 }).order('A').unreportedQty).toBe(0);
  });

  it.each([
    [[0, 1, 0], 2],
    [[0, 2], 3],
  ])('tells two corrections to the same terms apart by a true revision (%j)', (indexes, reportedIndex) => {
    const rig = new Rig().open('A');
    rig.fill('A', 4);
    const corrections = [5, 7, 5].map((qty) => rig.amend('A', 1, qty));
    for (const index of indexes) rig.checks.delivering(corrections[index]);
    expect(rig.order('A').executions.get(1).reportedIndex).toBe(reportedIndex);
  });
});

describe('an order ends', () => {
  it.each([
    ['by its report', true, (rig) => rig.deliver(rig.cancel('A'))],
    ['by a status answer', true, (rig) => rig.cancel('A') && rig.deliver(status('a', rig.view('A')))],
    ['by a list that leaves it out', true, (rig) => rig.cancel('A') && rig.deliver(list())],
    ['not by an older list that has it', false, (rig) => rig.deliver([list(rig.view('A')), rig.cancel('A')][0])],
    [
      'not by a list of fills',
      false,
      (rig) => rig.cancel('A') && rig.deliver({ kind: 'fills', queryId: 1, executions: [] }),
    ],
    ['not by the drop copy', false, (rig) => rig.deliver({ kind: 'copy', report: rig.cancel('A') })],
    [
      'not by an answer that does not know it',
      false,
      (rig) => rig.cancel('A') && rig.deliver(status('a', null), status('z', null)),
    ],
    [
      'not by a refused cancel',
      false,
      (rig) => rig.cancel('A') && rig.deliver(reject('cancel', 'a', 'tooLate'), reject('new', 'a', 'duplicateId')),
    ],
    ['not while it works', false, (rig) => rig.deliver(list())],
    [
      'not while a second order is on its way',
      false,
      (rig) => rig.send(newRequest('A', { id: 'a2' })).deliver(rig.cancel('A')),
    ],
  ])('%s', (_, hasEnded, act) => {
    const rig = new Rig().open('A');
    const ended = [];
    rig.checks.onOrderEnded((key) => ended.push(key));
    act(rig.ask(newIntent('queued')));
    expect([ended, rig.order('A').isActive]).toEqual([hasEnded ? ['A'] : [], !hasEnded]);
  });

  it.each([status('a', null), list()])('if it was lost, by %j once it can no longer arrive', (answer) => {
    const rig = new Rig(null, { venue: { queries: {} } }).place('A');
    expect([2 * S, 1].map((forNs) => rig.wait(forNs).deliver(answer).order('A').isActive)).toEqual([true, false]);
  });
});

describe('a replace is answered', () => {
  const replacing = (replaceAs) => new Rig(null, { venue: { replaceAs } }).open('A').send(replaceRequest('A', 5));
  const confirmed = (rig, ...messages) => messages.map((message) => rig.deliver(message).order('A').isConfirmedOpen);

  it('by its report or its reject', () => {
    const rig = replacing('oneReport');
    expect(
      confirmed(
        rig,
        reject('replace', 'a'),
        reject('cancel', 'a2'),
        reject('replace', 'a2', 'duplicateId'),
        rig.replace('A', 5),
      ),
    ).toEqual([false, false, false, true]);
    expect(confirmed(replacing('oneReport'), reject('replace', 'a2'))).toEqual([true]);
  });

  it('by both legs, which bring the exposure up to date', () => {
    const rig = replacing('ackFirst');
    const ack = { ...rig.replace('A', 5), kind: 'ack' };
    const leg = { ...ack, kind: 'cancelled', status: 'cancelled', openQty: 0, cancelledQty: 0, reason: 'requested' };
    expect(confirmed(rig, { ...leg, id: 'a' }, ack, leg)).toEqual([false, false, true]);
    expect(rig.order('A').believedQty).toBe(5);
  });
});

describe('the gateway may count an order in full until it has the report of its latest change', () => {
  const believedQty = (rig) => rig.facts.believed.worstQty(rig.order('A').account, 'buy');
  const replaced = () => {
    const rig = new Rig(null, { venue: { replaceAs: 'ackFirst' } }).open('A');
    const ack = { ...rig.ask(replaceIntent('A', 5), 'sent', replaceRequest('A', 5)).replace('A', 5), kind: 'ack' };
    return [rig, ack, { ...ack, kind: 'cancelled', cancelledQty: 0, reason: 'requested' }];
  };

  it('which may be either leg of a replace', () => {
    const [rig, ack, leg] = replaced();
    expect([leg, ack].map((message) => believedQty(rig.deliver(message)))).toEqual([15, 5]);
  });

  it('and not a leg, once the order has changed again', () => {
    const [rig, ack, leg] = replaced();
    rig.cancel('A', 1);
    expect(believedQty(rig.deliver(leg, ack))).toBe(15);
  });

  it('and not an older report, once the order has been replaced again', () => {
    const [rig, ack, leg] = replaced();
    rig.deliver(ack, leg).replace('A', 2, 'a3');
    expect(believedQty(rig.deliver(ack))).toBe(5);
  });

  it('and not a cancellation of a part, from before a replace that kept the id', () => {
    const rig = new Rig().open('A');
    const partial = rig.cancel('A', 1);
    rig.replace('A', 2, 'a');
    expect(believedQty(rig.deliver(partial))).toBe(10);
  });

  it.each([
    ['a status', (rig) => status('a', rig.view('A'))],
    ['a list', (rig) => list(rig.view('A'))],
  ])('and not %s', (_, answerOf) => {
    const rig = new Rig().open('A');
    rig.cancel('A');
    expect([believedQty(rig.deliver(answerOf(rig))), rig.order('A').isActive]).toEqual([10, false]);
  });

  it('and not an answer that the venue never had it', () => {
    const rig = new Rig().place('A').outage().deliver(status('a', null));
    expect([believedQty(rig), rig.order('A').isActive]).toEqual([10, false]);
  });
});

describe('an order is known to be open', () => {
  it.each([
    ['not by a report that is out of date', (rig) => rig.deliver([rig.ack('A'), rig.cancel('A')][0]), false],
    ['not by a list that leaves it out', (rig) => rig.ack('A') && rig.deliver(list()), false],
    ['not once the gateway has its end', (rig) => rig.deliver(rig.ack('A')).deliver(rig.cancel('A')), false],
    [
      'while the drop copy has shown only a fill',
      (rig) => rig.deliver(rig.ack('A')).deliver([{ kind: 'copy', report: rig.fill('A', 1) }, rig.cancel('A')][0]),
      true,
    ],
    [
      'after the copy of an end that a bust has undone',
      (rig) =>
        rig
          .deliver(rig.ack('A'))
          .deliver([{ kind: 'copy', report: rig.fill('A', 10) }, rig.amend('A', 1, 0, { reopens: true })][0]),
      true,
    ],
  ])('%s', (_, act, expected) => {
    const rig = new Rig().place('A');
    act(rig);
    expect(rig.order('A').isKnownOpen).toBe(expected);
  });
});

describe('blindness after an outage that was not replayed', () => {
  const blind = () => new Rig().open('A').open('B').place('C').wait(S).deliver(LINK_DOWN, LINK_UP, INCOMPLETE);

  it.each([
    [(rig) => [rig.fill('A', 1), rig.fill('B', 1)], 'unqueried'],
    [(rig) => [status('a', rig.view('A'))], 'unqueried'],
    [(rig) => [status('a', rig.view('A')), rig.fill('B', 1)], null],
    [(rig) => [status('a', rig.view('A')), { kind: 'copy', report: rig.fill('B', 1) }], null],
    [(rig) => [rig.send(cancelRequest('B')) && status('a', rig.view('A'))], null],
    [(rig) => [rig.cancel('A'), { kind: 'copy', report: rig.cancel('B') }], null],
    [(rig) => [list(rig.view('A'))], null],
  ])('ends once each open order is accounted for (case %#)', (messagesFor, blindness) => {
    const rig = blind();
    expect(rig.deliver(...messagesFor(rig)).facts.delivered.blindness).toBe(blindness);
  });

  it('does not wait for an order that was first acknowledged during it', () => {
    const rig = blind();
    rig.deliver(rig.ack('C'), status('a', rig.view('A')), status('b', rig.view('B')));
    expect(rig.facts.delivered.blindness).toBe(null);
  });

  it('is timed', () => {
    expect(blind().wait(3).deliver(list()).wait(5).restart().wait(4).checks.metrics().blindNs).toBe(7);
  });
});

it.each([
  [{ kind: 'ack', id: 1 }, ['id']],
  [{ kind: 'replaced', id: 1 }, ['id']],
  [{ kind: 'fill', id: 1, execId: 1 }, ['id', 'execId']],
  [{ kind: 'bust', id: 1, execId: 1 }, ['id', 'execId']],
  [{ kind: 'correct', id: 1, execId: 1, execQty: 1, execPrice: 1 }, ['id', 'execId', 'execQty', 'execPrice']],
  [{ kind: 'cancelled', id: 1, cancelledQty: 1 }, ['id', 'cancelledQty']],
  [{ kind: 'reject', request: 'new', id: 1 }, ['request', 'id']],
  [{ kind: 'status', queryId: 1 }, ['queryId']],
])('%j is known by %j', (message, names) => {
  expect(isSameEvent(message, { ...message, revision: 2, cumQty: 2, extra: 2 })).toBe(true);
  expect(eventName(message)).toBe(Object.values(message).join(' '));
  for (const name of ['kind', ...names]) expect(isSameEvent(message, { ...message, [name]: 2 })).toBe(false);
});

it.each([
  ['buy', 'sell'],
  ['sell', 'buy'],
])(
  'the gateway may count a %s that has filled, less what a %s has, and a bust that it has not been told of',
  (side, other) => {
    const rig = new Rig().open('A', { side }).open('B', { side: other });
    const worstQty = () => rig.facts.believed.worstQty(rig.order('A').account, side);
    rig.deliver(rig.fill('A', 10), rig.fill('B', 3));
    expect(worstQty()).toBe(7);
    rig.amend('A', 1, 12);
    expect(worstQty()).toBe(11);
  },
);
