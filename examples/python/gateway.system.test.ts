import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CANCEL_RACE, ROOT, workbench } from '../../harness/adapters/testing/workbench.js';
import { shellCommand } from '../../harness/formats/text.js';

const { gatesim } = workbench();
const flags = ['--json', '--gateway', `exec:${shellCommand(['python3', join(ROOT, 'examples/python/gateway.py')])}`];
const json = (...args: string[]) => JSON.parse(gatesim([...args, ...flags]).stdout);

test('it passes its scenario, and the fuzzer on every profile', () => {
  expect(json('run', CANCEL_RACE)).toMatchObject({ ok: true });
  expect(json('fuzz', '--runs', '400', '--workers', '2')).toMatchObject({ ok: true, runs: 400 });
});

test('its own option comes through --set', () => {
  expect(json('run', CANCEL_RACE, '--set', 'gateway.options.maxOpenOrders=0').runs[0].metrics.orders).toBe(0);
  expect(json('run', CANCEL_RACE, '--set', 'gateway.options.maxOpen=0').error).toContain('"maxOpenOrders"');
});
