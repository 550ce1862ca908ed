import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROTOCOLS } from '../../src/index.js';
import { gatesim } from '../cli/testing/gatesim.js';
import { buy, gatewayWith, optionsFor, until, venue } from './testing/bench.js';

test.each(PROTOCOLS)(
  'audit and import read the log of a session in %s, and the import ends as it did',
  async (protocol) => {
    const serving = await venue({}, { protocol });
    const gateway = gatewayWith(optionsFor(serving));
    const settle = (key, state) => until(() => gateway.isReady && gateway.view.orderState(key) === state);
    const trade = (world, qty) => world.exchange.counterparty('XYZ', 'sell', qty, null, false);
    await until(() => gateway.isReady);
    for (const key of ['A', 'B', 'C']) gateway.intent(buy(key));
    await settle('C', 'live');
    serving.act((world) => trade(world, 130));
    await settle('B', 'partial');
    gateway.intent({ kind: 'replace', order: 'B', qty: 50, price: 1_000_000 });
    gateway.intent({ kind: 'cancel', order: 'C' });
    await settle('C', 'cancelled');
    serving.act((world) => {
      trade(world, 20);
      world.network.disconnect(10e6, false);
    });
    await settle('B', 'cancelled');
    await until(() => gateway.heard.filter(({ kind }) => kind === 'copy').length === 5);
    const { log, dropCopyLog } = await serving.stop();

    const audit = await gatesim('audit', log, '--drop-copy', dropCopyLog, '--out', serving.out, '--json');
    expect(audit).toMatchObject({ code: 0, json: { orders: 3, positions: { XYZ: 150 }, breaks: [] } });
    const file = join(serving.out, 'imported.yaml');
    expect(await gatesim('import', log, '-o', file)).toMatchObject({ code: 0 });
    const run = await gatesim('run', file, '--out', serving.out, '--json');
    expect(run.json.runs, readFileSync(file, 'utf8')).toMatchObject([
      { violations: [], metrics: { orders: 3, venuePosition: 150 } },
    ]);
  },
);
