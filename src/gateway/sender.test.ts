import { describe, expect, test } from 'vitest';
import { SECOND_NS as S } from '../protocol/basics.js';
import { QUERIES, Rig, reject } from './testing/rig.js';

const KILL = { kind: 'kill' };
const KINDS = ['new', 'cancel', 'replace', 'massCancel', 'queryStatus', 'queryOpenOrders', 'queryFills', 'login'];

/** Rules with a limit of one request a second, which counts only these kinds. */
function onePerSecond(...counted) {
  const weights = Object.fromEntries(KINDS.map((kind) => [kind, Number(counted.includes(kind))]));
  return { limits: [{ limit: 1, perNs: S, weights }] };
}

describe('a kill', () => {
  test('covers an order that a bust puts back to work afterwards', () => {
    const rig = new Rig();
    const order = rig.working('A');
    const fill = order.fill(100);
    rig.hear(fill);
    expect([rig.intent(KILL), rig.take()]).toEqual(['sent', []]);
    rig.hear(order.bust(fill, { reopens: true }));
    expect([rig.take(), rig.view()]).toMatchObject([[{ kind: 'cancel', id: order.id }], ['pendingCancel', 0, 100]]);
  });

  test('goes before a cancel that was waiting for the same token, and covers it', () => {
    const rig = new Rig({}, { massCancel: true });
    const a = rig.working('A');
    rig.cancel('A');
    rig.hear(reject('cancel', a.id, 'throttle', S));
    rig.sendsWithin(S - 1);
    rig.nowNs++;
    rig.intent(KILL);
    expect(rig.takeKinds()).toEqual(['massCancel']);
  });

  test('sends nothing if no order is open', () => {
    const rig = new Rig({}, { massCancel: true });
    expect([rig.intent(KILL), rig.take()]).toEqual(['sent', []]);
  });

  test('goes again on a new link, where an outage alone cancels nothing', () => {
    const rig = new Rig({}, { massCancel: true });
    rig.working('A');
    const sendsAfterOutage = () => {
      rig.take();
      rig.linkDown();
      rig.linkBack();
      return rig.takeKinds();
    };
    expect([sendsAfterOutage(), rig.intent(KILL), sendsAfterOutage()]).toEqual([[], 'sent', ['massCancel']]);
  });
});

describe('each request waits for the limits of its own kind', () => {
  test.each([
    ['new', (rig) => rig.buy(rig.sent.length + 100)],
    ['cancel', (rig, key) => rig.cancel(key)],
    ['replace', (rig, key) => rig.replace(key, 5)],
    ['massCancel', (rig) => rig.intent({ kind: 'cancelAll' })],
    ['cancel', (rig, key) => rig.intent({ kind: 'cancelAll', symbol: key }), false],
  ])('an intent that needs a %s', (kind, ask, massCancel = true) => {
    const rig = new Rig({}, { ...onePerSecond(kind), massCancel });
    for (const key of ['A', 'B']) {
      rig.working(key, 100, { symbol: key });
      rig.wait(S);
    }
    expect([ask(rig, 'A'), ask(rig, 'B')]).toEqual(['sent', 'throttle']);
  });

  test.each([
    ['massCancel', { massCancel: true }, (rig) => [rig.intent(KILL), rig.intent(KILL)]],
    ['cancel', {}, (rig) => rig.intent(KILL)],
    ['queryStatus', { queries: QUERIES }, (rig) => rig.hear({ kind: 'openOrders', queryId: 0, orders: [] })],
  ])('a pending %s', (kind, rules, cause) => {
    const rig = new Rig({}, { ...onePerSecond(kind), ...rules });
    rig.working('A');
    rig.working('B');
    cause(rig);
    expect(rig.sendsWithin(4 * S).map((send) => send.slice(0, -2))).toEqual([`0s ${kind}`, `3s ${kind}`]);
  });

  test.each([
    ['new', (rig) => rig.placed('A')],
    ['replace', (rig) => rig.working('A') && rig.replacing('A', 5)],
  ])('the repeat of a %s', (kind, send) => {
    const rig = new Rig({}, onePerSecond(kind));
    send(rig);
    rig.hear({ kind: 'gap' }, { kind: 'caughtUp', complete: true });
    expect(rig.sendsWithin(3 * S)[0]).toBe(`3s ${kind} 1`);
  });

  test('and all that is less urgent waits behind it, new orders too', () => {
    const rig = new Rig({}, { ...onePerSecond('cancel'), queries: QUERIES });
    rig.working('A');
    rig.working('B');
    rig.intent({ kind: 'cancelAll' });
    rig.hear({ kind: 'openOrders', queryId: 0, orders: [] });
    expect([rig.buy('C'), rig.entries.at(-1).deferred]).toEqual(['throttle', true]);
    expect(rig.sendsWithin(3 * S)).toEqual(['0s cancel 1', '3s cancel 2', '3s queryStatus 1', '3s queryStatus 2']);
  });

  test('a login counts against a window', () => {
    const rig = new Rig({}, onePerSecond('login', 'new'), { loggedIn: false });
    rig.linkBack();
    expect(rig.buy('A')).toBe('throttle');
  });
});

describe("a request's place in a window is freed one window after its reply", () => {
  const isFreeAfterSecond = (rig, kind) => rig.gateway.state.pacer.readyAtNs(kind) === S;

  test.each([
    [true, (a) => a.ack()],
    [true, (a) => reject('new', a.id)],
    [true, (a) => a.cancelled(100, 'ioc')],
    [true, (a) => ({ ...a.ack(), reason: 'requested' })],
    [true, () => ({ kind: 'fills', queryId: 1, executions: [], cursor: 0 })],
    [false, () => reject('new', '1')],
  ])('a new order: %s for %s', (isFree, replyOf) => {
    const rig = new Rig({}, onePerSecond('new'));
    rig.hear(replyOf(rig.placed('A')));
    expect(isFreeAfterSecond(rig, 'new')).toBe(isFree);
  });

  describe.each([
    ['cancel', { kind: 'cancel', order: 'A' }],
    ['massCancel', { kind: 'cancelAll' }],
  ])('a %s', (kind, intent) => {
    test.each([
      [true, (a) => a.cancelled()],
      [true, (a) => reject('cancel', a.id)],
      [false, (a) => a.cancelled(100, 'expired')],
      [false, (a) => reject('replace', a.id)],
    ])('%s for %s', (isFree, replyOf) => {
      const rig = new Rig({}, { ...onePerSecond(kind), massCancel: true });
      const a = rig.working('A');
      rig.intent(intent);
      rig.hear(replyOf(a));
      expect(isFreeAfterSecond(rig, kind)).toBe(isFree);
    });
  });

  test('but not that of a repeated cancel, since the reply may be to the first', () => {
    const rig = new Rig({ answerTimeoutNs: 3 * S }, onePerSecond('cancel'));
    const a = rig.working('A');
    rig.cancel('A');
    rig.wait(3 * S);
    rig.hear(a.cancelled());
    expect(rig.gateway.state.pacer.readyAtNs('cancel')).toBe(6 * S);
  });
});
