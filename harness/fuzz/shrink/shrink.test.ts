import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { bugNamed } from '../../bugs/catalogue.js';
import { changed, raiseBreak } from '../../bugs/wrappers.js';
import { BUNDLED_GATEWAY } from '../../nodes/subject.js';
import { parseScenario } from '../../scenario/parse.js';
import { verbOf } from '../../scenario/scenario.js';
import { formatScenario } from '../../scenario/write.js';
import { simulate } from '../../simulate/simulate.js';
import { withPlantedRejects } from './derandomize.js';
import { dropProtocol } from './fewer-settings.js';
import { shrink, withoutExpectations } from './shrink.js';

/** Shrinks, and gives the result as it comes back from its file. */
async function shrunk(text, gateway, invariant) {
  const scenario = parseScenario(parse(text));
  const violation = (await simulate(scenario, { gateway })).violations.find((each) => each.invariant === invariant);
  expect(violation).toBeDefined();
  const result = await shrink(scenario, { gateway, violation, fixed: { venue: scenario.venue } });
  const saved = formatScenario(result.scenario);
  const reread = parseScenario(parse(saved));
  for (const seed of [1, 2, 3]) {
    expect((await simulate(reread, { gateway, seed })).violations.map((each) => each.invariant)).toContain(invariant);
  }
  expect(result.isStillRandom).toBe(false);
  expect(saved).not.toMatch(/exponential|lognormal|uniform|chance|strategy|market:/);
  return reread;
}

describe('shrinking', () => {
  it('turns a strategy, a market and faults drawn by chance into a few plain steps', async () => {
    const text = `
      network: { toVenue: { exponential: 200us }, fromVenue: { lognormal: { median: 50us, sigma: 0.5 } } }
      venue: { profile: fix }
      strategy: { kind: quoter, qty: 100, hold: { exponential: 1ms }, orders: 300, side: both }
      market: { rate: 300, qty: 40, side: both }
      steps:
        - { at: 0s, duplicate: { report: fill, chance: 0.05 } }
        - { rate: 5, stall: { for: 2ms } }`;
    const { steps, venue } = await shrunk(text, bugNamed('duplicate-fill-booked').subject, 'fill-booked-once');
    expect(steps).toHaveLength(3);
    expect(venue).toEqual({ profile: 'fix' });
  });

  it('folds steps that only add up into one that repeats', async () => {
    const tiring = changed({
      receive(message, pass, { gateway }) {
        if (message.kind === 'ack' && gateway.state.sendCount >= 9) raiseBreak(gateway, 'tired');
        pass(message);
      },
    });
    const orders = [...'ABCDEFGHI'].map((id, at) => `{ at: ${at}s, new: { id: ${id}, side: buy, qty: 1, price: 5 } }`);
    const { steps } = await shrunk(`{ venue: { profile: generic }, steps: [${orders}] }`, tiring, 'open-break');
    expect(steps).toMatchObject([{ times: 9 }]);
  });

  it('writes the very latencies down when no round figure fails', async () => {
    const picky = changed({
      receive(message, pass, { gateway }) {
        if (message.kind === 'ack' && gateway.state.nowNs % 1000 !== 0) raiseBreak(gateway, 'an odd time');
        pass(message);
      },
    });
    const text = `
      network: { toVenue: { exponential: 1ms } }
      steps: [{ at: 0s, new: { id: X, side: buy, qty: 7, price: 5 } }]`;
    expect((await shrunk(text, picky, 'open-break')).network.toVenue.sequence).toHaveLength(8);
  });

  it('keeps the invariant that was asked for, though another fails sooner', async () => {
    const text = `
      gateway: { maxLong: 100, maxShort: 50, rate: 500 }
      steps:
        - { at: 0ms, new: { id: noise, side: sell, qty: 10, price: 101 } }
        - { at: 1ms, new: { id: first, side: buy, qty: 100, price: 99.99 } }
        - { at: 7.5ms, cancel: first }
        - { at: 7.5ms, new: { id: second, side: buy, qty: 100, price: 99.98 } }
        - { at: 7.55ms, trade: { side: sell, qty: 100 } }
        - { at: 9ms, trade: { side: sell, qty: 100 } }
        - { at: 20ms, cancel: noise }
      expect: { position: 100 }`;
    const scenario = await shrunk(text, bugNamed('cancel-frees-exposure').subject, 'position-limit');
    expect(scenario.steps.flatMap((step) => step.new?.id ?? [])).toEqual(['A', 'B']);
    expect(scenario).toMatchObject({ steps: { length: 5 } });
    expect(scenario.gateway).toEqual({ maxLong: 100 });
    expect(scenario.expect).toBeUndefined();
  });

  it('does not satisfy a failed expectation by taking away what it is about', async () => {
    const text = `
      steps:
        - { at: 0ms, new: { id: A, side: buy, qty: 100, price: 99.99 } }
        - { at: 0ms, new: { id: B, side: buy, qty: 100, price: 99 } }
        - { at: 1ms, trade: { side: sell, qty: 60 } }
      expect: { position: 50 }`;
    expect((await simulate(await shrunk(text, BUNDLED_GATEWAY, 'expect'))).violations[0].message).toBe(
      'expected position 50, got 60',
    );
  });
});

