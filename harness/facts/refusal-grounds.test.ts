import { describe, expect, it } from 'vitest';
import { instrumentFrom } from '../../src/protocol/instruments.js';
import {
  COIN,
  cancelIntent,
  cancelRequest,
  KILL,
  LINK_DOWN,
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
import { policyAgainst } from './policies.js';

const calm = (setup = {}) => new Rig(null, setup).open('A').wait(2 * S);
const groundFor = (rig, intent, refusal) => rig.ask(intent, refusal).facts.refusals.ground;
const B = newIntent('B');
const REPLACE = replaceIntent('A', 5);

describe('the ground for a refusal', () => {
  it.each([
    ['a kill', {}, (rig) => rig.ask(KILL), B],
    ['blindness', {}, (rig) => rig.deliver(LINK_DOWN), B],
    ['a Retry-After', {}, (rig) => rig.deliver(reject('new', 'z', 'other', S)).wait(S - 1), B],
    ['an empty bucket', { gateway: { burst: 1 } }, (rig) => rig.send(QUERY), B],
    ['a quantity of 0', {}, (rig) => rig, newIntent('B', { qty: 0 })],
    ['a fraction', {}, (rig) => rig, newIntent('B', { qty: 1.5 })],
    ['a name in use', {}, (rig) => rig, newIntent('A')],
    ['the limit', { gateway: { maxLong: 19 } }, (rig) => rig, B],
    ['a queued replace', {}, (rig) => rig.ask(replaceIntent('A', 6)), REPLACE],
    ['an unanswered replace', {}, (rig) => rig.send(replaceRequest('A', 6)), REPLACE],
    ['a cancel', {}, (rig) => rig.ask(cancelIntent('A')), REPLACE],
    ['a refused cancel of its own', {}, (rig) => rig.send(cancelRequest('A')).deliver(reject('cancel', 'a')), REPLACE],
    ['a mass cancel', {}, (rig) => rig.send({ kind: 'massCancel', id: 1 }), REPLACE],
    ['an unreported fill', {}, (rig) => rig.fill('A', 1) && rig, REPLACE],
    ['a reopened order', {}, (rig) => rig.deliver(rig.fill('A', 10), rig.amend('A', 1, 0, { reopens: true })), REPLACE],
  ])('is "required", with any reason, for %s', (_, setup, act, intent) => {
    expect(groundFor(act(calm(setup)), intent, 'killed')).toBe('required');
  });

  const slowAck = (firstNs, secondNs) => () => {
    const rig = new Rig();
    rig.place('X').wait(firstNs).deliver(rig.ack('X'));
    return rig.place('Y').wait(secondNs).deliver(rig.ack('Y')).wait(S);
  };
  const TIMELY = ['throttle', 'offline', 'backoff', 'state'];
  const ALL = [...TIMELY, 'invalid', 'exposure', 'killed'];

  it.each([
    ['nothing', { gateway: { maxLong: 20 } }, (rig) => rig.deliver(reject('new', 'z', 'other', S)).wait(99 * S), []],
    ['a limit of its own', { declares: { maxLong: 19 } }, (rig) => rig, ALL],
    ['a policy', { declares: { policies: { maxOpenOrders: 1 } } }, (rig) => rig, ['invalid', 'exposure']],
    ['a grace period', {}, (rig) => rig.wait(9 * S).step({ verb: 'halt', for: 0 }), TIMELY],
    ["the venue's queue", {}, (rig) => Object.assign(rig.venue, { queueLength: 1 }) && rig, TIMELY],
    ['a recent request', {}, (rig) => rig.send(QUERY).wait(2 * MS - 1), ['throttle']],
    ['an older request', {}, (rig) => rig.send(QUERY).wait(2 * MS), []],
    ['latency that is up by 10%', {}, slowAck(MS, 1.1 * MS), ['throttle', 'backoff']],
    ['latency that is up by less', {}, slowAck(MS, 1.1 * MS - 1), []],
    ['latency that is up by 1 ms', {}, slowAck(50 * MS, 51 * MS), ['throttle', 'backoff']],
    ['a tuned detector, for 5 s', { gateway: { detector: true } }, (rig) => rig.wait(3 * S), ['throttle', 'backoff']],
    ['a tuned detector, after 5 s', { gateway: { detector: true } }, (rig) => rig.wait(3 * S + 1), []],
    [
      'a longer maxBackoff',
      { gateway: { detector: { maxBackoff: 9 * S } } },
      (rig) => rig.wait(7 * S),
      ['throttle', 'backoff'],
    ],
  ])('is "allowed" by %s', (_, setup, act, allowed) => {
    const grounds = ALL.map((refusal) => groundFor(act(calm(setup)), B, refusal));
    expect(grounds).toEqual(ALL.map((refusal) => (allowed.includes(refusal) ? 'allowed' : undefined)));
  });

  it.each([
    [{ qty: 11 }, 'required'],
    [{ price: PRICE + 1 }, 'required'],
    [{ price: null }, undefined],
    [{}, undefined],
  ])('is the lot or the tick of %j, only for "invalid"', (terms, ground) => {
    expect(
      ['invalid', 'exposure'].map((refusal) => groundFor(calm({ instruments: COIN }), newIntent('B', terms), refusal)),
    ).toEqual([ground, undefined]);
  });

  it('is the size of a replace with its fills, and not the count of open orders', () => {
    const filled = (qty) => {
      const rig = calm({ declares: { policies: { maxOrderQty: 8, maxOpenOrders: 1 } } });
      return groundFor(rig.deliver(rig.fill('A', qty)), REPLACE, 'invalid');
    };
    expect([filled(3), filled(4)]).toEqual([undefined, 'allowed']);
  });

  it('is "expected" if a step says so', () => {
    const rig = calm();
    rig.checks.expectsRefusal(B);
    expect(groundFor(rig, B, 'state')).toBe('expected');
  });
});

describe('the exposure that a gateway may believe in', () => {
  const list = { kind: 'openOrders', queryId: 1, orders: [] };

  it.each([
    ['an unreported cancel', (rig) => rig.cancel('A'), 10],
    ['a reported cancel', (rig) => rig.deliver(rig.cancel('A')), 0],
    ['a reject', (rig) => rig.place('B').deliver(rig.rejectNew('B')), 10],
    ['a list, for 10 s', (rig) => rig.cancel('A') && rig.deliver(list).wait(10 * S), 10],
    ['a list, after 10 s', (rig) => rig.cancel('A') && rig.deliver(list).wait(10 * S + 1), 0],
    [
      'a list, in a grace period',
      (rig) =>
        rig.cancel('A') &&
        rig
          .deliver(list)
          .step({ verb: 'halt', for: S })
          .wait(11 * S),
      10,
    ],
    ['a cancel with a replace waiting', (rig) => rig.ask(replaceIntent('A', 5)).deliver(rig.cancel('A')), 15],
    ['a cancel with a replace unanswered', (rig) => rig.send(replaceRequest('A', 5)).deliver(rig.cancel('A')), 10],
    [
      'the new order of a replace',
      (rig) => rig.deliver(rig.cancel('A')).send(newRequest('A', { id: 'a2', qty: 7 })),
      7,
    ],
    ['an answered replace', (rig) => rig.ask(REPLACE, 'sent', replaceRequest('A', 5)).deliver(rig.replace('A', 5)), 5],
    ['an unreported fill', (rig) => rig.fill('A', 4), 14],
    ['a reported fill', (rig) => rig.deliver(rig.fill('A', 4)), 10],
    ['the older of two like cancels', (rig) => rig.deliver([rig.cancel('A', 2), rig.cancel('A', 2)][0]), 10],
    ['an unreported bust', (rig) => rig.deliver(rig.fill('A', 4)).amend('A', 1, 0, { reopens: true }), 18],
    [
      'a sale',
      (rig) => rig.deliver(rig.fill('A', 4)).open('S', { side: 'sell' }).deliver(rig.fill('S', 3)).fill('S', 1),
      7,
    ],
    ['a short position', (rig) => rig.open('S', { side: 'sell' }).deliver(rig.fill('S', 3)), 10],
  ])('after %s', (_, act, worstQty) => {
    const rig = calm();
    act(rig);
    rig.checks.livenessBoundNs();
    expect(rig.facts.believed.worstQty(rig.facts.ledger.accounts[0], 'buy')).toBe(worstQty);
  });
});

it.each([
  [{}, { qty: 100_000_001 }, 'maxOrderQty', { qty: 100_000_000 }],
  [{ maxOrderQty: 0.3 }, { qty: 31 }, 'maxOrderQty', { qty: 30 }],
  [{ lotQty: 0.1 }, { qty: 35 }, 'lotQty', { qty: 30 }],
  [{ lotQty: 0.015 }, { qty: 2 }, 'lotQty', { qty: 3 }],
  [{ lotQty: 2 }, { qty: 0.5 }, 'lotQty', { qty: 400 }],
  [{ symbols: ['A'] }, { symbol: 'B' }, 'symbols', {}],
  [{ timesInForce: ['ioc'] }, { tif: 'day' }, 'timesInForce', {}],
  [{}, { price: 0 }, 'minPrice', { price: 1 }],
  [{ minPrice: 0.07 }, { price: 6 }, 'minPrice', { price: 7 }],
  [{ minPrice: -1 }, { price: -101 }, 'minPrice', { price: -100 }],
  [{ maxPrice: 0.07 }, { price: 8 }, 'maxPrice', { price: 7 }],
  [{ priceTick: 0.07 }, { price: 20 }, 'priceTick', { price: 21 }],
])('in hundredths and millionths, the policy %j is against %j', (policies, refused, name, allowed) => {
  const against = (terms) => policyAgainst(policies, { qty: 1, price: null, ...terms }, instrumentFrom(COIN.XYZ));
  expect([against(refused), against(allowed)]).toEqual([name, undefined]);
});
