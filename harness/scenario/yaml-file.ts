import { readFileSync, statSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { InputError } from './problem.js';

export const FILE_BYTES_MAX = 16 * 1024 * 1024;
const NESTING_MAX = 32;

export interface YamlFile {
  readonly data: unknown;
  /** `file:line:column` of a path, or of as much of it as the file has. */
  locate(path: readonly PropertyKey[]): string;
}

/** A file's text. One that cannot be read, or is too large, is an `InputError`. */
export function readText(file: string, bytesMax: number): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats === undefined) throw new InputError(`${file}: no such file`);
  if (!stats.isFile()) throw new InputError(`${file}: not a file`);
  if (stats.size > bytesMax) throw new InputError(`${file}: larger than the limit of ${bytesMax / 1024 / 1024} MB`);
  const text = new TextDecoder().decode(readFileSync(file));
  if (text.includes('\0')) throw new InputError(`${file}:1: this is not UTF-8 text; save it as UTF-8`);
  return text;
}

/** Reads YAML, or JSON, which is a part of it. */
export function readYamlFile(file: string): YamlFile {
  const text = readText(file, FILE_BYTES_MAX);
  const lineCounter = new LineCounter();
  const at = (offset: number): string =>
    `${file}:${lineCounter.linePos(offset).line}:${lineCounter.linePos(offset).col}`;
  const tooDeep = new RegExp(`(?:[[{]\\s*(?:[\\w"]{1,20}:\\s*)?){${NESTING_MAX}}`).exec(text);
  if (tooDeep !== null) {
    throw new InputError(`${file}:${text.slice(0, tooDeep.index).split('\n').length}: nested over ${NESTING_MAX} deep`);
  }
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const [error] = document.errors;
  if (error?.code === 'MULTIPLE_DOCS')
    throw new InputError(`${at(error.pos[0])}: give each scenario a file of its own`);
  if (error !== undefined) throw new InputError(`${at(error.pos[0])}: not valid YAML: ${error.message}`);
  try {
    return { data: document.toJS({ maxAliasCount: 10_000 }), locate: (path) => at(offsetOf(document, path)) };
  } catch (aliasError) {
    throw new InputError(`${at(0)}: ${(aliasError as Error).message}`);
  }
}

function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = isNode(node) ? (node.range?.[0] ?? 0) : 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    const marker: unknown = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair === undefined ? marker : pair.value;
  }
  return offset;
}
