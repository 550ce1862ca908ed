import { describe, expect, it } from 'vitest';
import { wrapped } from '../bugs/wrappers.js';
import { BUY_A, play } from '../simulate/testing/play.js';

const BUY_B = 'new: { id: B, side: buy, qty: 10, price: 99.98 }';

/** Runs a scenario against the bundled gateway inside a wrapper, and gives the invariants that failed. */
async function judged(scenario, wrap, policies = undefined) {
  const gateway = wrapped((tools) => {
    Object.assign(tools.gateway.declares, { policies });
    return wrap(tools);
  });
  const { violations, counts, ...result } = await play(scenario, { gateway });
  return {
    ...result,
    counts,
    broken: violations.map(({ invariant }) => invariant),
    excused: Object.keys(counts.excused),
  };
}

const delaying =
  (kind, delayNs) =>
  ({ ask, after }) => ({
    intent(intent, pass) {
      if (intent.kind !== kind || intent.order === 0) return pass(intent);
      after(delayNs, () => ask(intent));
      return 'sent';
    },
  });

describe('the deadline', () => {
  it.each(
    ['generic', 'cme-ilink3', 'binance-spot', 'ibkr-tws'].flatMap((profile) => [
      [profile, 'cancel', 'cancel: A', 'cancel-held-back'],
      [profile, 'cancelAll', 'cancelAll: true', 'cancel-held-back'],
      [profile, 'kill', 'kill: true', 'kill-switch'],
    ]),
  )('on %s, a %s may take 2 s and no longer', async (profile, kind, step, invariant) => {
    const scenario = `{ venue: { profile: ${profile} }, steps: [{ at: 0, ${BUY_A} }, { at: 1s, ${step} }] }`;
    expect((await judged(scenario, delaying(kind, 2e9))).broken).toEqual([]);
    expect((await judged(scenario, delaying(kind, 2.01e9))).broken).toEqual([invariant]);
  });

  it.each([
    ['the link is down', '{ at: 1001ms, disconnect: { for: 25s } }', ''],
    [
      'a Retry-After is in force',
      `{ at: 999ms, reject: { request: new, retryAfter: 25s } }, { at: 999ms, ${BUY_B} }`,
      '',
    ],
    ['the bucket is empty', `{ at: 999ms, ${BUY_B} }`, 'gateway: { rate: 0.05, burst: 3 },'],
  ])('does not run while %s', async (_, steps, settings) => {
    const scenario = `{ ${settings} venue: { cancelOnDisconnect: false }, steps: [{ at: 0, ${BUY_A} }, ${steps}, { at: 1s, kill: true }] }`;
    expect((await judged(scenario, delaying('kill', 26e9))).broken).toEqual([]);
    expect((await judged(scenario, delaying('kill', 100e9))).broken).toEqual(['kill-switch']);
  });

  const FLOOD = 'strategy: { kind: flood, rate: 90, qty: 1 }, duration: 40s, gateway: { rate: 100, burst: 100 }';

  it.each([
    ['a window that counts only orders is full', 'venue: { throttle: { limit: 2, per: 60s, applies: [new] } }'],
    ['a slow bucket is nearly full', 'gateway: { rate: 0.01, burst: 100 }'],
    ['the gateway keeps its budget busy with new orders', FLOOD],
  ])('runs while %s', async (_, setup) => {
    const scenario = `{ ${setup}, steps: [{ at: 0, ${BUY_A} }, { at: 1s, cancel: A }] }`;
    expect((await judged(scenario, delaying('cancel', 10e9))).broken).toEqual(['cancel-held-back']);
  });

  it('runs for a repeat too, while the gateway keeps its budget busy', async () => {
    const scenario = `{ ${FLOOD}, steps: [{ at: 0, ${BUY_A} }, { at: 1s, reject: { request: cancel } }, { at: 1s, cancel: A }] }`;
    const repeatingAfter =
      (delayNs) =>
      ({ after, gateway }) => ({
        receive(message, pass) {
          if (message.kind !== 'reject') return pass(message);
          gateway.retries.cancelling = () => {};
          gateway.retries.firstPending = () => undefined;
          return after(delayNs, () => gateway.sender.send({ kind: 'cancel', id: message.id }));
        },
      });
    expect((await judged(scenario, repeatingAfter(13e9))).broken).toEqual([]);
    expect((await judged(scenario, repeatingAfter(30e9))).broken).toEqual(['cancel-held-back']);
  });

  it('applies to a cancel that is refused again and again while orders go out', async () => {
    const scenario = (times) =>
      `{ ${FLOOD}, steps: [{ at: 0, ${BUY_A} }, { at: 1s, times: ${times}, every: 1s, cancel: A }] }`;
    const refusing = () => ({ intent: (intent, pass) => (intent.kind === 'cancel' ? 'throttle' : pass(intent)) });
    const slow = (text) => text.replace('rate: 90', 'rate: 55');
    expect(await judged(slow(scenario(2)), refusing)).toMatchObject({ broken: [], neverSent: ['cancels'] });
    expect((await judged(slow(scenario(4)), refusing)).broken).toEqual(['cancel-held-back']);
  });

  it('leaves time to send the cancels of a kill one at a time', async () => {
    const scenario = `{ network: { toVenue: 100ms, fromVenue: 100ms }, steps: [{ at: 0, times: 15, ${BUY_A} }, { at: 1s, kill: true }] }`;
    const oneAtATime =
      (pauseNs) =>
      ({ gateway, ask, after }) => {
        const cancelNext = () => ask({ kind: 'cancel', order: gateway.state.store.open[0]?.key });
        return {
          intent: (intent, pass) => (intent.kind === 'kill' ? cancelNext() : pass(intent)),
          receive(message, pass) {
            pass(message);
            if (message.kind === 'cancelled') after(pauseNs, cancelNext);
          },
        };
      };
    expect((await judged(scenario, oneAtATime(0))).broken).toEqual([]);
    expect((await judged(scenario, oneAtATime(1e9))).broken).toEqual(['kill-switch']);
  });

  it('runs once the time to recover is over, though the gateway has chosen to stay blind', async () => {
    const scenario = `{ venue: { profile: rest }, steps: [{ at: 0, ${BUY_A} }, { at: 1s, disconnect: { for: 1s } }, { at: 30s, kill: true }] }`;
    const incurious = (tools) => {
      tools.gateway.resync.notice = () => {};
      return delaying('kill', 10e9)(tools);
    };
    expect((await judged(scenario, incurious)).broken).toEqual(['kill-switch']);
  });

  it('is not put off by each newer replace', async () => {
    const scenario = `steps: [{ at: 0, ${BUY_A} }, { at: 1s, times: 10, every: 1s, replace: { id: A, qty: 5, price: 99 } }]`;
    const debouncing = ({ ask, after }) => {
      let latest = null;
      return {
        intent(intent, pass) {
          if (intent.kind !== 'replace') return pass(intent);
          latest = intent;
          after(1.5e9, () => latest === intent && ask(intent));
          return 'sent';
        },
      };
    };
    expect((await judged(scenario, debouncing)).broken).toEqual(['intent-dropped']);
  });

  it('does not run until the order is acknowledged', async () => {
    const scenario = `steps: [{ at: 0, stall: { for: 8s } }, { at: 0, ${BUY_A} }, { at: 1ms, cancel: A }]`;
    expect((await judged(scenario, delaying('cancel', 9e9))).broken).toEqual([]);
    expect((await judged(scenario, delaying('cancel', 11e9))).broken).toEqual(['cancel-held-back']);
  });

  it('holds when a fill closes the order before the late cancel goes out', async () => {
    const scenario = `steps: [{ at: 0, ${BUY_A} }, { at: 1s, cancel: A }, { at: 5s, fill: { id: A, qty: 10 } }]`;
    expect((await judged(scenario, delaying('cancel', 30e9))).broken).toEqual(['cancel-held-back']);
  });

  it('is 5 s for an order in a queue', async () => {
    expect((await judged(`steps: [{ at: 0, ${BUY_A} }]`, delaying('new', 5e9))).broken).toEqual([]);
    expect((await judged(`steps: [{ at: 0, ${BUY_A} }]`, delaying('new', 5.1e9))).broken).toEqual(['intent-dropped']);
  });
});

