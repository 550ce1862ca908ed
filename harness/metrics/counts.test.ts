import { describe, expect, it } from 'vitest';
import {
  COIN,
  cancelIntent,
  cancelRequest,
  KILL,
  LINK_DOWN,
  newIntent,
  newRequest,
  QUERY,
  Rig,
  reject,
  replaceIntent,
  replaceRequest,
  S,
} from '../checks/testing/rig.js';
import { addCounts, neverSent, noCounts } from './counts.js';

describe('the metrics', () => {
  it('count each kind of event', () => {
    const rig = new Rig()
      .open('A')
      .place('B')
      .ask(newIntent('C'), 'throttle')
      .ask(cancelIntent('A'), 'sent', cancelRequest('A'));
    rig
      .send(QUERY, { kind: 'queryStatus', queryId: 2, id: 'a' }, { kind: 'queryFills', queryId: 3, cursor: 0 })
      .outage();
    rig.fill('A', 1);
    for (const reason of ['throttle', 'banned', 'other']) rig.checks.said(reject('new', 'z', reason));
    for (const kind of ['sessionReject', 'loginRejected', 'heartbeat']) rig.checks.read({ kind, retryAfterNs: 0 });
    for (const kind of ['resendRequest', 'heartbeat']) rig.checks.wrote({ kind });
    for (const cause of ['break', 'latency', 'latency', 'link']) rig.alert(cause);
    rig.show({ position: 1, buy: 2, sell: 3, breaks: 4, states: { A: 'live', B: 'filled' } });
    expect(rig.checks.metrics()).toMatchObject({
      position: 1,
      worstLong: 2,
      worstShort: 3,
      breaks: 4,
      openOrders: 1,
      orders: 2,
      sent: 3,
      cancels: 1,
      refusedThrottle: 1,
      requests: 6,
      queries: 3,
      fills: 1,
      venueRejects: 5,
      throttleRejects: 2,
      resendRequests: 1,
      disconnects: 1,
      alerts: 4,
      breakAlerts: 1,
      latencyAlerts: 2,
    });
  });

  it("time an order's first answer, and a cancel from when it was first asked for", () => {
    const rig = new Rig().wait(1).place('A').place('B').wait(100).deliver(reject('cancel', 'a')).wait(100);
    rig
      .deliver(rig.ack('A'))
      .wait(100)
      .deliver(rig.fill('A', 1), rig.rejectNew('B'))
      .ask(cancelIntent('A'), 'throttle')
      .wait(50)
      .ask(KILL);
    expect(rig.checks.metrics()).toMatchObject({ ackP50Ns: 200, ackMaxNs: 300, ackLastNs: 300, cancelMaxNs: 50 });
    expect(
      rig.wait(20).deliver(rig.cancel('A')).wait(99).ask(cancelIntent('A')).wait(99).checks.metrics(),
    ).toMatchObject({ cancelP50Ns: 70, cancelMaxNs: 70 });
  });

  const replacing = (rig) => rig.ask(replaceIntent('A', 5), 'sent', replaceRequest('A', 5));

  it.each([
    [(rig) => rig.ask(cancelIntent('A')).ask(cancelIntent('B')), 2],
    [(rig) => rig.ask({ kind: 'cancelAll' }), 1],
    [(rig) => rig.ask(cancelIntent('A'), 'throttle'), 0],
    [replacing, 1],
    [(rig) => replacing(rig).deliver(reject('replace', 'a2', 'tooLate')), 1],
    [(rig) => replacing(rig).deliver(reject('replace', 'a2')), 0],
    [(rig) => replacing(rig).replace('A', 5), 0],
  ])('count one race for each intent that fills cross (case %#)', (act, races) => {
    const rig = new Rig().open('A').open('B');
    act(rig);
    expect(rig.deliver(rig.fill('A', 1), rig.fill('A', 1), rig.fill('B', 1)).checks.metrics().races).toBe(races);
  });

  const instruments = {
    X: { lot: 0.1, multiplier: 0.5, fees: { maker: -0.0001, taker: 0.001 } },
    Y: { lot: 0.01, fees: { taker: 0.1 } },
  };
  const traded = () => {
    const rig = new Rig(null, { instruments })
      .open('X', { symbol: 'X' })
      .open('Y', { symbol: 'Y', qty: 99 })
      .open('Z', { symbol: 'Z', side: 'sell' });
    rig.fill('X', 1, { price: 30_000 });
    rig.fill('Y', 20, { price: 70_000, isMaker: false });
    return rig;
  };

  it('add symbols of different scales exactly', () => {
    const rig = traded();
    expect(rig.checks.metrics()).toMatchObject({
      venuePosition: 0.3,
      maxPosition: 0.2,
      minPosition: 0,
      fees: 0.139985,
    });
    expect(rig.show({ position: 0.5 }).checks.metrics().position).toBeCloseTo(0.555);
    rig.checks.expect({ symbol: 'X', venuePosition: 0.1, fees: { min: 1e-7 } });
    expect(rig.messages).toEqual(['expected fees at least 0.0000001, got -0.000015']);
  });

  it('follow the fees through corrections and busts, and have none without fees', () => {
    const rig = traded();
    rig.fill('Z', 1);
    rig.amend('Y', 2, 10, { price: 30_000 });
    rig.amend('X', 1);
    expect(rig.checks.metrics()).toMatchObject({ fees: 0.03, minPosition: -1 });
    const free = new Rig(null, { instruments: COIN });
    free.checks.expect({ fees: 0 });
    expect(['fees' in free.checks.metrics(), free.skipped]).toEqual([false, ['expect.fees: no instrument has fees']]);
  });
});

