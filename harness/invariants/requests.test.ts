import { describe, expect, it } from 'vitest';
import {
  CAUGHT_UP,
  COIN,
  cancelRequest,
  KILL,
  LINK_DOWN,
  LINK_UP,
  MS,
  newIntent,
  newRequest,
  PRICE,
  QUERY,
  Rig,
  reject,
  replaceIntent,
  replaceRequest,
  S,
} from '../checks/testing/rig.js';
import { OrderWhileBlind } from './order-while-blind.js';
import { OwnBudget } from './own-budget.js';
import { PublishedLimit } from './published-limit.js';
import { RetryAfter } from './retry-after.js';
import { StaleOrder } from './stale-order.js';
import { UnfaithfulRequest } from './unfaithful-request.js';
import { WrongTerms } from './wrong-terms.js';

describe('unfaithful-request', () => {
  const asked = (...requests) => new Rig(UnfaithfulRequest).ask(newIntent('A'), 'sent', ...requests);

  it.each([
    [{}, undefined],
    [{ qty: 1 }, undefined],
    [{ side: 'sell' }, 'A was asked as a buy, and sent as a sell'],
    [{ symbol: 'Z' }, 'A was asked in "XYZ", and sent in "Z"'],
    [{ tif: 'ioc' }, 'A was asked as day, and sent as ioc'],
    [{ qty: 11 }, 'A was asked for 10, and sent for 11'],
    [{ price: null }, 'A was asked at 10, and sent at market'],
    [{ qty: 0 }, 'the gateway sent order A for 0; a quantity is a whole number above 0'],
    [{ qty: 0.1 }, 'the gateway sent order A for 0.1; a quantity is a whole number above 0'],
    [{ order: 'B' }, 'the gateway sent a new order that no accepted intent asked for'],
  ])('judges an order that goes out with %j', (change, message) => {
    expect(asked(newRequest('A', change)).messages[0]).toBe(message);
  });

  it('finds an id that is used twice, and lets an order be repeated', () => {
    expect(asked(newRequest('A'), newRequest('A')).messages).toEqual([]);
    expect(asked(newRequest('A')).ask(newIntent('B'), 'sent', newRequest('B', { id: 'a' })).messages).toEqual([
      'the gateway sent B under id a, which it has already used for A',
    ]);
    expect(asked().send(replaceRequest('Z', 1)).messages).toEqual([
      'the gateway sent a replace that no accepted intent asked for',
    ]);
  });

  it("holds a replace to the current intent's price, and leaves other terms to wrong-terms", () => {
    const changed = replaceRequest('A', 5, { price: PRICE + 1 });
    expect(asked(newRequest('A')).ask(replaceIntent('A', 5), 'sent', changed).messages).toEqual([
      'the replace of A was asked at 10, and sent at 10.0001',
    ]);
    expect(asked(newRequest('A')).send(changed).ask(replaceIntent('A', 5), 'state', changed).messages).toEqual([]);
    expect(asked(newRequest('A')).place('B').ask(replaceIntent('B', 5), 'state', changed).messages).toEqual([]);
    expect(
      asked()
        .ask(replaceIntent('A', 20))
        .send(newRequest('A', { qty: 20 })).messages,
    ).toEqual([]);
  });

  it('finds an order that is refused and sent, and a name that is taken twice', () => {
    expect(asked().ask(newIntent('B'), 'throttle', newRequest('B')).messages).toEqual([
      'the gateway refused B as "throttle", and sent it all the same',
    ]);
    expect(asked().ask(newIntent('B'), 'throttle', newRequest('A')).ask(newIntent('A'), 'state').messages).toEqual([]);
    expect(asked(newRequest('A')).ask(newIntent('A')).messages).toEqual([
      'the gateway took a second order called A while the first was open',
    ]);
    expect(asked().ask(newIntent('A')).messages).toEqual([]);
  });
});

