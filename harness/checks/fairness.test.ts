import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { wrapped } from '../bugs/wrappers.js';
import { hardCaseWatcher } from '../checks/hard-cases.js';
import { parseScenario } from '../scenario/parse.js';
import { simulate } from '../simulate/simulate.js';
import { BUY_A, play } from '../simulate/testing/play.js';

/** A gateway unlike the bundled one: it sends from a timer, and replaces by a cancel and a new order. */
function roundabout({
  waitNs = 1,
  refuse = (_intent, _openCount) => undefined,
  alter = (leg) => leg,
  isDeaf = false,
  policies = {},
} = {}) {
  const create = ({ port }) => {
    const legs = [];
    const outbox = [];
    const latest = (key) => legs.findLast((leg) => leg.order === key);
    const later = (nowNs, request) => {
      outbox.push(request);
      port.setTimer(nowNs + waitNs);
    };
    const place = (terms, nowNs) => {
      const leg = { ...terms, kind: 'new', id: `leg-${legs.length}` };
      legs.push({ ...leg, request: leg, cumQty: 0, status: 'open' });
      later(nowNs, leg);
    };
    return {
      declares: { maxLong: 10, supports: ['replace'], policies },
      intent(intent, nowNs) {
        const leg = latest(intent.order);
        if (intent.kind === 'new') {
          const refusal = refuse(intent, legs.filter(({ status }) => status === 'open').length);
          if (refusal === undefined) place(intent, nowNs);
          return refusal ?? 'sent';
        }
        if (intent.kind === 'replace' && outbox.includes(leg.request)) {
          Object.assign(leg.request, { qty: intent.qty, price: intent.price });
          return 'sent';
        }
        if (intent.kind === 'replace' || !isDeaf) leg.next = intent.kind === 'replace' ? intent : undefined;
        later(nowNs, { kind: 'cancel', id: leg.id });
        return 'sent';
      },
      receive(message, nowNs) {
        if (!('revision' in message)) return;
        const leg = legs.find(({ id }) => id === message.id);
        Object.assign(leg, { cumQty: message.cumQty, status: message.status });
        if (message.kind === 'cancelled' && leg.next !== undefined)
          place(alter({ ...leg.request, qty: leg.next.qty - leg.cumQty, price: leg.next.price }), nowNs);
      },
      timer: () => port.send(outbox.shift()),
      position: () => legs.reduce((sum, { side, cumQty }) => sum + (side === 'buy' ? cumQty : -cumQty), 0),
    };
  };
  return { spec: 'roundabout', create };
}

const REPLACE_A = 'replace: { id: A, qty: 8, price: 99.98 }';

async function broken(steps, style = {}) {
  const { violations } = await play(`steps: [{ at: 0, ${BUY_A} }, ${steps}]`, { gateway: roundabout(style) });
  return violations.map(({ invariant }) => invariant);
}

describe('a replace by a cancel and a new order', () => {
  it('passes, though its cancel finds the old order gone', async () => {
    expect(await broken(`{ at: 1ms, ${REPLACE_A} }, { at: 1ms, venueCancel: { id: A } }`)).toEqual([]);
  });

  it('reaches the hard cases of a replace, and the limit from a queue', async () => {
    const reached = new Set();
    const steps = `[{ at: 0, ${BUY_A} }, { at: 1ms, ${REPLACE_A} }, { at: 1050us, fill: { id: A, qty: 1 } },
      { at: 1ms, reject: { request: new, reason: risk } }]`;
    const { violations } = await simulate(parseScenario(parse(`steps: ${steps}`)), {
      gateway: roundabout(),
      observe: (run) => hardCaseWatcher(run, reached),
    });
    expect(violations).toEqual([]);
    expect([...reached]).toEqual(expect.arrayContaining(['replaceRaces', 'refusedReplaces', 'atLimit']));
  });

  it.each([
    ['unfaithful-request', { tif: 'gtc' }],
    ['wrong-terms', { price: 999_900 }],
    ['wrong-terms', { qty: 10 }],
  ])('breaks %s if the new order has %o', async (invariant, change) => {
    expect(await broken(`{ at: 1ms, ${REPLACE_A} }`, { alter: (leg) => ({ ...leg, ...change }) })).toEqual([invariant]);
  });

  it('must not outlive a cancel that came in between', async () => {
    const steps = `{ at: 1ms, ${REPLACE_A} }, { at: 1010us, cancel: A }`;
    expect(await broken(steps)).toEqual([]);
    expect(await broken(steps, { isDeaf: true })).toEqual(['cancel-abandoned']);
  });
});