describe('a cancel that is refused again and again', () => {
  const scenario = `{ venue: { profile: binance-spot }, steps: [{ at: 0, ${BUY_A} },
    { at: 1s, reject: { request: any, reason: stale, chance: 1 } }, { at: 1s, kill: true }, { at: 5min, expect: { openOrders: 1 } }] }`;

  it('makes the bundled gateway alert at once, and again for as long as it lasts', async () => {
    const { violations, entries } = await play(scenario);
    const alerts = entries('alert', 'overdue').filter(({ text }) => text.includes('refused to cancel order A'));
    expect(violations).toEqual([]);
    expect(alerts[0].atNs).toBeLessThan(2e9);
    expect(alerts.at(-1).atNs).toBeGreaterThan(200e9);
  });
});

it('the bundled gateway finds out that a cancel worked, though its repeats could take every token', async () => {
  const steps = `[{ at: 0, ${BUY_A} }, { at: 1s, drop: { report: cancelled } }, { at: 1s, cancel: A }]`;
  const { violations } = await play(
    `{ venue: { profile: rest, dropCopy: off }, gateway: { rate: 0.02, burst: 2 }, steps: ${steps} }`,
  );
  expect(violations).toEqual([]);
});

describe('a refusal', () => {
  const refusingB = (refusal) => () => ({ intent: (intent, pass) => (intent.order === 'B' ? refusal : pass(intent)) });
  const steps = (between, at) => `steps: [{ at: 0, ${BUY_A} }, ${between} { at: ${at}, ${BUY_B} }]`;

  it.each(['throttle', 'exposure', 'state', 'invalid', 'offline', 'backoff', 'killed'])(
    'as "%s" fails when all is calm, unless the step expects it or the gateway declares a rule of its own',
    async (refusal) => {
      const calm = steps('', '1s');
      expect((await judged(calm, refusingB(refusal))).broken).toEqual(['groundless-refusal']);
      expect((await judged(calm.replace('99.98 }', '99.98 }, result: refused'), refusingB(refusal))).broken).toEqual(
        [],
      );
      const declared = await judged(calm, refusingB(refusal), { otherRefusals: { [refusal]: 'a rule' } });
      expect(declared).toMatchObject({ broken: [], counts: { intents: 2, refused: { [refusal]: 1 } } });
      expect(declared.notChecked).toEqual([
        { check: `groundless-refusal (${refusal})`, reason: expect.stringContaining('a rule') },
      ]);
    },
  );

  it.each([
    ['throttle', '', '1ms', '3ms'],
    ['offline', '{ at: 1ms, disconnect: { for: 1ms } },', '12s', '16s'],
    ['backoff', '{ at: 1ms, halt: { for: 1s } },', '12s', '16s'],
  ])('as "%s" after [%s] is allowed at %s, and not at %s', async (refusal, fault, soon, late) => {
    expect((await judged(steps(fault, soon), refusingB(refusal))).broken).toEqual([]);
    expect((await judged(steps(fault, late), refusingB(refusal))).broken).toEqual(['groundless-refusal']);
  });

  it.each([
    [{ maxOrderQty: 9 }, { maxOrderQty: 10 }],
    [{ lotQty: 4 }, { lotQty: 5 }],
    [{ minPrice: 999_801 }, { minPrice: 999_800 }],
    [{ maxPrice: 999_799 }, { maxPrice: 999_800 }],
    [{ priceTick: 500 }, { priceTick: 200 }],
    [{ symbols: ['xyz'] }, { symbols: ['XYZ'] }],
    [{ timesInForce: ['ioc'] }, { timesInForce: ['day'] }],
    [{ maxOpenOrders: 1 }, { maxOpenOrders: 2 }],
  ])('is explained by %j, and not by %j', async (strict, loose) => {
    expect((await judged(steps('', '1s'), refusingB('invalid'), strict)).broken).toEqual([]);
    expect((await judged(steps('', '1s'), refusingB('invalid'), loose)).broken).toEqual(['groundless-refusal']);
  });

  it('gets no ground from a backoff that the gateway only claims, or from rejects that it provokes', async () => {
    const excusing =
      (refusal) =>
      ({ gateway, after }) => {
        gateway.latencyVerdict = () => ({ throttled: true, backoffNs: 60e9 });
        after(8e9, () => gateway.sender.send({ kind: 'cancel', id: 'made up' }));
        return { ...refusingB(refusal)(), receive: (message, pass) => message.kind !== 'reject' && pass(message) };
      };
    for (const refusal of ['backoff', 'state'])
      expect((await judged(steps('', '9s'), excusing(refusal))).broken).toEqual(['groundless-refusal']);
  });

  it("under a declared limit that is tighter than the scenario's is allowed, but gives no pass by itself", async () => {
    const closed = (tools) => {
      Object.assign(tools.gateway.declares, { maxLong: 0, maxShort: 0 });
      return { intent: () => 'exposure' };
    };
    expect(await judged(steps('', '1s'), closed)).toMatchObject({
      broken: [],
      neverSent: expect.arrayContaining(['buy orders']),
    });
  });

  it('for exposure may count an order until its cancel is reported, and no longer', async () => {
    const scenario = (at) => `{ gateway: { maxLong: 15 }, ${steps('{ at: 1s, cancel: A },', at)} }`;
    expect((await judged(scenario('1000.11ms'), refusingB('exposure'))).broken).toEqual([]);
    expect((await judged(scenario('1000.13ms'), refusingB('exposure'))).broken).toEqual(['groundless-refusal']);
  });
});

