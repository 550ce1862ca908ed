import { inspect } from 'node:util';
import { GatewayError } from '../nodes/subject.js';

const DEPTH_MAX = 100;
const SHOWN_LENGTH_MAX = 240;

/** Any value, briefly and on one line. */
export function shown(value: unknown): string {
  const text = inspect(value, { breakLength: Number.POSITIVE_INFINITY, compact: true, maxStringLength: 200 });
  return text.length > SHOWN_LENGTH_MAX ? `${text.slice(0, SHOWN_LENGTH_MAX)}…` : text;
}

/** What JSON would give back, several times faster. What JSON would lose without a word, such as a Map, is an error. */
export function copyJson<Value>(value: Value, depth = 0): Value {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null || Number.isFinite(value)) return value;
  if (depth > DEPTH_MAX)
    throw new GatewayError(`the gateway stored an entry that is circular, or over ${DEPTH_MAX} deep`);
  if (Array.isArray(value)) return value.map((item) => copyJson(item ?? null, depth + 1)) as Value;
  const fields = value as Record<string, unknown>;
  if (typeof fields?.toJSON === 'function') return copyJson(fields.toJSON(), depth + 1);
  if (typeof value !== 'object' || Symbol.iterator in fields)
    throw new GatewayError(`the gateway stored ${shown(value)}, which JSON cannot hold`);
  const copy = { ...fields };
  for (const key of Object.keys(copy)) {
    const field = copy[key];
    if (field === undefined) delete copy[key];
    else if (typeof field !== 'string' && !Number.isFinite(field)) copy[key] = copyJson(field, depth + 1);
  }
  return copy as Value;
}
