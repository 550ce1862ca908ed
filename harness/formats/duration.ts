import { parseBigUnits } from '../../src/protocol/decimal.js';

/** Largest first. */
const UNITS: readonly (readonly [name: string, ns: number])[] = [
  ['d', 86_400e9],
  ['h', 3_600e9],
  ['min', 60e9],
  ['s', 1e9],
  ['ms', 1e6],
  ['us', 1e3],
  ['ns', 1],
];

const OTHER_SPELLINGS: Readonly<Record<string, string>> = { µs: 'us', μs: 'us', m: 'min', sec: 's' };

const DECIMALS_MAX = 30;

/** Times are exact up to 2^53 ns, which is 104 days, and settling needs some of that. */
export const DURATION_MAX_NS = 100 * 86_400e9;

/** Reads `20us`, `1.5 ms` or `2H` exactly. `undefined` if it is not a whole number of nanoseconds with a unit. */
export function parseDuration(text: string): number | undefined {
  const [, number = '', spelt = ''] = /^(\d*(?:\.\d+)?)\s*([^\d\s]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const unit = UNITS.find(([name]) => name === (OTHER_SPELLINGS[spelt] ?? spelt));
  const units = parseBigUnits(number, DECIMALS_MAX);
  if (unit === undefined || units === undefined) return undefined;
  const [scaled, one] = [units * BigInt(unit[1]), 10n ** BigInt(DECIMALS_MAX)];
  return scaled % one === 0n ? Number(scaled / one) : undefined;
}

/** Exact, in the largest unit that needs at most three decimals. */
export function formatDuration(durationNs: number): string {
  if (durationNs === 0) return '0s';
  const fits = ([, ns]: (typeof UNITS)[number]): boolean =>
    durationNs >= ns && durationNs % (ns > 1e9 || ns === 1 ? ns : ns / 1000) === 0;
  const [name, ns] = UNITS.find(fits) ?? ['ns', 1];
  return `${durationNs / ns}${name}`;
}

/** For reading, to about four figures. */
export function roughDuration(durationNs: number): string {
  const [name, ns] = UNITS.slice(3).find(([, unitNs]) => durationNs >= unitNs) ?? ['us', 1e3];
  const value = durationNs / ns;
  return `${value >= 1000 ? Math.round(value) : Number(value.toPrecision(4))}${name === 'us' ? 'µs' : name}`;
}