describe('a replace whose new order is lost', () => {
  const showing = (state) => ({
    create: (setup) => ({ ...roundabout().create(setup), orderState: () => state }),
  });

  it.each([
    ['rejected', REPLACE_A, []],
    ['cancelled', REPLACE_A, []],
    ['rejected', 'cancel: A', ['state-mismatch']],
  ])('shown as %s after { %s } breaks %j', async (state, change, expected) => {
    const steps = `[{ at: 0, ${BUY_A} }, { at: 1ms, drop: { request: new } }, { at: 1ms, ${change} }]`;
    const { violations } = await play(`{ venue: { profile: rest }, steps: ${steps} }`, { gateway: showing(state) });
    expect(violations.map(({ invariant }) => invariant)).toEqual(expected);
  });
});

it('an order counts as sent, though a request about another follows it in the same turn', async () => {
  const create = ({ port }) => ({
    declares: { policies: { otherCancels: 'B takes the place of A' } },
    intent(intent) {
      port.send({ ...intent, id: intent.order });
      if (intent.order === 'B') port.send({ kind: 'cancel', id: 'A' });
      return 'sent';
    },
    receive() {},
    position: () => 0,
  });
  const steps = `[{ at: 0, ${BUY_A} }, { at: 1ms, new: { id: B, side: buy, qty: 1, price: 99.98 } }]`;
  expect((await play(`steps: ${steps}`, { gateway: { create } })).violations).toEqual([]);
});

describe('an order in a queue', () => {
  it('may be replaced where it stands', async () => {
    expect(await broken(`{ at: 1ms, ${REPLACE_A} }`, { waitNs: 2e6 })).toEqual([]);
  });

  it('is waited for before the run counts as settled', async () => {
    const run = await play(`steps: [{ at: 0, ${BUY_A} }]`, {
      gateway: roundabout({ waitNs: 4e9 }),
    });
    expect([run.violations, run.timesOf('request', 'new')]).toEqual([[], [4e9]]);
  });
});

describe('the order that follows settling', () => {
  const sixLots = 'steps: [{ at: 0, new: { id: A, side: buy, qty: 6, price: 99.99 } }]';

  it('is in the symbol and on the side that traded last', async () => {
    const steps = '{ at: 1ms, new: { id: B, side: sell, qty: 1, price: 101, symbol: ABC } }';
    const refuse = ({ order, side, symbol }) =>
      order !== 'B' && side === 'sell' && symbol === 'ABC' ? 'offline' : undefined;
    expect(await broken(steps, { refuse })).toEqual(['never-resumes']);
  });

  it.each([
    ['a lot size', ({ qty }) => (qty % 6 === 0 ? undefined : 'invalid'), { lotQty: 6 }, []],
    ['a lot size that is not declared', ({ qty }) => (qty % 6 === 0 ? undefined : 'invalid'), {}, ['never-resumes']],
    ['a cap on open orders', (_, openCount) => (openCount < 1 ? undefined : 'exposure'), { maxOpenOrders: 1 }, []],
    ['a limit that never frees', ({ order }) => (order === 'A' ? undefined : 'exposure'), {}, ['never-resumes']],
  ])('is fair to %s', async (_, refuse, policies, expected) => {
    const { violations } = await play(sixLots, { gateway: roundabout({ refuse, policies }) });
    expect(violations.map(({ invariant }) => invariant)).toEqual(expected);
  });
});

it.each([
  ['{ lot: 0.05, tick: 0.7 }', 1, '', 'new #0 buy 0.05 @ 99.4'],
  ['{ lot: 0.05, tick: 0.000001 }', 1, '', 'new #0 buy 0.05 @ 99.99'],
  [
    '{ lot: 0.05, tick: 500 }',
    0.32,
    '{ at: 0, new: { id: A, side: buy, qty: 0.2, price: 1000 } }',
    'new #0 buy 0.1 @ 1000',
  ],
  ['{ lot: 0.05, tick: 500 }', 0.04, '', 'new #0 sell 0.05 @ 5000'],
])(
  'with the instrument %s and a limit of %d, the order that follows settling fits',
  async (listing, limit, step, text) => {
    const texts = [];
    const scenario = `{ instruments: { XYZ: ${listing} }, gateway: { maxLong: ${limit} }, steps: [${step || '{ at: 0, trade: { symbol: XYZ, side: buy, qty: 1 } }'}] }`;
    const trace = (entry) => entry.type === 'request' && texts.push(entry.text);
    const { violations } = await simulate(parseScenario(parse(scenario)), { trace });
    expect([violations, texts.at(-1)]).toEqual([[], text]);
  },
);

