import { decimalsOf, formatUnits, parseBigUnits, parseUnits } from '../../src/protocol/decimal.js';
import { DEFAULT_INSTRUMENT, type Instrument, instrumentOf } from '../../src/protocol/instruments.js';
import type { Problem } from '../formats/input-error.js';
import { type Amount, type AmountField, mapAmounts } from './amounts.js';
import { nearest } from './nearest.js';
import { instrumentsOf } from './resolve.js';
import type { Scenario } from './scenario.js';

/** The largest quantity of a symbol that is not listed. Sums of a million such quantities are still exact. */
export const QTY_MAX = 1e9;

/** A whole number up to this has 15 digits at most, so it is exact as a decimal too, wherever the point goes. */
export const UNITS_MAX = 1e15;

/** More decimals than `parseBigUnits` can be given. */
const ALL_DECIMALS = 140;

/** The number that a text spells. `undefined` if it spells none, or if a JavaScript number would round it. */
export function exactNumber(text: string): number | undefined {
  const value = Number(text);
  if (String(value) === text && Number.isFinite(value)) return value;
  const digits = parseBigUnits(text.trim(), ALL_DECIMALS);
  return digits !== undefined && digits === parseBigUnits(String(value), ALL_DECIMALS) ? value : undefined;
}

/** How an instrument counts one field: its decimals, and the lot or tick that a value is a multiple of. */
export function gridOf(field: AmountField, instrument: Instrument): { decimals: number; name: string; size: number } {
  return field === 'qty'
    ? { decimals: instrument.qtyDecimals, name: 'lot', size: instrument.lot }
    : { decimals: instrument.priceDecimals, name: 'tick', size: instrument.tick };
}

/** Whether the step says that its quantity may be nonsense, such as 0, -1 or 1.5 shares. */
export function mayBeInvalid({ field, step }: Amount): boolean {
  return field === 'qty' && (step?.result === 'invalid' || step?.result === 'refused');
}

/** Turns a file's decimals into whole numbers in each symbol's scale. One that the scale cannot hold is a problem. */
export function toUnits(inDecimals: Scenario): { scenario: Scenario; problems: Problem[] } {
  const instruments = instrumentsOf(inDecimals);
  const problems: Problem[] = [];
  const scenario = mapAmounts(inDecimals, (amount) => {
    const instrument = instrumentOf(instruments, amount.symbol);
    const { decimals } = gridOf(amount.field, instrument);
    if (decimals === 0 && (Number.isSafeInteger(amount.value) || mayBeInvalid(amount))) return amount.value;
    const units = parseUnits(amount.value, decimals);
    if (units === undefined)
      problems.push({ path: amount.path, message: misfitMessage(amount, instrument, Object.keys(instruments ?? {})) });
    return units ?? 0;
  });
  return { scenario, problems };
}

/** The reverse of `toUnits`. */
export function toDecimals(scenario: Scenario): Scenario {
  const instruments = instrumentsOf(scenario);
  return mapAmounts(scenario, ({ value, field, symbol }) => {
    const { decimals } = gridOf(field, instrumentOf(instruments, symbol));
    return Number.isSafeInteger(value) ? Number(formatUnits(value, decimals)) : value / Number(`1e${decimals}`);
  });
}

/** Says why a decimal is not a value of its instrument, and what to write instead. */
export function misfitMessage(amount: Amount, instrument: Instrument, listed: readonly string[]): string {
  const { value, field, symbol, path } = amount;
  const { decimals, name, size } = gridOf(field, instrument);
  const ownDecimals = Math.max(decimals, decimalsOf(value));
  const exact = parseBigUnits(String(value), ownDecimals);
  const shown = exact === undefined ? String(value) : formatUnits(exact, ownDecimals);
  const isUnlisted = instrument === DEFAULT_INSTRUMENT;
  const max = field === 'qty' ? qtyMaxOf(instrument) : Number.MAX_SAFE_INTEGER;
  if (Math.abs(value) > Number(formatUnits(max, decimals))) {
    const remedy =
      isUnlisted && field === 'qty' ? `list ${symbol} under instruments` : `give ${symbol} a larger ${name}`;
    return `${shown} is too large to count exactly; write at most ${formatUnits(max, decimals)}, or ${remedy}`;
  }
  if (isUnlisted || exact === undefined) {
    const rule = field === 'qty' ? 'its quantities are whole' : 'its prices have at most four decimals';
    const listing = `instruments: { ${symbol}: { ${name}: ${formatUnits(1, ownDecimals)} } }`;
    const hint = listed.length === 0 ? '' : ` (the nearest listed is "${nearest(symbol, listed)}")`;
    const scaling = field === 'qty' && path.includes('tape') ? ', or write qtyScale beside a tape file' : '';
    return `${symbol} is not listed${hint}, so ${rule}; for ${shown}, add ${listing}${scaling}`;
  }
  const step = BigInt(size) * 10n ** BigInt(ownDecimals - decimals);
  const below = exact - (((exact % step) + step) % step);
  const choices = [below, below + step].filter((units) => field !== 'qty' || units > 0n);
  const advice = choices.map((units) => formatUnits(units, ownDecimals)).join(' or ') || formatUnits(size, decimals);
  return `${shown} is not a multiple of ${symbol}'s ${name} of ${formatUnits(size, decimals)}; write ${advice}`;
}

/** The largest quantity of one order or trade, in the instrument's scale. */
export function qtyMaxOf(instrument: Instrument): number {
  return instrument === DEFAULT_INSTRUMENT ? QTY_MAX : UNITS_MAX;
}
