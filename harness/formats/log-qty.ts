import { formatUnits, parseBigUnits } from '../../src/protocol/decimal.js';

/** A number from a user's log or table, whose scale is not known. It is held exactly, in units of 10^-18. */
export type Qty = bigint;

export const QTY_DECIMALS = 18;
export const ONE: Qty = 10n ** BigInt(QTY_DECIMALS);

/** A log repeats a few quantities many times. The cache saves parsing each again, and lets orders share one bigint. */
const cache = new Map<string, Qty>();
const CACHED_MAX = 65_536;

/** `undefined` if it is not a number, or has more than 18 decimals. */
export function parseDecimal(text: string): Qty | undefined {
  const known = cache.get(text);
  if (known !== undefined) return known;
  const value = parseBigUnits(text, QTY_DECIMALS);
  if (cache.size === CACHED_MAX) cache.clear();
  if (value !== undefined && text.length < 13) cache.set(text, value);
  return value;
}

export function formatDecimal(value: Qty): string {
  return formatUnits(value, QTY_DECIMALS);
}
