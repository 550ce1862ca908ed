import { readFileSync, statSync } from 'node:fs';
import * as YAML from 'yaml';
import { InputError } from '../formats/input-error.js';
import { exactNumber } from './scale.js';

export const FILE_BYTES_MAX = 16 * 1024 * 1024;
const NESTING_MAX = 32;
/** The parser takes up to a kilobyte for each punctuation mark, and a step has about 15. */
const MARKS_MAX = 1_500_000;
/** The parser searches all of them for each alias, which takes quadratic time. */
const ANCHORS_AND_ALIASES_MAX = 1000;
const NAME_KEYS: ReadonlySet<unknown> = new Set(['id', 'cancel', 'symbol', 'name']);

/** The keys whose numbers must keep every digit. */
const EXACT_KEY = /^(qty|price|spread|tick|lot|multiplier|fees|max(Long|Short)|worst(Long|Short)|\w*[pP]osition)$/;

type Refuse = (offset: number, message: string) => never;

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
  // Text copied from a web page has no-break spaces, and the parser takes a lone CR for part of the line.
  const text = readText(file, FILE_BYTES_MAX)
    .replaceAll('\u00a0', ' ')
    .replace(/\r(?!\n)/g, '\n');
  const lineCounter = new YAML.LineCounter();
  const at = (offset: number): string =>
    `${file}:${lineCounter.linePos(offset).line}:${lineCounter.linePos(offset).col}`;
  const refuse: Refuse = (offset, message) => {
    throw new InputError(`${at(offset)}: ${message}`);
  };
  limitMarks(text, file);
  // The library's own check for repeated keys takes quadratic time.
  const composer = new YAML.Composer({ merge: true, uniqueKeys: false, logLevel: 'error' });
  const [first, ...others] = composer.compose(tokensOf(text, lineCounter, refuse), true, text.length);
  const document = first as YAML.Document.Parsed;
  const [error] = document.errors;
  if (error !== undefined) refuse(error.pos[0], `not valid YAML: ${causeOf(error, text)}`);
  // A last `---` starts a document with nothing in it.
  const second = others.find(({ contents }) => !(YAML.isScalar(contents) && contents.source === ''));
  if (second !== undefined) refuse(second.range[0], 'give each scenario a file of its own');
  inspect(document, refuse);
  try {
    return { data: document.toJS({ maxAliasCount: 10_000 }), locate: (path) => at(offsetOf(document, path)) };
  } catch (aliasError) {
    return refuse(0, `${(aliasError as Error).message}; write the values out in place of the aliases`);
  }
}

/** Reads one value as a file would read it under those keys. It throws if the text is not YAML. */
export function parseValueAt(keys: readonly string[], text: string): unknown {
  const document: YAML.Document = YAML.parseDocument(text, { logLevel: 'error' });
  const [error] = document.errors;
  if (error !== undefined) throw error;
  const nested = keys.reduceRight((value: unknown, key) => new Map([[key, value]]), document.contents);
  document.contents = document.createNode(nested);
  inspect(document, (_offset, message) => {
    throw new InputError(message);
  });
  return keys.reduce((value, key) => value[key], document.toJS());
}

/** Counts the punctuation that can start a value, to bound the parser's work before it begins. */
function limitMarks(text: string, file: string): void {
  const mark = /[\n,:[{-]/g;
  for (let count = 1; mark.test(text); count++) {
    if (count <= MARKS_MAX) continue;
    const advice = 'use times, a strategy or a tape in place of so many steps';
    throw new InputError(`${file}:1: over ${MARKS_MAX} line ends, commas, colons, dashes and brackets; ${advice}`);
  }
}

/** Explains the commonest mistakes, for which the parser's own message does not say what to change. */
function causeOf({ code, message, pos: [offset] }: YAML.YAMLError, text: string): string {
  const line = text.slice(text.lastIndexOf('\n', offset) + 1).trimStart();
  if (line.startsWith('```')) return 'this is a Markdown fence; remove the line';
  if (line.startsWith('//') || line.startsWith('/*')) return 'start a comment with #';
  return code === 'BLOCK_AS_IMPLICIT_KEY' ? `${message}; put text that has a colon in quotes` : message;
}

/** Stops at the first level or alias too many, before the rest of the file is parsed. */
function* tokensOf(text: string, lineCounter: YAML.LineCounter, refuse: Refuse): Generator<YAML.CST.Token> {
  const parser = new YAML.Parser(lineCounter.addNewLine);
  lineCounter.addNewLine(0);
  let linkCount = 0;
  for (const lexeme of new YAML.Lexer().lex(text)) {
    if ((lexeme[0] === '&' || lexeme[0] === '*') && ++linkCount > ANCHORS_AND_ALIASES_MAX)
      refuse(parser.offset, `over ${ANCHORS_AND_ALIASES_MAX} anchors and aliases; write the values out`);
    yield* parser.next(lexeme);
    if (parser.stack.length > NESTING_MAX) refuse(parser.offset, `nested over ${NESTING_MAX} deep; flatten it`);
  }
  yield* parser.end();
}

/** Refuses what would be lost or endless as plain data, and keeps names as they were typed. */
function inspect(document: YAML.Document, refuse: Refuse): void {
  YAML.visit(document, {
    Alias(_key, alias, ancestors) {
      if (ancestors.some((node) => YAML.isNode(node) && node.anchor === alias.source))
        refuse(alias.range?.[0] ?? 0, `*${alias.source} is inside itself; write the value out`);
    },
    Map(_key, { items }, ancestors) {
      const isOptions = ancestors.some((node) => YAML.isPair(node) && String(node.key) === 'options');
      const seen = new Set<unknown>();
      for (const { key, value } of items) {
        if (!YAML.isScalar(key)) continue;
        keepAsTyped(key);
        if (!isOptions && NAME_KEYS.has(key.value) && !isWeights(ancestors)) keepAsTyped(value);
        if (!isOptions && EXACT_KEY.test(String(key.value))) keepDigits(value);
        if (key.value === '__proto__') refuse(key.range?.[0] ?? 0, '__proto__ cannot be a key; write another name');
        if (seen.has(key.value)) refuse(key.range?.[0] ?? 0, `"${key.source}" is here twice; write it once`);
        seen.add(key.value);
      }
    },
  });
}

/** The one place where `cancel` is followed by a number that is not an order's id. */
function isWeights(ancestors: readonly unknown[]): boolean {
  const parent = ancestors.at(-1);
  return YAML.isPair(parent) && String(parent.key) === 'weights';
}

/** As numbers, the symbol 0700 would lose its zero, and two ids of 20 digits could become one. */
function keepAsTyped(node: unknown): void {
  if (YAML.isScalar(node) && typeof node.value === 'number') node.value = node.source;
}

/** Keeps as text a number, or the numbers of a mapping, that would be rounded. The schema then refuses it. */
function keepDigits(node: unknown): void {
  if (YAML.isMap(node)) for (const { value } of node.items) keepDigits(value);
  if (!YAML.isScalar(node) || !Number.isFinite(node.value) || /^0[xo]/.test(node.source ?? '')) return;
  if (exactNumber(node.source ?? '') === undefined) keepAsTyped(node);
}

function offsetOf(document: YAML.Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = YAML.isNode(node) ? (node.range?.[0] ?? 0) : 0;
  for (const key of path) {
    const pairs = YAML.isMap(node) ? node.items : [];
    const pair = pairs.find((item) => YAML.isScalar(item.key) && String(item.key.value) === key);
    const marker: unknown = YAML.isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!YAML.isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair === undefined ? marker : pair.value;
  }
  return offset;
}
