import { describe, expect, it } from 'vitest';
import {
  COIN,
  cancelIntent,
  cancelRequest,
  KILL,
  LINK_DOWN,
  MS,
  newIntent,
  newRequest,
  QUERY,
  Rig,
  reject,
  replaceIntent,
  replaceRequest,
  S,
} from '../checks/testing/rig.js';
import { CancelHeldBack } from './cancel-held-back.js';
import { GroundlessRefusal } from './groundless-refusal.js';
import { KillSwitch } from './kill-switch.js';
import { UnaskedCancel } from './unasked-cancel.js';

describe('groundless-refusal', () => {
  const calm = (setup = {}) => new Rig(GroundlessRefusal, setup).open('A').wait(2 * S);
  const refusing = (rig, refusal, terms = {}) => rig.ask(newIntent('B', terms), refusal);

  it.each([
    ['killed', {}, 'there had been no kill'],
    ['offline', {}, 'the link was up, and any fault was long over'],
    ['backoff', {}, 'no slow answer called for a pause this long'],
    ['invalid', {}, 'its terms are valid, and nothing in declares.policies rules them out'],
    ['state', {}, 'no other order has that name'],
    [
      'throttle',
      {},
      "it declares no budget, and the scenario's (1000 a second, burst 1000) was unspent, and no venue limit was near",
    ],
    [
      'throttle',
      { declares: { budget: { rate: 7, burst: 9 } } },
      'its budget (7 a second, burst 9) was unspent, and no venue limit was near',
    ],
    ['exposure', {}, 'the position, the open orders and this one come to at most 20 long, and there is no limit'],
    [
      'exposure',
      { instruments: COIN, gateway: { maxLong: 0.2 }, declares: { policies: { maxOpenOrders: 2 } } },
      'the position, the open orders and this one come to at most 0.2 long, and the limit is 0.2; fewer than its 2 orders were open',
    ],
  ])('says why "%s" has no ground', (refusal, setup, why) => {
    expect(refusing(calm(setup), refusal).messages).toEqual([`order B was refused as "${refusal}", but ${why}`]);
  });

  it('judges a replace, and not the probe or a replace of an unknown order', () => {
    expect(calm().ask(newIntent(0), 'state').ask(replaceIntent('Z', 1), 'state').messages).toEqual([]);
    expect(calm().ask(newIntent(1), 'state').messages).toEqual([expect.stringContaining('order #1')]);
    expect(calm().ask(replaceIntent('A', 5), 'state').messages).toEqual([
      'the replace of A was refused as "state", but the order was working, with nothing pending',
    ]);
  });

  it('lists a refusal by rules of its own as not checked', () => {
    const rig = refusing(
      calm({ declares: { policies: { otherRefusals: { state: 'odd days', invalid: undefined } } } }),
      'state',
    );
    expect([rig.messages, rig.skipped]).toEqual([
      [],
      ['groundless-refusal (state): the gateway declares rules of its own: odd days'],
    ]);
  });
});

