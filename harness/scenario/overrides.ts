import { InputError } from '../formats/input-error.js';
import { parseValueAt } from './yaml-file.js';

/** A `--set path=value`, with the value as a scenario file would spell it. */
export interface Override {
  readonly path: string;
  readonly value: unknown;
  /** The flag to name in a message, if it came from another one. */
  readonly flag?: string;
}

export function parseOverride(text: string): Override {
  const [, path, valueText] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (path === undefined || valueText === undefined) {
    throw new InputError(`--set ${text}: write path=value, such as gateway.rate=300`);
  }
  try {
    return { path: path.trim(), value: parseValueAt(keysOf(path.trim()), valueText) };
  } catch (error) {
    if (error instanceof InputError) throw new InputError(`--set ${text}: ${error.message}`);
    throw new InputError(`--set ${text}: write the value as in a scenario file, such as 2ms or "{ exponential: 1ms }"`);
  }
}

/** A copy of the data with these values set. Only the mappings and lists on their paths are copied. */
export function withOverrides(data: unknown, overrides: readonly Override[]): unknown {
  return overrides.reduce((result, override) => withValue(result, keysOf(override.path), override), data);
}

/** A symbol may have dots of its own, as in `instruments.BRK.B.tick`. The keys after it are lower-case words. */
function keysOf(path: string): string[] {
  const [, symbol, rest = ''] = /^instruments\.(.+?)((?:\.[a-z]{3,}){0,2})$/.exec(path) ?? [];
  return symbol === undefined ? path.split('.') : ['instruments', symbol, ...rest.split('.').slice(1)];
}

function withValue(data: unknown, [key, ...rest]: readonly string[], override: Override): unknown {
  if (key === undefined) return override.value;
  if (Array.isArray(data)) {
    if (!/^\d+$/.test(key) || Number(key) >= data.length) {
      const advice = `write an index from 0 to ${data.length - 1} for "${key}"`;
      throw new InputError(`${override.flag ?? '--set'} ${override.path}: that is a list; ${advice}`);
    }
    return data.with(Number(key), withValue(data[Number(key)], rest, override));
  }
  const fields = (typeof data === 'object' && data !== null ? data : {}) as Record<string, unknown>;
  return { ...fields, [key]: withValue(Object.hasOwn(fields, key) ? fields[key] : undefined, rest, override) };
}
