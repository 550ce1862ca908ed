import { DEFAULT_PRICE, DEFAULT_SYMBOL, orderIdOf, type Scenario, type Step, verbOf } from '../../scenario/scenario.js';
import { orderId } from '../generate/values.js';
import type { Trial } from './fewer-steps.js';
import { type Fields, omit } from './simpler.js';

/** Tries the usual symbols and prices in place of unusual ones, in every step at once. */
export async function simplifyValues(trial: Trial): Promise<void> {
  const symbols = valuesOf(trial.best, 'symbol');
  const plainSymbols = [DEFAULT_SYMBOL, 'ABC', 'DEF'];
  if (symbols.length <= plainSymbols.length) {
    const usesDefault = trial.best.steps?.some((step) => step.new !== undefined && step.new.symbol === undefined);
    const rename = (symbol: unknown): unknown =>
      plainSymbols[symbols.indexOf(symbol) + (usesDefault ? 1 : 0)] ?? symbol;
    if (
      !(await trial.attempt(mapped(trial.best, 'symbol', () => undefined))) &&
      !symbols.every((symbol) => plainSymbols.includes(symbol as string))
    )
      await trial.attempt(mapped(trial.best, 'symbol', rename));
  }
  // The prices keep their order, so that the same orders trade.
  const prices = (valuesOf(trial.best, 'price').filter((price) => price !== null) as number[]).sort((a, b) => a - b);
  const reprice = (price: unknown): unknown =>
    price === null ? null : DEFAULT_PRICE + 100 * prices.indexOf(price as number);
  if (prices.some((price) => reprice(price) !== price)) await trial.attempt(mapped(trial.best, 'price', reprice));
}

/** Tries smaller position limits. */
export async function simplifyLimits(trial: Trial, fixed: Scenario): Promise<void> {
  for (const key of ['maxLong', 'maxShort'] as const) {
    const limit = trial.best.gateway?.[key] ?? 0;
    if (key in (fixed.gateway ?? {}) || limit <= 100) continue;
    const shrunk = mapped(trial.best, 'qty', (qty) => Math.ceil(((qty as number) * 100) / limit));
    await trial.attempt({ ...shrunk, gateway: { ...shrunk.gateway, [key]: 100 } });
  }
}

function bodyOf(step: Step): Fields {
  const body: unknown = step[verbOf(step)];
  return typeof body === 'object' && step.expect === undefined ? (body as Fields) : {};
}

function valuesOf({ steps = [] }: Scenario, key: string): unknown[] {
  return [...new Set(steps.map((step) => bodyOf(step)[key]))].filter((value) => value !== undefined);
}

/** The scenario with that field of each verb changed, or left out where `change` gives `undefined`. */
function mapped(scenario: Scenario, key: string, change: (value: unknown) => unknown): Scenario {
  const steps = (scenario.steps ?? []).map((step) => {
    const body = bodyOf(step);
    if (body[key] === undefined) return step;
    const value = change(body[key]);
    return { ...step, [verbOf(step)]: value === undefined ? omit(body, key) : { ...body, [key]: value } };
  });
  return { ...scenario, steps };
}

/** Calls the orders A, B, C, in the order that they are placed. */
export async function renameOrders(trial: Trial): Promise<void> {
  const { steps = [] } = trial.best;
  const ids = [...new Set(steps.flatMap((step) => step.new?.id ?? []))];
  const rename = (id: string): string => {
    const base = ids.includes(id) ? id : id.replace(/#\d+$/, '');
    return orderId(ids.indexOf(base)) + id.slice(base.length);
  };
  const renamed = steps.map((step): Step => {
    const id = orderIdOf(step);
    const verb = verbOf(step);
    if (id === undefined) return step;
    return { ...step, [verb]: verb === 'cancel' ? rename(id) : { ...(step[verb] as object), id: rename(id) } };
  });
  await trial.attempt({ ...trial.best, steps: renamed });
}
