import { InputError } from '../formats/input-error.js';
import type { Locate } from './parse.js';
import { readSamples, readTape } from './recordings.js';
import { DEFAULT_SYMBOL } from './scenario.js';

type Path = readonly PropertyKey[];

/** Where a scenario can hold a tape or a distribution. */
const SECTIONS: ReadonlySet<PropertyKey> = new Set(['network', 'strategy', 'market', 'steps']);
const DEPTH_MAX = 4;

/** The same data, with the rows of each tape and file of samples in place of its name. */
export function withRecordings(data: unknown, resolve: (file: string, path: Path) => string, locate: Locate): unknown {
  const visit = (value: unknown, path: Path): unknown => {
    if (typeof value !== 'object' || value === null || path.length > DEPTH_MAX) return value;
    if (path.length === 1 && !SECTIONS.has(path[0] as PropertyKey)) return value;
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]));
    const { tape, samples, qtyScale = 1, ...rest } = value as Record<string, unknown>;
    if (typeof tape === 'string' && path[0] === 'market') {
      if (!(Number.isSafeInteger(qtyScale) && Number(qtyScale) >= 1))
        throw new InputError(`${locate([...path, 'qtyScale'])}: market.qtyScale: write a whole number, 1 or more`);
      return {
        ...rest,
        tape: readTape(resolve(tape, [...path, 'tape']), Number(qtyScale), [DEFAULT_SYMBOL, ...symbolsIn(data, 0)]),
      };
    }
    if (typeof samples === 'string') return { ...value, samples: readSamples(resolve(samples, [...path, 'samples'])) };
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, visit(field, [...path, key])]));
  };
  return visit(data, []);
}

function symbolsIn(value: unknown, depth: number): string[] {
  if (typeof value !== 'object' || value === null || depth > DEPTH_MAX) return [];
  return Object.entries(value).flatMap(([key, field]) =>
    key === 'symbol' && typeof field === 'string' ? [field] : symbolsIn(field, depth + 1),
  );
}
