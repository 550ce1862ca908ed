import { PRICE_SCALE, SECOND_NS, type Side, type TimeInForce, type WireId } from '../../protocol/basics.js';
import { idFromText } from '../messages.js';
import { WireError } from '../wire-error.js';
import { type FixMessage, isPrintable } from './framing.js';
import { Tag, tagName } from './tags.js';

export const SIDE_CODES: Readonly<Record<Side, string>> = { buy: '1', sell: '2' };
export const TIF_CODES: Readonly<Record<TimeInForce, string>> = { day: '0', gtc: '1', ioc: '3' };

/** Short sales are sales. */
export const SIDES: Readonly<Record<string, Side>> = { 1: 'buy', 2: 'sell', 5: 'sell', 6: 'sell' };
const PRICE_PLACES = 4;
const TEXT_LENGTH_MAX = 128;

export function formatPrice(price: number): string {
  const size = Math.abs(price);
  const fraction = String(size % PRICE_SCALE).padStart(PRICE_PLACES, '0');
  const whole = (size - (size % PRICE_SCALE)) / PRICE_SCALE;
  return `${price < 0 ? '-' : ''}${whole}${`.${fraction}`.replace(/\.?0*$/, '')}`;
}

/** A UTCTimestamp. FIX 4.2 and 4.4 allow three places; a log's own clock may have nine. */
export function formatTime(originEpochMs: number, atNs: number, places: 3 | 9 = 3): string {
  const ns = (originEpochMs % 1000) * 1e6 + atNs;
  // biome-ignore lint/style/noRestrictedGlobals: the calendar, not the clock
  const iso = new Date((Math.floor(originEpochMs / 1000) + Math.floor(ns / SECOND_NS)) * 1000).toISOString();
  const fraction = String(ns % SECOND_NS).padStart(9, '0');
  return `${iso.slice(0, 10).replaceAll('-', '')}-${iso.slice(11, 19)}.${fraction.slice(0, places)}`;
}

/** A copy, since a slice of a string keeps the whole chunk that it came in alive. */
export function detached(text: string): string {
  return Buffer.from(text, 'latin1').toString('latin1');
}

/** Reads a message's fields by type. One that is missing or malformed throws a `WireError` that names it. */
export class FieldReader {
  private readonly values = new Map<number, string>();

  constructor(private readonly message: FixMessage) {
    for (const [tag, value] of message.fields) {
      if (value !== undefined && !this.values.has(tag)) this.values.set(tag, String(value));
    }
  }

  get type(): string {
    return this.raw(Tag.MsgType) ?? '';
  }

  /** Cuts the message at each `firstTag`, for a repeating group whose other tags appear nowhere else. */
  groups(firstTag: number): FieldReader[] {
    const { version, fields } = this.message;
    const starts = fields.flatMap(([tag], index) => (tag === firstTag ? index : []));
    return starts.map((start, index) => new FieldReader({ version, fields: fields.slice(start, starts[index + 1]) }));
  }

  raw(tag: number): string | undefined {
    return this.values.get(tag);
  }

  has(tag: number): boolean {
    return this.values.has(tag);
  }

  flag(tag: number): boolean {
    return this.raw(tag) === 'Y';
  }

  /** Text that is fit to be sent back. */
  text(tag: number): string {
    const text = this.fitText(tag);
    if (text !== undefined) return text;
    throw this.flaw(tag, `1 to ${TEXT_LENGTH_MAX} printable characters`);
  }

  /** For a field that is only sent back, and can be done without. */
  fitText(tag: number): string | undefined {
    const text = this.raw(tag) ?? '';
    return isPrintable(text) && text.length <= TEXT_LENGTH_MAX ? detached(text) : undefined;
  }

  optionalText(tag: number): string | undefined {
    return this.has(tag) ? this.text(tag) : undefined;
  }

  id(tag: number): WireId {
    return idFromText(this.text(tag));
  }

  optionalId(tag: number): WireId | undefined {
    return this.has(tag) ? this.id(tag) : undefined;
  }

  /** For a number that can be done without: `undefined` if it is missing or not whole. */
  fitWhole(tag: number): number | undefined {
    const value = this.scaled(tag, 0);
    return value >= 0 ? value : undefined;
  }

  /** Engines that hold quantities as floats write `100.0`. */
  whole(tag: number): number {
    const value = this.scaled(tag, 0);
    if (value >= 0) return value;
    throw this.flaw(tag, 'a whole number');
  }

  price(tag: number): number {
    const value = this.scaled(tag, PRICE_PLACES);
    if (!Number.isNaN(value)) return value;
    throw this.flaw(tag, `a number with at most ${PRICE_PLACES} decimals`);
  }

  /** For a price that is only reported: a fill must be booked even if its price is finer than ours. */
  nearestPrice(tag: number): number {
    const exact = this.scaled(tag, PRICE_PLACES);
    const value = Number.isNaN(exact) ? Math.round(Number(this.raw(tag)) * PRICE_SCALE) : exact;
    return Number.isSafeInteger(value) ? value : this.price(tag);
  }

  side(): Side {
    return this.choice(Tag.Side, SIDES);
  }

  epochMs(tag: number): number {
    const text = this.raw(tag) ?? '';
    const iso = text.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d:\d\d:\d\d(?:\.\d{3})?)\d*$/, '$1-$2-$3T$4Z');
    // biome-ignore lint/style/noRestrictedGlobals: the calendar, not the clock
    const epochMs = iso === text ? Number.NaN : Date.parse(iso);
    if (epochMs >= 0) return epochMs;
    throw this.flaw(tag, 'a UTC timestamp');
  }

  choice<Value>(tag: number, choices: Readonly<Record<string, Value>>): Value {
    const code = this.raw(tag) ?? '';
    if (Object.hasOwn(choices, code)) return choices[code] as Value;
    throw this.flaw(tag, `one of ${Object.keys(choices).join(', ')}`);
  }

  /** Exact, or NaN. */
  private scaled(tag: number, places: number): number {
    const [, sign, whole, fraction = ''] = /^(-?)(?=\.?\d)(\d*)(?:\.(\d*))?$/.exec(this.raw(tag) ?? '') ?? [];
    if (whole === undefined || /[^0]/.test(fraction.slice(places))) return Number.NaN;
    const size = Number(whole + fraction.slice(0, places).padEnd(places, '0'));
    if (!Number.isSafeInteger(size)) return Number.NaN;
    return sign === '-' ? 0 - size : size;
  }

  private flaw(tag: number, wanted: string): WireError {
    return new WireError(`${tagName(tag)} ${this.has(tag) ? `must be ${wanted}` : 'is missing'}`);
  }
}