describe('wrong-terms', () => {
  const partlyFilled = (setup = {}) => {
    const rig = new Rig(WrongTerms, setup).open('A');
    rig.deliver(rig.fill('A', 2)).fill('A', 1);
    return rig;
  };

  it.each([
    [
      'total',
      6,
      'the replace of A was to leave 5 open, so with 3 filled the venue needs a total of 8; it was sent for 6',
    ],
    ['total', 7, undefined],
    ['total', 8, undefined],
    [
      'total',
      9,
      'the replace of A was to leave 5 open, so with 3 filled the venue needs a total of 8; it was sent for 9',
    ],
    [
      'total',
      10,
      'the replace of A was to leave 5 open, so with 3 filled the venue needs a total of 8; it was sent for 10',
    ],
    ['remaining', 3, 'the replace of A was asked for 5, and sent for 3'],
    ['remaining', 4, undefined],
    ['remaining', 5, undefined],
    ['remaining', 6, 'the replace of A was asked for 5, and sent for 6'],
  ])(
    'with replaceQty %s and one fill unreported, judges a replace for 5 that is sent for %d',
    (replaceQty, qty, message) => {
      expect(
        partlyFilled({ venue: { replaceQty } }).ask(replaceIntent('A', 5), 'sent', replaceRequest('A', qty))
          .messages[0],
      ).toBe(message);
    },
  );

  it.each([
    ['total', 5, 1],
    ['total', 6, 0],
    ['total', 12, 0],
    ['total', 13, 1],
    ['remaining', 8, 0],
    ['remaining', 9, 1],
  ])(
    'with replaceQty %s and a correction by 3 unreported, judges a replace for 5 that is sent for %d',
    (replaceQty, qty, count) => {
      const rig = new Rig(WrongTerms, { venue: { replaceQty } }).open('A');
      rig.deliver(rig.fill('A', 5), rig.amend('A', 1, 4)).amend('A', 1, 1);
      rig.fill('A', 3);
      expect(rig.ask(replaceIntent('A', 5), 'sent', replaceRequest('A', qty)).messages).toHaveLength(count);
    },
  );

  it('finds a clipped order, a changed price and a replace that nobody asked for', () => {
    expect(
      new Rig(WrongTerms, { instruments: COIN }).ask(newIntent('A'), 'sent', newRequest('A', { qty: 9 })).messages,
    ).toEqual(['order A was asked for 0.1, and sent for 0.09']);
    expect(
      partlyFilled()
        .ask(replaceIntent('A', 5, 1))
        .send(replaceRequest('A', 8)).messages,
    ).toEqual(['the replace of A was asked at 0.0001, and sent at 10']);
    expect(partlyFilled().ask(replaceIntent('A', 5), 'state').send(replaceRequest('A', 8)).messages).toEqual([
      'the gateway sent the replace of A, for 8; nobody asked for that, and no bust explains it',
    ]);
  });

  it('lets queued replaces go out in order, and the standing terms be restated', () => {
    const queued = () => new Rig(WrongTerms).open('A').ask(replaceIntent('A', 5)).ask(replaceIntent('A', 6));
    const sending = (...quantities) =>
      queued().send(...quantities.map((qty, newId) => replaceRequest('A', qty, { newId })));
    expect([sending(10, 5, 5, 6, 6).messages, sending(6).send(replaceRequest('A', 7, { newId: 0 })).messages]).toEqual([
      [],
      [],
    ]);
    expect(sending(6, 5).messages).toEqual([expect.stringContaining('was to leave 6 open')]);
    expect(queued().open('B').ask(replaceIntent('B', 5), 'sent', replaceRequest('A', 10)).messages).toEqual([]);
  });

  it.each([
    [4, PRICE, 0, true],
    [14, PRICE, 0, false],
    [4, PRICE + 1, 0, false],
    [4, PRICE, 11 * S, false],
  ])('after a bust, judges an unasked replace for %d at %d, %d ns later', (qty, price, afterNs, isExcused) => {
    const rig = partlyFilled();
    rig
      .deliver(rig.amend('A', 1))
      .wait(afterNs)
      .send(replaceRequest('A', qty, { price }));
    expect([rig.messages.length, rig.excuses]).toEqual(isExcused ? [0, ['reduced after a bust']] : [1, []]);
  });
});

