import { formatUnits, parseBigUnits } from '../../src/protocol/decimal.js';

/** An exact quantity, in units of 10^-18. */
export type Qty = bigint;

const PLACES = 18;
export const ONE: Qty = 10n ** BigInt(PLACES);

const CACHED_MAX = 10_000;
const cache = new Map<string, Qty>();

const SMALL_MAX = 65_536;
const smalls: (Qty | undefined)[] = Array.from({ length: SMALL_MAX });

/** Most quantities are small and whole, and those are made only once. */
export function wholeQty(count: number): Qty {
  if (count >= SMALL_MAX) return BigInt(count) * ONE;
  smalls[count] ??= BigInt(count) * ONE;
  return smalls[count];
}

/** `undefined` if it is not a number, or has more than 18 decimals. */
export function parseDecimal(text: string): Qty | undefined {
  const known = cache.get(text);
  if (known !== undefined) return known;
  const value = parseBigUnits(text, PLACES);
  if (value === undefined) return undefined;
  if (cache.size === CACHED_MAX) cache.clear();
  if (text.length < 13) cache.set(text, value);
  return value;
}

export function formatDecimal(value: Qty): string {
  return formatUnits(value, PLACES);
}

export function larger(a: bigint, b: bigint): bigint {
  return a > b ? a : b;
}