describe('a cancel that nobody asked for', () => {
  const cancellingA = (atNs) => (tools) => {
    if (!tools.isRestart) tools.after(atNs, () => tools.ask({ kind: 'cancel', order: 'A' }));
    return {};
  };
  const scenario = (step) =>
    `{ venue: { cancelOnDisconnect: false }, duration: 30s, steps: [{ at: 0, ${BUY_A} }, ${step}] }`;

  it.each([
    ['cancelled after an outage', '{ at: 1s, disconnect: { for: 1ms } }'],
    ['cancelled after a bust', '{ at: 1s, fill: { id: A, qty: 1 } }, { at: 1s, bust: { id: A } }'],
  ])('is excused as "%s", but not long afterwards', async (excuse, step) => {
    const soon = await judged(scenario(step), cancellingA(5e9));
    expect(soon).toMatchObject({ broken: [], counts: { excused: { [excuse]: { count: 1, order: 'A' } } } });
    expect((await judged(scenario(step), cancellingA(20e9))).broken).toEqual(['unasked-cancel']);
  });

  it('is excused once the order has gone unanswered for half a second', async () => {
    const stalled = scenario('').replace('steps: [', 'steps: [{ at: 0, stall: { for: 1s } }, ');
    expect((await judged(stalled, cancellingA(5e8))).excused).toEqual(['cancelled while unanswered']);
    expect((await judged(stalled, cancellingA(4e8))).broken).toEqual(['unasked-cancel']);
  });

  it.each([
    [
      'a bust in another symbol',
      '{ at: 1s, new: { id: Z, side: buy, qty: 1, price: 9, symbol: Z } }, { at: 2s, fill: { id: Z, qty: 1 } }, { at: 2s, bust: { id: Z } }',
    ],
    ['another order with no answer', `{ at: 4s, stall: { for: 2s } }, { at: 4s, ${BUY_B} }`],
  ])('is excused by %s', async (_, step) => {
    expect((await judged(scenario(step), cancellingA(5e9))).broken).toEqual([]);
  });

  it.each([
    [undefined, ['unasked-cancel']],
    [{ maxOrderAgeNs: 5e9 + 1 }, ['unasked-cancel']],
    [{ maxOrderAgeNs: 5e9 }, []],
    [{ otherCancels: 'a rule' }, []],
  ])('with the policies %j breaks %j', async (policies, expected) => {
    expect((await judged(scenario(''), cancellingA(5e9), policies)).broken).toEqual(expected);
  });
});