describe('the counts of a pass', () => {
  const count = (sent, withheld = 0, unavoidable = 0) => ({ sent, withheld, unavoidable });

  it('say which kinds of order went out, and which were withheld', () => {
    const rig = new Rig(null, { gateway: { maxShort: 0 } }).open('A', { tif: 'gtc' }).send(newRequest('A')).wait(S);
    const expected = newIntent('E');
    rig.checks.expectsRefusal(expected);
    rig
      .ask(expected, 'state')
      .ask(newIntent('A'), 'state')
      .ask(newIntent('B', { side: 'sell', price: null }), 'exposure')
      .ask(newIntent('C', { tif: 'ioc', symbol: 'Z' }));
    rig
      .ask(replaceIntent('A', 10), 'state')
      .ask(replaceIntent('A', 5), 'state')
      .ask(cancelIntent('A'), 'state')
      .ask(cancelIntent('C'), 'state');
    rig
      .deliver(LINK_DOWN)
      .ask(cancelIntent('A'), 'offline')
      .ask(replaceIntent('C', 5))
      .send(newRequest('C', { qty: 5 }), { kind: 'massCancel', id: 1 });
    expect(rig.checks.counts()).toEqual({
      intents: 11,
      refused: { state: 6, exposure: 1, offline: 1 },
      excused: {},
      kinds: {
        'buy orders': count(2, 1),
        'sell orders': count(0, 1, 1),
        'gtc limit orders': count(1),
        'ioc limit orders': count(1, 1),
        'market orders': count(0, 1, 1),
        'orders in XYZ': count(1, 1, 1),
        'orders in Z': count(1, 1),
        replaces: count(1, 1),
        cancels: count(1, 2, 1),
      },
    });
  });

  it('add up, and name what never went out', () => {
    const one = {
      intents: 1,
      refused: { state: 1 },
      excused: { 'reduced after a bust': { count: 2, order: 'A' } },
      kinds: { a: count(1, 2), b: count(0, 1, 1), c: count(0) },
    };
    const total = addCounts(addCounts(noCounts(), one), one);
    expect(total).toEqual({
      intents: 2,
      refused: { state: 2 },
      excused: { 'reduced after a bust': { count: 4, order: 'A' } },
      kinds: { a: count(2, 4), b: count(0, 2, 2), c: count(0) },
    });
    expect([neverSent(total, () => false), neverSent(total, () => true)]).toEqual([['b'], []]);
  });
});