it('puts one planted reject in place of a throttle and the traffic that filled it', async () => {
  const buy = (id, at) => `{ at: ${at}, new: { id: ${id}, side: buy, qty: 1, price: 99 } }`;
  const scenario = parseScenario(
    parse(`{ venue: { throttle: { limit: 7, per: 1s } }, gateway: { window: off },
      steps: [${[...'ABCDEFG'].map((id, index) => buy(id, `${index * index * 10}ms`))}, { at: 400ms, cancel: G }] }`),
  );
  const gateway = bugNamed('throttled-cancel-frees-exposure').subject;
  const [violation] = (await simulate(scenario, { gateway })).violations;
  const planted = await withPlantedRejects(scenario, gateway);
  expect(planted.venue).toEqual({});
  expect((await shrink(planted, { gateway, violation })).scenario.steps.map(verbOf)).toEqual([
    'new',
    'cancel',
    'reject',
  ]);
});

describe('with instruments', () => {
  const text = `
    instruments: { COIN: { tick: 0.05, lot: 0.25, fees: { taker: 0.001 } }, EUR: { tick: 0.00001, lot: 1000 } }
    gateway: { maxLong: 7.5 }
    steps:
      - { at: 0ms, new: { id: X, symbol: EUR, side: sell, qty: 2000, price: 1.08505 } }
      - { at: 1ms, new: { id: Y, symbol: COIN, side: buy, qty: 7.5, price: 612.35 } }
      - { at: 2ms, cancel: Y }
      - { at: 2ms, new: { id: Z, symbol: COIN, side: buy, qty: 7.5, price: 612.3 } }`;

  it('drops them when the failure does not need them', async () => {
    const scenario = await shrunk(text, bugNamed('cancel-frees-exposure').subject, 'worst-case-limit');
    expect([scenario.instruments, scenario.gateway]).toEqual([undefined, { maxLong: 30 }]);
  });

  it('keeps the one that it needs, and stays on its lot', async () => {
    const wholeOnly = changed({
      receive(message, pass, { gateway }) {
        const isFractional = Object.values(gateway.state.rules.instruments ?? {}).some((each) => each.qtyDecimals > 0);
        if (message.kind === 'ack' && isFractional) raiseBreak(gateway, 'a fraction');
        pass(message);
      },
    });
    const { instruments, steps } = await shrunk(text, wholeOnly, 'open-break');
    expect(instruments).toEqual({ XYZ: { lot: 0.25 } });
    expect(steps).toMatchObject([{ new: { qty: 25, price: 999_900 } }]);
  });

  it('keeps the result of a step that is off its tick, and no other', () => {
    const step = (price) => ({ at: 0, new: { id: 'A', side: 'buy', qty: 1, price }, result: 'refused' });
    const { steps } = withoutExpectations({ instruments: { XYZ: { tick: 0.01 } }, steps: [step(100), step(101)] });
    expect(steps.map(({ result }) => result)).toEqual([undefined, 'refused']);
  });
});

it('tries a run over bytes as one over objects, on the same venue', async () => {
  const tried = [];
  const best = { network: { protocol: 'ouch', toVenue: 5 }, steps: [{ at: 0, crash: { for: 1, afterWrites: 2 } }] };
  await dropProtocol({ best, attempt: async (candidate) => tried.push(candidate) });
  expect(tried).toEqual([
    {
      network: { toVenue: 5 },
      venue: { profile: 'nasdaq-ouch' },
      steps: [{ at: 0, crash: { for: 1, midSend: true } }],
    },
  ]);
});