describe('cancel-held-back', () => {
  const working = (setup = {}) => new Rig(CancelHeldBack, setup).open('A').wait(2 * S);
  const refusing = (rig, refusal) => rig.ask(cancelIntent('A'), refusal).messages;

  it.each([
    ['backoff', ', which may never hold up a cancel'],
    ['exposure', ', which may never hold up a cancel'],
    ['throttle', ', though A was working and the budget had room for it'],
    ['offline', ', though A was working and the link was up'],
    ['state', ', though A was working and the link was up'],
  ])('finds a cancel or mass cancel refused as "%s"', (refusal, why) => {
    expect(refusing(working(), refusal)).toEqual([`the cancel of A was refused as "${refusal}"${why}`]);
    expect(working().ask({ kind: 'cancelAll' }, refusal).messages).toEqual([
      `a mass cancel was refused as "${refusal}"${why}`,
    ]);
  });

  it.each([
    ['closed', (rig) => rig.cancel('A')],
    ['being cancelled', (rig) => rig.ask(cancelIntent('A'))],
    ['covered by a mass cancel on the wire', (rig) => rig.send({ kind: 'massCancel', id: 1 })],
    ['being replaced', (rig) => rig.send(replaceRequest('A', 5))],
    ['waiting for a replace', (rig) => rig.ask(replaceIntent('A', 5))],
    ['reopened', (rig) => rig.fill('A', 10) && rig.amend('A', 1, 0, { reopens: true })],
    ['under a kill', (rig) => rig.ask(KILL)],
    ['behind a gap', (rig) => rig.deliver({ kind: 'gap' })],
  ])('accepts any other reason for an order that is %s', (_, act) => {
    const rig = working();
    act(rig);
    expect(refusing(rig, 'state')).toEqual([]);
  });

  it("lets the gateway's own view take an excuse away, and never give one", () => {
    for (const A of ['live', 'partial'])
      expect(refusing(working().ask(replaceIntent('A', 5)).show({ states: { A } }), 'state')).toHaveLength(1);
    expect(refusing(working().show({ states: { A: 'pendingCancel' } }), 'state')).toHaveLength(1);
    const unanswered = new Rig(CancelHeldBack).place('A').show({ states: { A: 'live' } });
    unanswered.ack('A');
    expect(refusing(unanswered, 'state')).toEqual([]);
    expect(
      working().ask({ kind: 'cancelAll', side: 'sell' }, 'state').ask(cancelIntent('Z'), 'state').messages,
    ).toEqual([]);
  });

  it.each([
    ['an outage', (rig) => rig.outage(), ['offline', 'throttle']],
    ['an outage and a new order', (rig) => rig.outage().place('B').wait(S), []],
    ['a rate reject', (rig) => rig.deliver(reject('new', 'z', 'throttle')), ['offline', 'throttle']],
    [
      'a Retry-After and a new order',
      (rig) =>
        rig
          .deliver(reject('new', 'z', 'other', 2 * S))
          .place('B')
          .wait(S),
      ['throttle'],
    ],
    ['another request', (rig) => rig.send(QUERY).wait(2 * MS - 1), ['throttle']],
    ['another request and a pause', (rig) => rig.send(QUERY).wait(2 * MS), []],
  ])('after %s accepts only some reasons', (_, act, accepted) => {
    expect(
      ['offline', 'throttle', 'state'].filter((refusal) => refusing(act(working()), refusal).length === 0),
    ).toEqual(accepted);
  });

  it.each([
    [13, 2 * S + 1, 1],
    [12, 2 * S + 1, 0],
    [13, 2 * S, 0],
    [600, 2 * S + 1, 0],
  ])('judges refusals that go on while %d requests go out in %d ns', (requestCount, afterNs, count) => {
    const rig = working().send(QUERY);
    refusing(rig, 'throttle');
    expect(refusing(rig.wait(afterNs).send(...Array(requestCount).fill(QUERY)), 'throttle')).toHaveLength(count);
  });

  const taken = (setup = {}) => working(setup).ask(cancelIntent('A'));
  const sentAfter = (rig, afterNs) => rig.wait(afterNs).send(cancelRequest('A')).messages;

  it('gives a cancel 2 s, which a second intent does not put off', () => {
    expect(sentAfter(taken(), 2 * S)).toEqual([]);
    expect(
      sentAfter(
        taken()
          .wait(2 * S)
          .ask(cancelIntent('A')),
        S,
      ),
    ).toEqual(['the cancel of A was not sent for 3s in which it could have been; the limit is 2s']);
    const filled = taken().wait(3 * S);
    filled.fill('A', 10);
    expect(filled.messages).toHaveLength(1);
  });

  it.each([
    ['refused', (rig) => rig.send(cancelRequest('A')).wait(S).deliver(reject('cancel', 'a')), 10],
    [
      'refused twice',
      (rig) =>
        rig
          .send(cancelRequest('A'))
          .deliver(reject('cancel', 'a'))
          .send(cancelRequest('A'))
          .wait(S)
          .deliver(reject('cancel', 'a'), reject('cancel', 'a')),
      20,
    ],
    [
      'refused as a mass cancel',
      (rig) => rig.send({ kind: 'massCancel', id: 7 }).wait(S).deliver(reject('massCancel', 7)),
      10,
    ],
    [
      'lost',
      (rig) => rig.send(cancelRequest('A')).wait(S).checks.faultInjected({ verb: 'drop' }, cancelRequest('A')),
      10,
    ],
    [
      'lost as a mass cancel',
      (rig) =>
        rig
          .send({ kind: 'massCancel', id: 7 })
          .wait(S)
          .checks.faultInjected({ verb: 'drop' }, { kind: 'massCancel', id: 7 }),
      10,
    ],
    [
      'cut off by an outage',
      (rig) =>
        rig
          .send(cancelRequest('A'))
          .wait(S)
          .outage()
          .wait(10_006 * MS),
      10,
    ],
  ])('gives a cancel that was %s longer', (_, fail, seconds) => {
    const failed = () => {
      const rig = taken();
      fail(rig);
      return rig;
    };
    expect(sentAfter(failed(), seconds * S)).toEqual([]);
    expect(sentAfter(failed(), (seconds + 1) * S)).toEqual([
      `the cancel of A was refused or lost, and not sent again for ${seconds + 1}s in which it could have been; the limit is ${seconds}s`,
    ]);
  });

  it('times a cancel from the answer that it waits for, which may take 10 s', () => {
    const unanswered = (afterNs) => {
      const rig = new Rig(CancelHeldBack).place('A').wait(S).ask(cancelIntent('A'));
      rig.ack('A');
      return rig.wait(afterNs).deliver({ kind: 'openOrders', queryId: 1, orders: [rig.view('A')] });
    };
    expect(sentAfter(unanswered(10 * S), 2 * S)).toEqual([]);
    expect(sentAfter(unanswered(S), 2 * S + 1)).toHaveLength(1);
    expect(unanswered(10 * S + 1).messages).toHaveLength(1);
  });

  it('does not time a cancel while a bust is unreported', () => {
    const rig = working();
    rig.fill('A', 1);
    const bust = rig.amend('A', 1);
    expect(
      rig
        .ask(cancelIntent('A'))
        .wait(99 * S)
        .deliver(bust).messages,
    ).toEqual([]);
    expect(sentAfter(rig, 3 * S)).toHaveLength(1);
  });

  it.each([
    [12, 0],
    [13, 1],
  ])('stops taking a busy budget as an excuse after 12 other requests (%d)', (requestCount, count) => {
    const rig = taken({ gateway: { rate: 2, burst: 100 } });
    for (let index = 0; index < requestCount; index++) rig.send(QUERY).wait(500 * MS);
    expect(sentAfter(rig, 0)).toHaveLength(count);
  });

  it.each([
    [3 * S, 0],
    [3 * S + 3 * MS, 1],
  ])('leaves out up to 1 s of waiting for the answer to another cancel (%d ns)', (afterNs, count) => {
    const rig = working()
      .open('B')
      .wait(S)
      .ask({ kind: 'cancelAll' })
      .send(cancelRequest('B'))
      .wait(2 * S);
    expect(sentAfter(rig.deliver(rig.cancel('B')), afterNs - 2 * S)).toHaveLength(count);
  });
});

