import { describe, expect, it } from 'vitest';
import {
  CAUGHT_UP,
  COIN,
  cancelIntent,
  cancelRequest,
  KILL,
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
import { CancelAbandoned } from '../invariants/cancel-abandoned.js';
import { IntentDropped } from '../invariants/intent-dropped.js';
import { UnaskedCancel } from '../invariants/unasked-cancel.js';
import { UnfaithfulRequest } from '../invariants/unfaithful-request.js';
import { WorstCaseLimit } from '../invariants/worst-case-limit.js';
import { WrongTerms } from '../invariants/wrong-terms.js';

const secondOrder = (qty = 5) => newRequest('A', { id: 'a2', qty });

describe('an intent has gone out', () => {
  it.each([
    [newIntent('B'), [newRequest('B')], true],
    [newIntent('B'), [newRequest('B'), newRequest('A')], true],
    [newIntent('B'), [newRequest('A')], false],
    [newIntent('B'), [cancelRequest('A')], false],
    [replaceIntent('A', 5), [cancelRequest('A')], true],
    [replaceIntent('A', 5), [], false],
  ])('if for %j the gateway sends %j: %s', (intent, requests, expected) => {
    expect(new Rig().open('A').ask(intent, 'sent', ...requests).facts.intents.hasGoneOut).toBe(expected);
  });

  it('or else waits in a queue on the grounds that a throttle has', () => {
    const groundAfter = (afterNs) => new Rig().open('A').wait(afterNs).ask(newIntent('B')).facts.refusals.ground;
    expect([groundAfter(0), groundAfter(S), new Rig().open('A').place('B').facts.refusals.ground]).toEqual([
      'allowed',
      undefined,
      undefined,
    ]);
  });
});

describe('an order has to close', () => {
  const mustClose = (rig) => rig.timeOut().messages.some((message) => message.includes('was to be cancelled'));
  const cancelled = () => new Rig(CancelAbandoned).open('A').send(cancelRequest('A'));

  it('not after a kill, which has a check of its own', () => {
    expect(mustClose(new Rig(CancelAbandoned).open('A').ask(KILL))).toBe(false);
  });

  it('though a fill of it is busted while it works', () => {
    const rig = cancelled();
    rig.fill('A', 1);
    rig.amend('A', 1, 0, { reopens: true });
    expect(mustClose(rig)).toBe(true);
  });

  it('only once, though a bust then reopens it', () => {
    const rig = cancelled();
    rig.fill('A', 10);
    rig.amend('A', 1, 0, { reopens: true });
    expect(mustClose(rig)).toBe(false);
  });

  it('not for a cancel that came between its last fill and the bust that reopens it', () => {
    const rig = new Rig(CancelAbandoned).open('A');
    rig.fill('A', 10);
    rig.ask(cancelIntent('A')).amend('A', 1, 0, { reopens: true });
    expect(mustClose(rig)).toBe(false);
  });

  it('though a second order is sent in its place', () => {
    expect(mustClose(cancelled().send(secondOrder()))).toBe(true);
  });

  it.each([
    [1, true],
    [0, false],
  ])('if it was unanswered and goes again, asked for %d ns before the link came back: %s', (beforeNs, expected) => {
    const rig = new Rig(CancelAbandoned, { venue: { queries: { requestTtl: S, lag: 0 } } }).place('A').wait(beforeNs);
    rig.outage().send(newRequest('A')).ack('A');
    expect(mustClose(rig)).toBe(expected);
  });

  it('not if the venue rejects it', () => {
    const rig = new Rig(CancelAbandoned).place('A').ask(cancelIntent('A'));
    expect(mustClose(rig.deliver(rig.rejectNew('A')))).toBe(false);
  });
});

describe('a total that only restates an order may pass the limit by a bust', () => {
  /** The limit is 20, and the bust of a sale of 5 has left the position able to reach 15 and what A has open. */
  const overLimit = (act) => {
    const rig = new Rig(WorstCaseLimit, { gateway: { maxLong: 20 } }).open('S', { side: 'sell', qty: 5 });
    rig.deliver(rig.fill('S', 5)).open('B', { qty: 11 }).open('A');
    act(rig);
    return rig.deliver(rig.amend('S', 1), rig.cancel('A', 1));
  };
  const nothing = () => {};

  it.each([
    ['it was placed', nothing, 10],
    ['a replace for less was refused', (rig) => rig.send(replaceRequest('A', 1, { newId: 'x' })), 10],
    ['a fill', (rig) => rig.fill('A', 2), 10],
    ['a fill was corrected upwards', (rig) => rig.fill('A', 2) && rig.amend('A', 2, 4), 12],
  ])('up to its largest total after %s', (_, act, totalQty) => {
    expect(overLimit(act).send(replaceRequest('A', totalQty)).messages).toEqual([]);
    expect(overLimit(act).send(replaceRequest('A', totalQty + 1)).messages).toHaveLength(1);
  });
});

describe('the terms of a request', () => {
  it('may be those of any replace that waits', () => {
    const rig = new Rig(WrongTerms).open('A').ask(replaceIntent('A', 5));
    expect(rig.ask(replaceIntent('A', 6), 'sent', replaceRequest('A', 5)).messages).toEqual([]);
  });

  it("may be the order's own, if it goes out from a queue as a replace is asked for", () => {
    expect(
      new Rig(WrongTerms).ask(newIntent('A')).ask(replaceIntent('A', 5), 'sent', newRequest('A')).messages,
    ).toEqual([]);
  });

  it('may be as much as before, and not a new order, soon after a bust', () => {
    const busted = () => {
      const rig = new Rig(WrongTerms).open('A').ask(replaceIntent('A', 5), 'sent', replaceRequest('A', 5)).open('B');
      return rig.deliver(rig.fill('B', 1), rig.amend('B', 1));
    };
    expect(busted().send(replaceRequest('A', 10, { newId: 'x' })).excuses).toEqual(['reduced after a bust']);
    expect(busted().send(newRequest('A', { id: 'x', qty: 1 })).messages).toHaveLength(1);
  });

  it('are faithful in a replace at the price that was asked', () => {
    const rig = new Rig(UnfaithfulRequest).open('A').ask(replaceIntent('A', 5), 'sent', replaceRequest('A', 5));
    expect(rig.ask(cancelIntent('A')).messages).toEqual([]);
  });
});

describe('a queued intent', () => {
  const queued = (setup = {}) => new Rig(IntentDropped, setup).open('A').wait(S).ask(replaceIntent('A', 5));
  const isDue = (rig) => rig.facts.queue.firstUnsent() !== undefined;

  it('is due though another order goes out in its turn', () => {
    expect(isDue(new Rig().ask(newIntent('A')).ask(newIntent('B'), 'sent', newRequest('A')))).toBe(true);
  });

  it('is due after a mass cancel of the other side, or notices that tell of no new outage', () => {
    expect(isDue(queued().ask({ kind: 'cancelAll', side: 'sell' }).deliver(LINK_UP, CAUGHT_UP))).toBe(true);
    expect(isDue(queued().ask({ kind: 'cancelAll', side: 'buy' }))).toBe(false);
  });

  it('is due after a refused replace, though the gateway has sent a cancel for it', () => {
    expect(isDue(queued().send(cancelRequest('A')).deliver(reject('replace', 'a')))).toBe(true);
  });

  it('is due once its cancel has worked, though a repeat of the cancel is refused', () => {
    const rig = queued().send(cancelRequest('A'));
    expect(isDue(rig.deliver(rig.cancel('A'), reject('cancel', 'a', 'tooLate')))).toBe(true);
  });

  it('is due after its cancel, whatever had filled before it was asked for', () => {
    const rig = new Rig().open('A');
    rig.deliver(rig.fill('A', 3)).ask(replaceIntent('A', 5), 'sent', cancelRequest('A'));
    expect(isDue(rig.deliver(rig.cancel('A')))).toBe(true);
  });

  it('need not go out if it restates an order that has filled in part', () => {
    const rig = new Rig().open('A');
    rig.fill('A', 3);
    expect(isDue(rig.ask(replaceIntent('A', 10)))).toBe(false);
  });

  it('keeps the first excuse that it had', () => {
    const rig = new Rig(IntentDropped).open('A').deliver(LINK_DOWN).ask(newIntent('B'));
    rig.deliver(rig.fill('A', 1), rig.amend('A', 1)).checks.finish(true);
    expect(rig.excuses).toEqual(['dropped after an outage']);
  });

  it('may be dropped by an alert that names it, if it could have been refused', () => {
    const dropped = (terms, message, setup = {}) =>
      !isDue(new Rig(null, setup).ask(newIntent('B.1', terms)).alert('overdue', message));
    expect(dropped({}, 'dropped B.1', { gateway: { maxLong: 5 } })).toBe(true);
    expect(dropped({}, 'dropped Bx1', { gateway: { maxLong: 5 } })).toBe(false);
    expect(dropped({ qty: 7 }, 'dropped B.1', { instruments: COIN })).toBe(true);
    expect(dropped({ price: 0 }, 'dropped B.1')).toBe(true);
    expect(dropped({}, 'dropped B.1')).toBe(false);
  });
});

describe('a cancel that nobody asked for', () => {
  const working = (setup = {}) =>
    new Rig(UnaskedCancel, setup)
      .wait(9 * S)
      .open('A')
      .wait(S);

  it('needs no excuse if the order has closed', () => {
    const rig = working();
    rig.cancel('A');
    expect([rig.send(cancelRequest('A')).messages, rig.excuses]).toEqual([[], []]);
  });

  it('is judged by the age of the order', () => {
    const rig = working({ declares: { policies: { maxOrderAgeNs: 2 * S } } }).send(cancelRequest('A'));
    expect(rig.messages).toEqual([expect.stringContaining('cancelled A 1s after it was asked for')]);
  });

  it('carries out an earlier replace, if the current one is refused', () => {
    const rig = working().ask(replaceIntent('A', 5)).ask(replaceIntent('A', 6), 'state', cancelRequest('A'));
    expect([rig.messages, rig.excuses]).toEqual([[], ['replaced by a cancel and a new order']]);
  });

  it('is put down to an outage rather than to a replace that waits', () => {
    expect(working().ask(replaceIntent('A', 5)).outage().send(cancelRequest('A')).excuses).toEqual([
      'cancelled after an outage',
    ]);
  });

  it.each([
    ['reported', (report) => report],
    ['copied', (report) => ({ kind: 'copy', report })],
  ])('is excused from when a correction is %s', (_, messageOf) => {
    const rig = working();
    const correction = rig.deliver(rig.fill('A', 2)).amend('A', 1, 1);
    rig
      .wait(99 * S)
      .deliver(messageOf(correction))
      .send(cancelRequest('A'));
    expect(rig.excuses).toEqual(['cancelled after a bust']);
  });

  it('is not excused by the copy of a fill', () => {
    const rig = working();
    expect(rig.deliver({ kind: 'copy', report: rig.fill('A', 1) }).send(cancelRequest('A')).messages).toHaveLength(1);
  });
});

describe('an order that was cancelled for a replace', () => {
  const isAtRest = (state, act) => {
    const rig = new Rig().open('A').ask(replaceIntent('A', 5), 'sent', cancelRequest('A'));
    act(rig.deliver(rig.cancel('A')));
    return rig.show({ states: { A: state } }).checks.isAtRest;
  };
  const lose = (rig) => rig.send(secondOrder()).outage();

  it('may be shown as rejected if the new order never got to the venue', () => {
    expect(['rejected', 'cancelled', 'filled'].map((state) => isAtRest(state, lose))).toEqual([true, true, false]);
  });

  it('may not if the new order was cancelled, or a replace request went out', () => {
    const cancel = (rig) => rig.send(secondOrder()).deliver(rig.ack('A', { id: 'a2', qty: 5 }), rig.cancel('A'));
    expect(isAtRest('rejected', cancel)).toBe(false);
    expect(isAtRest('rejected', (rig) => rig.send(replaceRequest('A', 5)))).toBe(false);
  });
});