describe('a gateway that uses its freedoms', () => {
  const violationsOf = async (scenario, wrap) =>
    (await play(scenario, { gateway: wrapped(wrap) })).violations.map(({ invariant }) => invariant);

  it('may leave out the new order of a replace, when a mass cancel comes between the two halves', async () => {
    const steps = `steps: [{ at: 0, ${BUY_A} }, { at: 1ms, ${REPLACE_A} }, { at: 2ms, cancelAll: { side: SIDE } }]`;
    const cancelOnly = () => ({
      intent: (intent, pass) => pass(intent.kind === 'replace' ? { kind: 'cancel', order: 'A' } : intent),
    });
    expect(await violationsOf(steps.replace('SIDE', 'buy'), cancelOnly)).toEqual([]);
    expect(await violationsOf(steps.replace('SIDE', 'sell'), cancelOnly)).toEqual(['intent-dropped']);
  });

  it('needs no new order for a replace whose order had already filled', async () => {
    const steps = `{ at: 1ms, fill: { id: A, qty: 10 } }, { at: 1ms, replace: { id: A, qty: 20, price: 99 } }, { at: 9s, cancel: A }`;
    expect(await broken(steps)).toEqual([]);
  });

  it('may count the new order of each replace that it carries out in two halves', async () => {
    const refuse = ({ order }, openCount) => (order === 'B' && openCount > 0 ? 'exposure' : undefined);
    const second = '{ at: 20s, replace: { id: A, qty: 9, price: 99 } }';
    const steps = `{ at: 1ms, ${REPLACE_A} }, ${second}, { at: 20000130us, new: { id: B, side: buy, qty: 2, price: 99 } }`;
    expect(await broken(steps, { refuse })).toEqual([]);
  });

  it.each([
    [4e9, []],
    [9e9, ['intent-dropped']],
  ])(
    'with a maxOrderAgeNs of %d, an order that waits in a queue until then breaks %j',
    async (maxOrderAgeNs, expected) => {
      const ageing = ({ gateway, after }) => {
        Object.assign(gateway.declares, { policies: { maxOrderAgeNs } });
        after(maxOrderAgeNs, () => {});
        return { intent: (intent, pass) => (intent.order === 'A' ? 'sent' : pass(intent)) };
      };
      expect(await violationsOf(`steps: [{ at: 0, ${BUY_A} }]`, ageing)).toEqual(expected);
    },
  );

  it('may count a replace that is unanswered, though its order has filled', async () => {
    const scenario = `{ venue: { replaceQty: remaining }, gateway: { maxLong: 20 }, steps: [{ at: 0, ${BUY_A} },
      { at: 1ms, ${REPLACE_A} }, { at: 1ms, fill: { id: A, qty: 10 } }, { at: 1050us, new: { id: B, side: buy, qty: 5, price: 99 } }] }`;
    const refusing = () => ({ intent: (intent, pass) => (intent.order === 'B' ? 'exposure' : pass(intent)) });
    expect(await violationsOf(scenario, refusing)).toEqual([]);
  });

  it('may drop the order that follows settling from its queue, and is then asked for another', async () => {
    const dropping = (count) => () => ({
      intent: (intent, pass) => (typeof intent.order === 'number' && -intent.order < count ? 'sent' : pass(intent)),
    });
    expect(await violationsOf(`steps: [{ at: 0, ${BUY_A} }]`, dropping(1))).toEqual([]);
    expect(await violationsOf(`steps: [{ at: 0, ${BUY_A} }]`, dropping(1000))).toEqual(['never-resumes']);
  });

  it('needs no break alert for a fill that it has booked from the drop copy', async () => {
    const scenario = `steps: [{ at: 0, delay: { report: ack, by: 1.2s } }, { at: 0, ${BUY_A} }, { at: 200us, fill: { id: A, qty: 1 } },
      { at: 210us, delay: { copy: any, by: 1s } }, { at: 210us, fill: { id: A, qty: 1 } }]`;
    const silent = (booksCopies) => (tools) => {
      tools.gateway.state.listener.broke = () => {};
      return { receive: (message, pass) => pass(booksCopies && message.kind === 'copy' ? message.report : message) };
    };
    expect(await violationsOf(scenario, silent(true))).not.toContain('late-alert');
    expect(await violationsOf(scenario, silent(false))).toEqual(['late-alert']);
  });
});

it('a mid-send crash also follows an order that goes out from a timer', async () => {
  const create = (setup) => ({ ...roundabout({ waitNs: 1e6 }).create(setup), declares: { supports: ['restart'] } });
  const { timesOf } = await play(`steps: [{ at: 0, crash: { for: 1s, midSend: true } }, { at: 0, ${BUY_A} }]`, {
    gateway: { create },
  });
  expect(timesOf('fault', 'restart')).toEqual([1e9 + 1e6]);
});
