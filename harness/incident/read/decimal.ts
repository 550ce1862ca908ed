/** An exact quantity, in units of 10^-18. */
export type Qty = bigint;

const PLACES = 18;
export const ONE: Qty = 10n ** BigInt(PLACES);

const DECIMAL = /^([+-]?)(?=\.?\d)(\d{0,30})(?:\.(\d{0,40}))?(?:e([+-]?\d{1,2}))?$/i;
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
  const [, sign, whole, fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = BigInt(`${sign === '-' ? '-' : ''}0${whole}${fraction}`);
  const shift = PLACES - fraction.length + Number(exponent);
  const power = 10n ** BigInt(Math.abs(shift));
  if (shift < 0 && digits % power !== 0n) return undefined;
  const value = shift < 0 ? digits / power : digits * power;
  if (cache.size === CACHED_MAX) cache.clear();
  if (text.length < 13) cache.set(text, value);
  return value;
}

export function formatDecimal(value: Qty): string {
  const size = value < 0n ? -value : value;
  const fraction = `.${String(size % ONE).padStart(PLACES, '0')}`.replace(/\.?0*$/, '');
  return `${value < 0n ? '-' : ''}${size / ONE}${fraction}`;
}

export function larger(a: bigint, b: bigint): bigint {
  return a > b ? a : b;
}
