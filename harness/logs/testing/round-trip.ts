import { writeFileSync } from 'node:fs';
import { formatQty, instrumentOf } from '../../../src/protocol/instruments.js';
import { isProbe, type OrderRecord } from '../../facts/order-record.js';
import { readScenario } from '../../scenario/read.js';
import { instrumentsOf } from '../../scenario/resolve.js';
import type { Scenario } from '../../scenario/scenario.js';
import { simulate } from '../../simulate/simulate.js';
import { fixLogger } from '../fix-log.js';
import { importLog } from '../import/import-log.js';

/** Runs a scenario, and returns its FIX log and what became of it at the venue. */
export async function play(scenario: Scenario) {
  const lines: string[] = [];
  const states = new Map<OrderRecord, string>();
  const positions: Record<string, number> = Object.create(null);
  const instruments = instrumentsOf(scenario);
  const inDecimals = (qty: number, symbol: string): string => formatQty(qty, instrumentOf(instruments, symbol));
  const result = await simulate(scenario, {
    observe: (run) => ({
      ...fixLogger(run, (line) => lines.push(line)),
      changed: (order, report, addedQty) => {
        if (report === null || isProbe(order.key)) return;
        states.set(order, `${report.status} ${inDecimals(report.cumQty, report.symbol)}`);
        positions[report.symbol] = (positions[report.symbol] ?? 0) + (report.side === 'buy' ? addedQty : -addedQty);
      },
    }),
  });
  const held = Object.entries(positions).flatMap(([symbol, qty]) => (qty ? [[symbol, inDecimals(qty, symbol)]] : []));
  return { result, log: lines.join(''), states, positions: Object.fromEntries(held) };
}

/** The venue's positions and order states in a run, and in the run of what is imported from its log. */
export async function roundTrip(scenario: Scenario, stem: string) {
  const first = await play(scenario);
  if (first.states.size === 0) return undefined;
  writeFileSync(`${stem}.log`, first.log, 'latin1');
  const imported = await importLog([`${stem}.log`]);
  writeFileSync(`${stem}.yaml`, imported.text);
  const second = await play(readScenario(`${stem}.yaml`));
  const before = Object.fromEntries([...first.states].map(([order, state]) => [String(order.firstId), state]));
  const after = [...second.states].map(([order, state]) => [imported.orders[order.key] as string, state] as const);
  return {
    before: { positions: first.positions, states: before, violations: [] },
    after: {
      positions: second.positions,
      states: Object.fromEntries(after.filter(([id]) => id in before)),
      violations: second.result.violations.map(({ message }) => message),
    },
    imported,
  };
}
