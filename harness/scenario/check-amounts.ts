import { decimalsOf, formatUnits } from '../../src/protocol/decimal.js';
import { formatQty, instrumentOf } from '../../src/protocol/instruments.js';
import type { Problem } from '../formats/input-error.js';
import { forEachAmount } from './amounts.js';
import { nearest } from './nearest.js';
import { instrumentsOf } from './resolve.js';
import { gridOf, mayBeInvalid, misfitMessage, qtyMaxOf, UNITS_MAX } from './scale.js';
import { DEFAULT_SYMBOL, listOf, type Scenario, type StrategySpec, tradedSymbols } from './scenario.js';

/** Finds the quantities and prices that are out of range, or off their lot or tick. */
export function amountProblems(scenario: Scenario): Problem[] {
  const instruments = instrumentsOf(scenario);
  const problems: Problem[] = [];
  forEachAmount(scenario, (amount) => {
    if (mayBeInvalid(amount)) return;
    const { value, field, symbol, path, step } = amount;
    const instrument = instrumentOf(instruments, symbol);
    const { decimals, size } = gridOf(field, instrument);
    const expectsRefusal = (step?.result ?? 'sent') !== 'sent';
    if (field === 'qty' && value <= 0) {
      problems.push({ path, message: `write a quantity above 0, not ${formatQty(value, instrument)}` });
    } else if ((field === 'qty' && value > qtyMaxOf(instrument)) || (value % size !== 0 && !expectsRefusal)) {
      const inDecimals = { ...amount, value: Number(formatUnits(value, decimals)) };
      problems.push({ path, message: misfitMessage(inDecimals, instrument, []) });
    }
  });
  return problems;
}

/** No position or exposure can be more than all of a symbol's orders together, so that total must be exact. */
export function* totalQtyProblems(scenario: Scenario, ordersOf: (spec: StrategySpec) => number): Generator<Problem> {
  const totals = new Map<string, number>();
  const add = (symbol: string, qty: number) => totals.set(symbol, (totals.get(symbol) ?? 0) + qty);
  for (const spec of listOf(scenario.strategy)) add(spec.symbol ?? DEFAULT_SYMBOL, spec.qty * ordersOf(spec));
  forEachAmount({ steps: scenario.steps }, (amount) => {
    const { value, field, symbol, step } = amount;
    if (field !== 'qty' || mayBeInvalid(amount) || (step?.new ?? step?.replace ?? step?.correct) === undefined) return;
    const drawnCount = Math.ceil(((step?.rate ?? 0) * (scenario.duration ?? 0)) / 1e9);
    add(symbol, value * (step?.times ?? Math.max(1, drawnCount)));
  });
  const instruments = instrumentsOf(scenario);
  for (const [symbol, total] of totals) {
    const instrument = instrumentOf(instruments, symbol);
    const max = instrument.qtyDecimals === 0 ? Number.MAX_SAFE_INTEGER : UNITS_MAX;
    if (total <= max) continue;
    const advice = `write fewer or smaller orders${instrument.qtyDecimals === 0 ? '' : ', or a lot with fewer decimals'}`;
    const message = `the orders for ${symbol} add up to more than ${formatQty(max, instrument)}, past which a position is not exact; ${advice}`;
    yield { path: instrument.qtyDecimals === 0 ? [] : ['instruments', symbol], message };
  }
}

/** A limit that is finer than every instrument's quantities would be rounded down for all of them. */
export function* limitProblems(scenario: Scenario): Generator<Problem> {
  const instruments = Object.values(instrumentsOf(scenario) ?? {});
  const decimals = instruments.reduce((most, { qtyDecimals }) => Math.max(most, qtyDecimals), 0);
  for (const key of ['maxLong', 'maxShort'] as const) {
    const limit = scenario.gateway?.[key] ?? 0;
    if (decimalsOf(limit) <= decimals) continue;
    const allowed = decimals === 0 ? 'a whole number' : `a multiple of ${formatUnits(1, decimals)}`;
    yield { path: ['gateway', key], message: `write ${allowed}, not ${limit}, or add a finer lot under instruments` };
  }
}

/** A misspelt listing would leave its symbol with the default tick, lot and fees, and pass. */
export function* unusedInstrumentProblems(scenario: Scenario): Generator<Problem> {
  const traded = tradedSymbols(scenario);
  for (const symbol of Object.keys(scenario.instruments ?? {})) {
    if (traded.size === 0 || traded.has(symbol)) continue;
    const message = `no order is for "${symbol}"; did you mean "${nearest(symbol, [...traded])}"?`;
    yield { path: ['instruments', symbol], message };
  }
}
