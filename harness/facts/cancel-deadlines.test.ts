import { describe, expect, it } from 'vitest';
import {
  CAUGHT_UP,
  cancelIntent,
  cancelRequest,
  KILL,
  MS,
  newRequest,
  QUERY,
  Rig,
  reject,
  S,
} from '../checks/testing/rig.js';
import { CancelHeldBack } from '../invariants/cancel-held-back.js';
import { KillSwitch } from '../invariants/kill-switch.js';

const MASS_CANCEL = { kind: 'massCancel', id: 7 };
const working = (setup = {}) => new Rig(CancelHeldBack, setup).open('A').wait(2 * S);
const cancelling = (setup = {}) => working(setup).ask(cancelIntent('A'), 'sent', cancelRequest('A')).wait(S);
const sentAfter = (rig, afterNs) => rig.wait(afterNs).send(cancelRequest('A')).messages;
const reopen = (rig) => rig.deliver(rig.fill('A', 10)).amend('A', 1, 0, { reopens: true });

describe('a cancel has no deadline', () => {
  it.each([
    ['one is on the wire', () => cancelling().ask(cancelIntent('A'))],
    ['it was refused by the gateway', () => working().send(QUERY).ask(cancelIntent('A'), 'throttle')],
    ['the intent named another order', () => working().ask(cancelIntent('Z'))],
    [
      'a query was lost',
      () => cancelling(),
      (rig) => rig.checks.faultInjected({ verb: 'drop' }, { kind: 'queryStatus', id: 'a' }),
    ],
    ['a query was refused', () => cancelling().deliver(reject('queryStatus', 'a'))],
    ['a query has followed it', () => cancelling().send({ kind: 'queryStatus', id: 'a' }).ask(cancelIntent('A'))],
    ['reports went missing', () => cancelling().deliver({ kind: 'gap' }, CAUGHT_UP)],
    [
      'the venue refused one that nobody asked for',
      () => working().send(cancelRequest('A')).deliver(reject('cancel', 'a')),
    ],
    ['the order has closed', () => working(), (rig) => rig.cancel('A') && rig.ask(cancelIntent('A'))],
    [
      'the gateway may take the order to be closed',
      () => working(),
      (rig) => {
        const bust = reopen(rig);
        rig.ask(cancelIntent('A')).deliver(bust);
      },
    ],
    [
      'a mass cancel was refused, and left out an order that seemed closed',
      () => working(),
      (rig) => {
        const bust = reopen(rig);
        rig.ask({ kind: 'cancelAll' }, 'sent', MASS_CANCEL).deliver(bust, reject('massCancel', 7));
      },
    ],
  ])('if %s', (_, start, act = () => {}) => {
    const rig = start();
    act(rig);
    expect(sentAfter(rig, 999 * S)).toEqual([]);
  });

  it('once the gateway knows that the order never got to the venue', () => {
    const rig = new Rig(CancelHeldBack).place('A').ask(cancelIntent('A')).outage();
    expect(sentAfter(rig.deliver({ kind: 'openOrders', queryId: 1, orders: [] }), 999 * S)).toEqual([]);
  });
});

describe("a cancel's deadline", () => {
  it('is not started again by a second copy of the reject of a mass cancel', () => {
    const rig = working().ask({ kind: 'cancelAll' }, 'sent', MASS_CANCEL).deliver(reject('massCancel', 7));
    expect(sentAfter(rig.send(cancelRequest('A')).deliver(reject('massCancel', 7)), 999 * S)).toEqual([]);
  });

  it('runs for an order that has been sent again since its last cancel', () => {
    expect(sentAfter(cancelling().send(newRequest('A')).ask(cancelIntent('A')), 3 * S)).toHaveLength(1);
  });

  it('is not put off by a message that leaves the order unanswered', () => {
    const rig = new Rig(CancelHeldBack)
      .place('A')
      .wait(S)
      .ask(cancelIntent('A'))
      .wait(6 * S);
    expect(sentAfter(rig.deliver({ kind: 'openOrders', queryId: 1, orders: [] }), 6 * S)).toHaveLength(1);
  });

  it('allows a repeat the time to find out that the first was lost', () => {
    const refused = () => cancelling({ venue: { queries: { requestTtl: S, lag: S } } }).deliver(reject('cancel', 'a'));
    expect(sentAfter(refused(), 14 * S)).toEqual([]);
    expect(sentAfter(refused(), 15 * S)).toEqual([expect.stringContaining('the limit is 14s')]);
  });

  it('allows a repeat its turn in a budget that the gateway keeps busy', () => {
    const rig = cancelling({ gateway: { rate: 2, burst: 100 } })
      .open('B')
      .deliver(reject('cancel', 'a'));
    for (let count = 0; count < 40; count++) rig.send(QUERY).wait(500 * MS);
    expect(sentAfter(rig, 0)).toEqual([expect.stringMatching(/for 20s .* the limit is 17s$/)]);
  });

  it('does not count requests that a window with no room for a cancel had room for', () => {
    const throttle = { limit: 4, per: 10 * S, applies: ['cancel'] };
    const rig = working({ venue: { throttle } }).send(cancelRequest('Y'), cancelRequest('Z')).ask(cancelIntent('A'));
    for (let count = 0; count < 20; count++) rig.send(QUERY).wait(500 * MS);
    expect(sentAfter(rig, 0)).toEqual([]);
  });

  it('leaves out the wait for an answer to another cancel, and no more', () => {
    const waited = () => {
      const rig = working()
        .open('B')
        .wait(S)
        .ask({ kind: 'cancelAll' })
        .send(cancelRequest('B'))
        .wait(100 * MS);
      return rig.deliver(rig.cancel('B'));
    };
    expect(sentAfter(waited(), 2 * S)).toEqual([]);
    expect(sentAfter(waited(), 2100 * MS)).toHaveLength(1);
  });

  it('does not leave out the wait for a cancel from before it was asked for', () => {
    const rig = working().open('B').ask(cancelIntent('B'), 'sent', cancelRequest('B')).wait(S).ask(cancelIntent('A'));
    expect(sentAfter(rig.deliver(rig.cancel('B')), 2500 * MS)).toHaveLength(1);
  });
});

describe('after a kill', () => {
  const killable = () => new Rig(KillSwitch, { declares: { supports: ['kill'] } }).open('A').wait(S);

  it('an order that a bust had already reopened is timed from the report of the bust', () => {
    const rig = killable();
    const bust = reopen(rig);
    expect(sentAfter(rig.ask(KILL).deliver(bust), 3 * S)).toHaveLength(1);
  });

  it('a refused cancel of an order that a bust reopened has to be repeated', () => {
    const rig = killable();
    const bust = rig.deliver(rig.fill('A', 10)).ask(KILL).amend('A', 1, 0, { reopens: true });
    rig.deliver(bust).send(cancelRequest('A')).deliver(reject('cancel', 'a'));
    expect(sentAfter(rig, 99 * S)).toHaveLength(1);
  });

  it('the gateway is not at rest until each order has closed at the venue', () => {
    const rig = killable()
      .ask(KILL)
      .show({ states: { A: 'live' } });
    expect(rig.checks.isAtRest).toBe(false);
    rig.cancel('A');
    expect(rig.show({ states: { A: 'cancelled' } }).checks.isAtRest).toBe(true);
  });
});
