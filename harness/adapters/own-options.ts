import { InputError } from '../formats/input-error.js';
import { nearest } from '../scenario/nearest.js';
import { shown } from './port-schema.js';

export type OwnOptions = Readonly<Record<string, unknown>>;

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return 'list';
  return value === null ? 'null' : typeof value === 'object' ? 'mapping' : typeof value;
}

export function isMapping(value: unknown): value is OwnOptions {
  return typeOf(value) === 'mapping';
}

/** Merges a scenario's `gateway.options` into the defaults. Each must have its default's type, unless that is `null`. */
export function withDefaults(given: OwnOptions, defaults: OwnOptions): OwnOptions {
  const names = Object.keys(defaults);
  for (const [name, value] of Object.entries(given)) {
    const path = `gateway.options.${name}`;
    if (names.length === 0) throw new InputError(`${path}: the gateway states no options`);
    if (!names.includes(name))
      throw new InputError(`${path}: the gateway has no such option; did you mean "${nearest(name, names)}"?`);
    const usual = defaults[name] ?? null;
    if (usual !== null && typeOf(value) !== typeOf(usual))
      throw new InputError(`${path}: write a ${typeOf(usual)}, such as ${shown(usual)}, not ${shown(value)}`);
  }
  return Object.fromEntries(
    Object.entries({ ...defaults, ...given }).map(([name, value]) => [
      name,
      typeof value === 'object' ? structuredClone(value) : value,
    ]),
  );
}