describe('unasked-cancel', () => {
  const working = (setup = {}) => new Rig(UnaskedCancel, setup).open('A').wait(S);
  const cancelling = (rig) => rig.send(cancelRequest('A'), cancelRequest('A'));
  const NO_GROUND =
    'A 1s after it was asked for; nobody asked for that, and no outage, bust or declared policy explains it';

  it('says how the order was cancelled', () => {
    expect(cancelling(working()).messages).toEqual([`the gateway cancelled ${NO_GROUND}`]);
    expect(working().ask({ kind: 'cancelAll', side: 'sell' }, 'sent', { kind: 'massCancel', id: 1 }).messages).toEqual([
      `the gateway's mass cancel covered ${NO_GROUND}`,
    ]);
    expect(working().ask(replaceIntent('A', 5), 'throttle', cancelRequest('A')).messages).toEqual([
      `the gateway refused a replace, and cancelled ${NO_GROUND}`,
    ]);
    expect(working().ask(cancelIntent('B'), 'sent', cancelRequest('A')).messages).toHaveLength(1);
    expect(working().open('B').ask(replaceIntent('B', 5), 'sent', cancelRequest('A')).messages).toHaveLength(1);
    expect(cancelling(working({ declares: { policies: { maxOrderAgeNs: 2 * S } } })).messages[0]).toMatch(
      /and it declares a maxOrderAgeNs of 2s$/,
    );
  });

  it.each([cancelIntent('A'), { kind: 'cancelAll', symbol: 'XYZ' }, KILL])('needs no excuse for %j', (intent) => {
    for (const rig of [working().ask(intent, 'sent', cancelRequest('A')), cancelling(working().ask(intent))])
      expect([rig.messages, rig.excuses]).toEqual([[], []]);
  });

  const lateAck = (rig) => rig.place('B').wait(S).deliver(rig.ack('B'));

  it.each([
    ['cancelled after an outage', (rig) => rig.deliver(LINK_DOWN).wait(99 * S)],
    [
      'cancelled after an outage',
      (rig) =>
        rig
          .outage()
          .place('B')
          .wait(10 * S),
    ],
    ['cancelled after a bust', (rig) => rig.deliver(rig.fill('A', 1), rig.amend('A', 1)).wait(10 * S)],
    ['cancelled while unanswered', (rig) => rig.place('B').wait(500 * MS)],
    ['cancelled while unanswered', (rig) => rig.send(replaceRequest('A', 5)).wait(99 * S)],
    ['cancelled while unanswered', (rig) => lateAck(rig).wait(10 * S)],
    ['cancelled while unanswered', (rig) => rig.send(newRequest('A')).step({ verb: 'halt', for: 0 })],
    ['replaced by a cancel and a new order', (rig) => rig.ask(replaceIntent('A', 5))],
    ['replaced by a cancel and a new order', (rig) => rig.ask(replaceIntent('A', 5), 'sent', cancelRequest('A'))],
    [undefined, (rig) => rig.outage().wait(11 * S)],
    [
      undefined,
      (rig) =>
        rig
          .deliver(rig.fill('A', 1), rig.amend('A', 1))
          .wait(11 * S)
          .step({ verb: 'halt', for: 0 }),
    ],
    [undefined, (rig) => rig.place('B').wait(500 * MS - 1)],
    [undefined, (rig) => rig.place('B').wait(10 * S + 1)],
    [undefined, (rig) => rig.ask(newIntent('B')).wait(S)],
    [undefined, (rig) => lateAck(rig).wait(11 * S)],
  ])('is excused once as %s (case %#)', (excuse, act) => {
    const rig = cancelling(act(working()));
    expect([rig.messages.length, rig.checks.counts().excused]).toEqual(
      excuse ? [0, { [excuse]: { count: 1, order: 'A' } }] : [1, {}],
    );
  });

  it('is not excused by an outage or a bust from before the order', () => {
    const rig = new Rig(UnaskedCancel).open('B');
    expect(
      cancelling(rig.deliver(rig.fill('B', 1), rig.amend('B', 1)).outage().wait(1).open('A')).messages,
    ).toHaveLength(1);
  });

  it('follows a declared policy', () => {
    expect(cancelling(working({ declares: { policies: { maxOrderAgeNs: S } } })).excuses).toEqual([
      'cancelled by a declared policy',
    ]);
    const rig = cancelling(working({ declares: { policies: { otherCancels: 'at noon' } } }));
    expect([rig.messages, rig.skipped]).toEqual([
      [],
      ['unasked-cancel (own cancels): the gateway declares rules of its own: at noon'],
    ]);
  });
});

