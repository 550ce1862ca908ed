import { parseDuration } from './duration.js';
import { ONE, parseDecimal } from './log-qty.js';

export const DAY_NS = 86_400e9;
export const DAY_MS = 86_400_000;

/** A `date` counts from 1970, a `timeOfDay` from midnight, and an `offset` from the start of a run. */
export interface Time {
  readonly kind: 'date' | 'timeOfDay' | 'offset';
  readonly ns: bigint;
}

const CLOCK = /^(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,12}))?)?\s*(am|pm)?\s*(?:z|utc|([+-])(\d\d):?(\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})([-/.]?)(\d\d)\2(\d\d)(?:[T\s-]+(.+))?$/i;
const DAY_FIRST = /^(\d\d?)\.(\d\d?)\.(\d{4})(?:\s+(.+))?$/;

const MONTH_NAMED = /^(\d\d?)[ -]([a-z]{3})[a-z]*[ -](\d{4})\b/i;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

export const TIME_ADVICE = 'a time such as 2024-03-01T09:30:00.125Z, 09:30:00.125, an epoch number, or 1.5ms';

/** Days since 1970, or NaN for a date that does not exist. */
export function dayOf(year: number, month: number, day: number): number {
  const ms = Date.UTC(year, month - 1, day);
  return month >= 1 && month <= 12 && new Date(ms).getUTCDate() === day ? ms / DAY_MS : Number.NaN;
}

/** A time with no zone is UTC. A bare number is in `unitNs`, or else an epoch time in the unit that its size implies. */
export function parseTime(text: string, unitNs?: number): Time | undefined {
  const number = parseDecimal(text);
  if (number !== undefined) return fromNumber(number, unitNs);
  const yearFirst = YEAR_FIRST.exec(text);
  const dayFirst = DAY_FIRST.exec(
    text.replace(MONTH_NAMED, (_, day, month, year) => `${day}.${MONTHS.indexOf(month.toLowerCase()) + 1}.${year}`),
  );
  const parts = yearFirst
    ? [1, 3, 4, 5].map((at) => yearFirst[at])
    : dayFirst && [3, 2, 1, 4].map((at) => dayFirst[at]);
  if (parts !== null) {
    const day = dayOf(Number(parts[0]), Number(parts[1]), Number(parts[2]));
    const clockNs = parseClock(parts[3] ?? '0:00');
    if (Number.isNaN(day) || clockNs === undefined) return undefined;
    return { kind: 'date', ns: BigInt(day) * BigInt(DAY_NS) + BigInt(clockNs) };
  }
  // Two colons are required, since a spreadsheet writes minutes:seconds in the same way as hours:minutes.
  const clockNs = /:.*:/.test(text) ? parseClock(text) : undefined;
  if (clockNs !== undefined) return { kind: 'timeOfDay', ns: BigInt(clockNs) };
  const offsetNs = parseDuration(text);
  return offsetNs === undefined ? undefined : { kind: 'offset', ns: BigInt(offsetNs) };
}

function fromNumber(value: bigint, unitNs: number | undefined): Time | undefined {
  const isEpoch = (ns: bigint): boolean => ns >= 10n ** 17n * 5n && ns < 10n ** 18n * 5n;
  const inNs = (unit: number): bigint => (value * BigInt(unit)) / ONE;
  const ns = unitNs === undefined ? [1e9, 1e6, 1e3, 1].map(inNs).find(isEpoch) : inNs(unitNs);
  if (value === 0n) return { kind: 'offset', ns: 0n };
  if (ns === undefined || ns < 0n || ns >= 10n ** 19n) return undefined;
  return { kind: isEpoch(ns) ? 'date' : 'offset', ns };
}

function parseClock(text: string): number | undefined {
  const [, hour, minute, second = '0', fraction = '', half, sign, zoneHour = '0', zoneMinute = '0'] =
    CLOCK.exec(text) ?? [];
  if (hour === undefined || Number(hour) > 23 || Number(minute) > 59 || Number(second) > 60) return undefined;
  const hours = half === undefined ? Number(hour) : (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0);
  const zoneMinutes = (sign === '-' ? -1 : 1) * (Number(zoneHour) * 60 + Number(zoneMinute));
  const seconds = (hours * 60 + Number(minute) - zoneMinutes) * 60 + Number(second);
  return seconds * 1e9 + Number(fraction.slice(0, 9).padEnd(9, '0'));
}

/** Nanoseconds since 1970 do not fit a number, so a log's times count from the midnight before its first time. */
export class LogClock {
  /** In days since 1970; `undefined` for a log without dates. */
  originDay: number | undefined;
  private lastNs = 0;

  onDay(day: number, timeOfDayNs: number): number {
    this.originDay ??= day;
    this.lastNs = (day - this.originDay) * DAY_NS + timeOfDayNs;
    return this.lastNs;
  }

  /** Places a time of day on whichever day puts it nearest to the previous time. */
  atTimeOfDay(timeOfDayNs: number): number {
    const days = this.lastNs === 0 ? 0 : Math.round((this.lastNs - timeOfDayNs) / DAY_NS);
    this.lastNs = days * DAY_NS + timeOfDayNs;
    return this.lastNs;
  }

  place({ kind, ns }: Time): number {
    if (kind === 'date') return this.onDay(Number(ns / BigInt(DAY_NS)), Number(ns % BigInt(DAY_NS)));
    return kind === 'timeOfDay' ? this.atTimeOfDay(Number(ns)) : Number(ns);
  }

  /** Like `place`, for a time that must not move the clock. In a log without dates, a date is before all times. */
  peek(time: Time): number {
    if (time.kind === 'date' && this.originDay === undefined) return Number.NEGATIVE_INFINITY;
    const { lastNs } = this;
    const atNs = this.place(time);
    this.lastNs = lastNs;
    return atNs;
  }

  /** In UTC, to the millisecond. */
  format(atNs: number): string {
    const iso = new Date((this.originDay ?? 0) * DAY_MS + Math.floor(atNs / 1e6)).toISOString();
    return this.originDay === undefined ? iso.slice(-13, -1) : iso.replace('T', ' ').slice(0, -1);
  }
}
