import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { PROTOCOLS } from '../../src/index.js';
import { buy, gatewayWith, optionsFor, until, venue } from './testing/bench.js';

const trade = (world, qty) => world.exchange.counterparty('XYZ', 'sell', qty, null, false);
const copies = (gateway) => gateway.heard.filter(({ kind }) => kind === 'copy');

/** Differences that are still inside the lag, and so not yet breaks. */
const differences = (gateway) => gateway.view.state.reconciler.nextDueNs < Number.POSITIVE_INFINITY;

describe.each(PROTOCOLS)('the bundled gateway against serve, over %s', (protocol) => {
  test('three orders, one fill and a cut link: exposure is 300 while away and 100 after the replay', async () => {
    const serving = await venue({ gateway: { maxLong: 300 } }, { protocol });
    const whileAway = [];
    const gateway = gatewayWith({
      ...optionsFor(serving),
      settings: { maxLong: 300, maxShort: 0 },
      onMessage: (message) => {
        gateway.heard.push(message);
        if (message.kind !== 'linkDown') return;
        whileAway.push(
          gateway.view.exposure('XYZ', 'buy'),
          serving.world.member.orders.open.length,
          gateway.intent(buy('D')),
        );
      },
    });
    await until(() => gateway.isReady);
    expect(['A', 'B', 'C'].map((key) => gateway.intent(buy(key)))).toEqual(['sent', 'sent', 'sent']);
    await until(() => gateway.view.orderState('C') === 'live');
    serving.act((world) => trade(world, 100));
    await until(() => gateway.view.position('XYZ') === 100);
    serving.act((world) => world.network.disconnect(100e6, false));
    await until(() => whileAway.length > 0 && gateway.isReady && copies(gateway).length === 3);
    expect(whileAway).toEqual([300, 0, 'offline']);
    expect(gateway.view.exposure('XYZ', 'buy')).toBe(100);
    expect(['A', 'B', 'C'].map((key) => gateway.view.orderState(key))).toEqual(['filled', 'cancelled', 'cancelled']);
    expect([gateway.view.breaks, differences(gateway)]).toEqual([[], false]);
    expect(await serving.stop()).toMatchObject({ ok: true, metrics: { orders: 3, fills: 1, venuePosition: 100 } });
  });

  test('replaces, cuts, busts, rejects and a restart leave both ends and the drop copy agreed', async () => {
    const steps = [{ at: '0s', reject: { request: 'new', reason: 'price' } }];
    const serving = await venue({ steps, venue: { bustReopens: false } }, { protocol });
    const first = gatewayWith(optionsFor(serving));
    await until(() => first.isReady);
    for (const key of ['R', 'A']) first.intent(buy(key));
    await until(() => first.view.orderState('A') === 'live');
    expect(first.view.orderState('R')).toBe('rejected');
    serving.act((world) => trade(world, 30));
    await until(() => first.view.orderState('A') === 'partial');
    expect(first.intent({ kind: 'replace', order: 'A', qty: 200, price: 1_000_100 })).toBe('sent');
    await until(() => first.view.orderState('A') === 'partial');
    await first.close();
    await until(() => !serving.world.member.session.isLoggedIn);
    serving.act(({ exchange, member }) => {
      const [order] = member.orders.open;
      exchange.fill(order, 20, 1_000_100);
      exchange.cancel(order, 'venue', 50);
      exchange.amend(order, order.executions[0], 0, 0);
    });
    const second = gatewayWith(optionsFor(serving));
    await until(() => second.isReady);
    expect([second.view.position('XYZ'), second.view.exposure('XYZ', 'buy')]).toEqual([20, 150]);
    second.intent({ kind: 'kill' });
    await until(
      () => second.view.orderState('A') === 'cancelled' && copies(second).at(-1)?.report.status === 'cancelled',
    );
    expect([second.view.exposure('XYZ', 'buy'), second.view.breaks, differences(second)]).toEqual([20, [], false]);
    const { ok, log, dropCopyLog } = await serving.stop();
    expect(ok).toBe(true);
    for (const text of [log, dropCopyLog].map((path) => readFileSync(path, 'latin1'))) {
      expect(text).toMatch(/^(\d{8}-\d\d:\d\d:\d\d\.\d{9} : 8=FIX\.4\.\d\cA.*\cA10=\d{3}\cA\n)+$/);
      expect(text).not.toContain('gatesim');
    }
  });

  test('an order that the wire cannot carry is invalid, and nothing of it is kept', async () => {
    const serving = await venue({}, { protocol });
    const gateway = gatewayWith(optionsFor(serving));
    await until(() => gateway.isReady);
    expect(gateway.intent({ ...buy('A'), symbol: 'X\x0138=9' })).toBe('invalid');
    expect(gateway.intent({ ...buy('A'), symbol: 'LONGSYMBOL' })).toBe(protocol === 'ouch' ? 'invalid' : 'sent');
    expect(gateway.view.exposure('X\x0138=9', 'buy')).toBe(0);
  });

  test('a wrong password is reported, and never gets in', async () => {
    const serving = await venue({}, { protocol, password: 'other' });
    const gateway = gatewayWith(optionsFor(serving));
    await until(() =>
      gateway.alerts.some(({ message }) => /trading session.*(not authorised|credentials)/.test(message)),
    );
    expect(gateway.intent(buy('A'))).toBe('offline');
    expect(await serving.stop()).toMatchObject({ ok: false, isInconclusive: true });
  });
});