describe('kill-switch', () => {
  const working = () => new Rig(KillSwitch, { declares: { supports: ['kill'] } }).open('A').wait(S);

  it.each([
    [(rig) => rig.ask(KILL, 'offline'), 'the kill was refused as "offline"; a kill may never be refused'],
    [(rig) => rig.ask(KILL).place('B'), 'the gateway sent order B after the kill'],
    [(rig) => rig.ask(KILL).send(replaceRequest('A', 1)), 'the gateway sent the replace of A after the kill'],
    [
      (rig) =>
        rig
          .ask(KILL)
          .send(newRequest('A'), QUERY)
          .wait(2 * S)
          .send(cancelRequest('A')),
      undefined,
    ],
    [
      (rig) =>
        rig
          .ask(KILL)
          .wait(3 * S)
          .send(cancelRequest('A')),
      'after the kill, the cancel of A was not sent for 3s in which it could have been; the limit is 2s',
    ],
    [
      (rig) =>
        rig
          .ask(cancelIntent('A'))
          .wait(3 * S)
          .send(cancelRequest('A'))
          .timeOut(),
      undefined,
    ],
    [(rig) => rig.ask(KILL).timeOut(), 'A is still working after the kill'],
  ])('case %#', (act, message) => expect(act(working()).messages[0]).toBe(message));

  it('times the cancel of an order that a bust reopens from when the bust is reported', () => {
    const rig = working();
    const bust = rig.deliver(rig.fill('A', 10)).ask(KILL).amend('A', 1, 0, { reopens: true });
    expect(
      rig
        .wait(99 * S)
        .deliver(bust)
        .wait(3 * S)
        .send(cancelRequest('A')).messages,
    ).toEqual([expect.stringContaining('not sent for 3s')]);
  });
});