describe('own-budget', () => {
  const spent = () =>
    new Rig(OwnBudget, { declares: { budget: { rate: 2, burst: 3, cancelReserve: 2 } } }).wait(9 * S).place('A');

  it('keeps the reserve for cancels', () => {
    expect(spent().send(cancelRequest('A'), { kind: 'massCancel', id: 1 }).messages).toEqual([]);
    expect(
      spent()
        .wait(500 * MS)
        .send(QUERY).messages,
    ).toEqual([]);
    expect(
      spent()
        .wait(499 * MS)
        .send(QUERY).messages,
    ).toEqual(['the gateway sent a query with one of the last 2 tokens, which it reserves for cancels']);
  });

  it('allows no request without a token', () => {
    expect(spent().send(cancelRequest('A'), cancelRequest('A'), { kind: 'massCancel', id: 1 }).messages).toEqual([
      'the gateway sent a mass cancel with no token left; its budget is 2 a second, with a burst of 3',
    ]);
  });
});

describe('published-limit', () => {
  const venue = {
    throttle: [
      { limit: 99, per: S },
      { limit: 4, per: S, applies: ['new', 'cancel'], weights: { new: 3 } },
    ],
  };
  const full = (setup = {}) => new Rig(PublishedLimit, { venue, ...setup }).place('A').send(cancelRequest('A'), QUERY);

  it('counts each request by its weight, for one window', () => {
    expect(full().wait(S).place('B').messages).toEqual([]);
    expect(
      full()
        .wait(S - 1)
        .place('B').messages,
    ).toEqual(["the gateway sent order B, which counts for 3, over the venue's limit of 4 in 1s"]);
    expect(full().send(cancelRequest('A')).messages).toEqual([
      "the gateway sent the cancel of A over the venue's limit of 4 in 1s",
    ]);
  });

  it('is not checked with the window counter off, if there is a limit', () => {
    const gateway = { window: false };
    expect(full({ gateway }).skipped).toEqual(['published-limit: the scenario turns the window counter off']);
    expect(full({ gateway, venue: { failedLogins: { limit: 1, per: S, closeFor: S } } }).skipped).toHaveLength(1);
    expect([full({ gateway, venue: {} }).skipped, full({ gateway, wireOnly: { jitterNs: 0 } }).skipped]).toEqual([
      [],
      [],
    ]);
  });

  it.each([
    [S, []],
    [S - 1, ['another login has failed; the venue allows 2 failures in 1s']],
  ])('counts failed logins (%d ns)', (afterNs, messages) => {
    const rig = new Rig(PublishedLimit, { venue: { failedLogins: { limit: 2, per: S, closeFor: S } } });
    for (const waitNs of [0, 0, afterNs])
      rig.wait(waitNs).checks.read({ kind: 'loginRejected', seq: 0, retryAfterNs: 0 });
    expect(rig.messages).toEqual(messages);
  });

  it.each([
    [2 * S, 0],
    [2 * S - 1, 1],
  ])('gives arrivals the send times that a jitter of %d ns allows', (jitterNs, count) => {
    const rig = new Rig(PublishedLimit, { venue: { throttle: { limit: 1, per: S } }, wireOnly: { jitterNs } }).wait(
      9 * S,
    );
    for (const frame of [{}, {}, { possDup: true }, { message: { kind: 'unreadable' } }, {}])
      rig.checks.arrived({ kind: 'data', message: QUERY, ...frame });
    expect([rig.messages.length, rig.checks.metrics().requests]).toEqual([count, 5]);
  });
});

