// Each function returns a checked copy of what a gateway gave, or throws a `GatewayError`. They run in every turn, so
// most accept the usual values by hand. Any other value goes to the schema, which decides, and words the error.
import { ORDER_STATES, type OrderState, SIDES, TIMES_IN_FORCE, type WireId } from '../../src/protocol/basics.js';
import { type IntentResult, REFUSALS } from '../../src/protocol/intents.js';
import type { Alert, Declaration, LatencyVerdict } from '../../src/protocol/port.js';
import type { Request } from '../../src/protocol/requests.js';
import * as schema from './port-schema.js';
import { checked } from './port-schema.js';

const isWhole = Number.isSafeInteger as (value: unknown) => value is number;
const isId = (value: unknown): value is WireId => typeof value === 'string' || isWhole(value);
const isOneOf = <Word>(words: readonly Word[], value: unknown): value is Word => words.includes(value as Word);

export const declaration = (value: unknown): Declaration => checked(schema.declaration, value, 'has a bad declaration');
export const alert = (value: unknown): Alert => checked(schema.alert, value, 'raised a bad alert');

export function time(value: number): number {
  return Number.isFinite(value) ? value : checked(schema.time, value, 'set a bad timer');
}

export function result(value: unknown): IntentResult {
  if (value === 'sent' || isOneOf(REFUSALS, value)) return value;
  return checked(schema.result, value, 'gave a bad result for an intent');
}

/** Adding 0 turns -0 into 0. */
export function quantity(value: unknown, view: string): number {
  return isWhole(value) ? value + 0 : checked(schema.quantity, value, `showed a bad ${view}`);
}

export function orderState(value: unknown, view: string): OrderState | undefined {
  if (value === undefined || isOneOf(ORDER_STATES, value)) return value;
  return checked(schema.orderState, value, `showed a bad ${view}`);
}

export function latencyVerdict(value: unknown, view: string): LatencyVerdict | undefined {
  return value === undefined ? value : checked(schema.latencyVerdict, value, `showed a bad ${view}`);
}

export function request(value: unknown): Request {
  const ofKind = schema.requests.get((value as Request | undefined)?.kind);
  const usual = ofKind !== undefined && typeof value === 'object' ? usualRequest(value as Fields, ofKind.shape) : null;
  return usual ?? (checked<unknown>(ofKind ?? schema.hasKind, value, 'sent a bad request') as Request);
}

type Fields = Readonly<Record<string, unknown>>;

function usualRequest(fields: Fields, shape: object): Request | null {
  for (const key in fields) if (!Object.hasOwn(shape, key)) return null;
  const { kind, id } = fields;
  if (!isId(id)) return null;
  if (kind === 'new') {
    const { order, symbol, side, qty, price, tif = 'day' } = fields;
    const hasNumbers = isWhole(qty) && (price === null || isWhole(price));
    const hasWords = typeof symbol === 'string' && isOneOf(SIDES, side) && isOneOf(TIMES_IN_FORCE, tif);
    return isId(order) && hasNumbers && hasWords ? { kind, id, order, symbol, side, qty, price, tif } : null;
  }
  if (kind === 'cancel') {
    const venueId = fields.venueId ?? undefined;
    return venueId === undefined || isId(venueId) ? { kind, id, venueId } : null;
  }
  const { queryId } = fields;
  return kind === 'queryStatus' && isWhole(queryId) ? { kind, queryId, id } : null;
}