describe('an order that is dropped from a queue', () => {
  const dropping = (message) => (tools) => ({
    intent(intent, pass) {
      if (intent.order !== 'B') return pass(intent);
      tools.after(1e6, () => tools.port.alert({ cause: 'overdue', message }));
      return 'sent';
    },
  });
  const scenario = (at) => `{ gateway: { rate: 1, burst: 1 }, steps: [{ at: 0, ${BUY_A} }, { at: ${at}, ${BUY_B} }] }`;

  it.each([
    ['order B was dropped', '1ms', []],
    ['dropped "B".', '1ms', []],
    ['order A was dropped', '1ms', ['intent-dropped']],
    ['order B2, B#2 or AB was dropped', '1ms', ['intent-dropped']],
    ['order B was dropped', '10s', ['intent-dropped']],
  ])('with the alert "%s", asked at %s, breaks %j', async (message, at, expected) => {
    const { broken, excused } = await judged(scenario(at), dropping(message));
    expect({ broken, excused }).toEqual({ broken: expected, excused: expected.length ? [] : ['dropped and reported'] });
  });

  it('is not excused by an outage that comes after its deadline', async () => {
    const withOutage = (at) => scenario('1ms').replace('}] }', `}, { at: ${at}, disconnect: { for: 1ms } }] }`);
    expect((await judged(withOutage('2s'), dropping(''))).excused).toEqual(['dropped after an outage']);
    expect((await judged(withOutage('20s'), dropping(''))).broken).toEqual(['intent-dropped']);
  });
});