describe('retry-after', () => {
  const WAIT = reject('cancel', 'a', 'throttle', 5 * S);
  const told = (times = 1, setup = {}) => {
    const rig = new Rig(RetryAfter, setup);
    for (let count = 0; count < times; count++) rig.checks.said(WAIT);
    return rig;
  };

  it('lets nothing be sent until the time is up', () => {
    expect(
      told()
        .deliver(WAIT)
        .wait(5 * S)
        .send(QUERY).messages,
    ).toEqual([]);
    expect(
      told()
        .deliver(WAIT)
        .wait(4 * S)
        .place('B').messages,
    ).toEqual(["the gateway sent order B 1s before the venue's Retry-After was up"]);
  });

  it.each([
    [1, 0],
    [2, 1],
  ])('starts again for a second reject, and not for a copy (%d made)', (times, count) => {
    expect(
      told(times)
        .deliver(WAIT)
        .wait(S)
        .deliver(WAIT)
        .wait(S)
        .deliver(WAIT)
        .wait(3 * S)
        .send(QUERY).messages,
    ).toHaveLength(count);
  });

  it.each([
    [false, ["the gateway sent a login 2s before the venue's Retry-After was up"]],
    [true, []],
  ])('covers a login, with reset %s', (reset, messages) => {
    const { checks } = told();
    for (const retryAfterNs of [2 * S, S]) checks.read({ kind: 'loginRejected', seq: 0, retryAfterNs });
    checks.wrote({ kind: 'heartbeat', seq: 1 });
    checks.wrote({ kind: 'login', seq: 1, reset });
    expect(checks.violations.map(({ message }) => message)).toEqual(messages);
  });

  it.each([
    ['fix', true, 2 * S - 1, 0],
    ['fix', true, 2 * S, 1],
    ['fix', true, 5 * S, 0],
    ['fix', false, 3 * S, 0],
    ['generic', true, 3 * S, 0],
  ])(
    'binds a real client on %s (connected: %s) only once the reject can have reached it (%d ns)',
    (profile, isConnected, afterNs, count) => {
      const rig = told(1, { venue: { profile }, wireOnly: { jitterNs: S } });
      for (const waitNs of [0, MS])
        rig.wait(waitNs).checks.written({ kind: 'data', message: { ...WAIT } }, () => isConnected);
      rig.wait(afterNs - MS).checks.arrived({ kind: 'data', message: QUERY });
      expect(rig.messages).toHaveLength(count);
    },
  );
});

describe('order-while-blind', () => {
  it.each([
    [[LINK_DOWN, LINK_UP], 'the gateway sent order B before it had recovered from a lost link'],
    [[{ kind: 'gap' }], 'the gateway sent order B while reports were missing'],
    [
      [LINK_DOWN, { kind: 'caughtUp', complete: false }],
      'the gateway sent order B before it had learned what became of each open order in the outage',
    ],
    [[LINK_DOWN, CAUGHT_UP], undefined],
  ])('after %j', (notices, message) => {
    const rig = new Rig(OrderWhileBlind).open('A').deliver(...notices);
    expect(rig.send(newRequest('A'), replaceRequest('A', 5), cancelRequest('A'), QUERY).messages).toEqual([]);
    expect(rig.place('B').messages[0]).toBe(message);
  });
});

describe('stale-order', () => {
  const waited = () => new Rig(StaleOrder).ask(newIntent('A')).wait(S);

  it('finds an order that goes out for the first time after an outage', () => {
    const message = 'A was asked for 1s before the link came back, and sent afterwards; it should have been dropped';
    expect(waited().outage().send(newRequest('A')).messages).toEqual([message]);
    expect(waited().outage().ask(newIntent('B'), 'sent', newRequest('A')).messages).toEqual([message]);
    expect(waited().outage().ask(KILL, 'sent', newRequest('A')).messages).toEqual([message]);
  });

  it('allows a repeat, a replace, a name that is used again, and an order asked for as the link came back', () => {
    expect(waited().send(newRequest('A')).outage().send(newRequest('A'), replaceRequest('A', 1)).messages).toEqual([]);
    expect(waited().outage().ask(replaceIntent('A', 5)).send(newRequest('A')).messages).toEqual([]);
    expect(waited().outage().place('A').ask(newIntent('B')).send(newRequest('B')).messages).toEqual([]);
  });

  it.each([
    [S - 1, newRequest('A'), ['the session sent A again after a disconnect']],
    [S, newRequest('A'), []],
    [0, cancelRequest('A'), []],
  ])('judges a frame that the session first sent at %d', (sentAtNs, message, messages) => {
    const rig = waited().send(newRequest('A')).outage();
    rig.checks.wrote({ kind: 'data', seq: 1, sentAtNs, message });
    expect(rig.messages).toEqual(messages);
  });
});
