import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { seededChooser } from '../kernel/chooser.js';
import { optionsFor, until, venue } from './testing/bench.js';

const LIMIT = 100_000;

test.each([
  ['ouch', 20],
  ['fix44', 20],
  ['fix42', 10],
])('over %s, the gateway recovers from each of %d SIGKILLs', async (protocol, kills) => {
  const scenario = {
    venue: { queries: protocol === 'ouch' ? undefined : { requestTtl: '200ms' } },
    gateway: { maxLong: LIMIT, maxShort: LIMIT },
  };
  const serving = await venue(scenario, { protocol });
  const { world } = serving;
  const pick = seededChooser(1).picks(protocol);
  const accepted = [];
  const changed = world.checks.changed.bind(world.checks);
  world.checks.changed = (order, report, ...added) => {
    if (report?.kind === 'ack') accepted.push(report.price);
    changed(order, report, ...added);
  };
  // Fills and partial cancels, which on OUCH do harm if they are read twice.
  const stir = () =>
    serving.act(({ exchange, member }) => {
      const order = member.orders.open[pick(member.orders.open.length)];
      if (order !== undefined && pick(10) < 7) exchange.fill(order, 30, order.price);
      else if (order !== undefined) exchange.cancel(order, 'venue', 10);
    });
  // Few closed orders are kept, so that some lives start from a checkpoint.
  const settings = { maxLong: LIMIT, maxShort: LIMIT, answerTimeoutNs: 50e6, closedOrdersKept: 150 };
  const options = { ...optionsFor(serving), settings };

  for (let life = 0; life <= kills; life++) {
    const child = fork(new URL('testing/trader.mjs', import.meta.url), [JSON.stringify({ ...options, life })], {
      execArgv: [],
    });
    const exited = once(child, 'exit');
    onTestFinished(() => void child.kill('SIGKILL'));
    const ask = async (command) => {
      child.send(command);
      return (await Promise.race([once(child, 'message'), exited]))[0];
    };
    await vi.waitFor(
      async () => {
        const view = await ask('show');
        const account = world.checks.facts.ledger.accounts[0];
        const exposure = ['buy', 'sell'].map((side) => account?.reach(side) ?? 0);
        expect(view).toEqual({
          isReady: true,
          position: account?.position ?? 0,
          exposure,
          impossible: [],
          differs: false,
        });
      },
      { timeout: 60_000, interval: 5 },
    );
    if (life === kills) break;
    const stirring = setInterval(stir, 1);
    const before = accepted.length;
    await ask('trade');
    await until(() => accepted.length > before + 6);
    await sleep(pick(40));
    child.kill('SIGKILL');
    expect(await exited).toEqual([null, 'SIGKILL']);
    clearInterval(stirring);
  }

  const verdict = await serving.stop();
  expect(verdict).toMatchObject({ ok: true });
  expect(verdict.metrics.fills).toBeGreaterThan(kills);
  expect(new Set(accepted).size).toBe(accepted.length);
});