test.each(['fix44', 'fix42'])(
  'a lost order, a lost fill and a repeated one all come right over %s',
  async (protocol) => {
    const steps = [
      { at: '0s', drop: { request: 'new' } },
      { at: '0s', drop: { report: 'fill' } },
      { at: '0s', duplicate: { report: 'fill', count: 2 } },
      { on: { report: 'ack' }, trade: { side: 'sell', qty: 10 } },
    ];
    const serving = await venue({ venue: { queries: { requestTtl: '1s' } }, steps }, { protocol });
    const gateway = gatewayWith(optionsFor(serving));
    await until(() => gateway.isReady);
    for (const key of ['lost', 'A']) gateway.intent(buy(key));
    await until(
      () => ['rejected', 'cancelled'].includes(gateway.view.orderState('lost')) && gateway.view.position('XYZ') > 0,
    );
    await until(() => gateway.heard.filter(({ kind }) => kind === 'fill').length === 2);
    expect([gateway.view.position('XYZ'), gateway.view.breaks]).toEqual([10, []]);
    expect(await serving.stop()).toMatchObject({ ok: true, idleSteps: [], metrics: { venuePosition: 10 } });
  },
);

test('after the venue has lost its reports, standard FIX queries find the fills and the open orders', async () => {
  const serving = await venue({ venue: { cancelOnDisconnect: false } });
  const gateway = gatewayWith(optionsFor(serving));
  await until(() => gateway.isReady);
  for (const key of ['A', 'B', 'C']) gateway.intent(buy(key));
  await until(() => gateway.view.orderState('C') === 'live');
  serving.act((world) => {
    world.network.disconnect(0, false);
    trade(world, 130);
    world.member.session.reset('logon');
  });
  await until(() => gateway.isReady && gateway.view.orderState('A') === 'filled');
  expect(gateway.heard.filter(({ kind }) => kind === 'fill')).toEqual([]);
  expect([gateway.view.position('XYZ'), gateway.view.orderState('B'), gateway.view.breaks]).toEqual([
    130,
    'partial',
    [],
  ]);
});

test('an OUCH journal does not join another session, whose numbers mean something else', async () => {
  const yesterday = await venue({}, { protocol: 'ouch' });
  const first = gatewayWith(optionsFor(yesterday));
  await until(() => first.isReady);
  await first.close();
  const today = await venue({}, { protocol: 'ouch' });
  const second = gatewayWith({ ...optionsFor(today), journal: optionsFor(yesterday).journal, dropCopy: undefined });
  await until(() => second.alerts.some(({ message }) => message.includes('session is not available')));
  expect(second.isReady).toBe(false);
});
