import type { Side, TimeInForce, WireId } from '../../protocol/basics.js';
import { idFromText } from '../messages.js';
import { WireError } from '../wire-error.js';

const SHARES_MAX = 999_999;
const PRICE_MAX = 1_999_999_900;
const MARKET_PRICE = 0x7fff_ffff;
/** Immediate, market hours, and system hours, which is the longest that OUCH has. */
export const TIF_SECONDS: Readonly<Record<TimeInForce, number>> = { ioc: 0, day: 99_998, gtc: 99_999 };

/** A visible agency order with no minimum, that joins no cross. */
export const DEFAULT_HANDLING = {
  firm: '',
  display: 'Y',
  capacity: 'A',
  sweep: 'N',
  minQty: 0,
  cross: 'N',
  bboWeight: '',
};

export function sideLetter(side: Side): string {
  return side === 'buy' ? 'B' : 'S';
}

export function sideOf(letter: string): Side {
  if (letter === 'B') return 'buy';
  if (letter === 'S' || letter === 'T' || letter === 'E') return 'sell';
  throw new WireError('side must be B, S, T or E');
}

export function tifOf(seconds: number): TimeInForce {
  return seconds === TIF_SECONDS.ioc ? 'ioc' : seconds === TIF_SECONDS.gtc ? 'gtc' : 'day';
}

export function priceField(price: number | null): number {
  return price ?? MARKET_PRICE;
}

export function priceOf(field: number): number | null {
  return field === MARKET_PRICE ? null : field;
}

/** Which of an order's quantity and price is outside OUCH's range, if either is. */
export function invalidTerm(qty: number, price: number | null): 'qty' | 'price' | undefined {
  if (!(qty >= 1 && qty <= SHARES_MAX)) return 'qty';
  return price === null || (price >= 1 && price <= PRICE_MAX) ? undefined : 'price';
}

export function nonBlank(text: string, name: string): string {
  if (text === '') throw new WireError(`${name} is blank`);
  return text;
}

export function idOf(token: string): WireId {
  return idFromText(nonBlank(token, 'token'));
}
