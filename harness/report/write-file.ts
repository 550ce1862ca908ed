import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { InputError } from '../formats/input-error.js';
import { uninterrupted } from '../process/interrupt.js';
import {
  checksumOf,
  hasValidChecksumComment,
  OUTPUT_KINDS,
  type OutputKind,
  withChecksumComment,
} from './output-kinds.js';

type Content = string | Uint8Array;

/** Enough of a file's start for every pattern in `OUTPUT_KINDS`. */
const START_BYTES = 1 << 16;
const STANDARD_STREAMS: Readonly<Record<string, number>> = { '/dev/stdout': 1, '/dev/stderr': 2 };

/**
 * Throws if writing there would destroy anything but gatesim's own earlier output of that kind.
 * Call it before the work starts, for each file that a flag names.
 */
export function requireReplaceable(path: string, kind: OutputKind): void {
  if (isStream(path) || isReplaceable(path, kind)) return;
  throw new InputError(
    `${path} exists, and is not gatesim's own unedited ${kind}; name another file, or delete this one`,
  );
}

/** Writes the file that a flag names, unless it is a user's file. Returns the path. */
export function writeOutput(path: string, kind: OutputKind, content: Content): string {
  requireReplaceable(path, kind);
  const mark = OUTPUT_KINDS[kind];
  replaceFile(path, mark === 'checksum-comment' ? withChecksumComment(content.toString()) : content);
  if (mark === 'checksum-file' && !isStream(path)) replaceFile(checksumFile(path), checksumOf(content));
  return path;
}

/** `writeOutput`, with Ctrl-C held back meanwhile, so that it leaves no draft behind. */
export function saveOutput(path: string, kind: OutputKind, content: Content): Promise<string> {
  return uninterrupted(() => writeOutput(path, kind, content));
}

/** Where `name` goes under `--out`. If a user's file has that name, `a.html` becomes `a.new.html`, then `a.new-2.html`. */
export function pathUnder(folder: string, name: string, kind: OutputKind): string {
  const { name: stem, ext } = parse(name);
  let path = join(folder, name);
  for (let nth = 1; !isReplaceable(path, kind); nth++)
    path = join(folder, `${stem}.new${nth === 1 ? '' : `-${nth}`}${ext}`);
  return path;
}

/** Saves a file under `--out`, beside any user's file of that name. Returns the path that it used. */
export function saveUnder(folder: string, name: string, kind: OutputKind, content: Content): Promise<string> {
  return saveOutput(pathUnder(folder, name, kind), kind, content);
}

/** Writes a whole file or none of it, whatever was there. Only a caller that has checked, or `--force`, may use it. */
export function replaceFile(path: string, content: Content): void {
  makeFolder(dirname(path));
  // Renaming onto a link, a device or a pipe, such as /dev/stdout, would replace it.
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    // Opening a standard stream again would truncate the file that the shell sent it to.
    const isRedirected = Object.hasOwn(STANDARD_STREAMS, path) && statSync(path).isFile();
    writeFileSync(isRedirected ? (STANDARD_STREAMS[path] as number) : path, content);
    return;
  }
  const draft = draftPath(path);
  try {
    writeFileSync(draft, content);
    renameSync(draft, path);
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
}

/** A fresh name in the same folder, so that renaming the draft onto `path` is atomic. */
export function draftPath(path: string): string {
  return join(dirname(path), `.${randomUUID()}.tmp`);
}

/** Makes a folder and its parents. Node's `recursive` option never returns where the parent refuses, as /proc does. */
export function makeFolder(folder: string): void {
  const isThere = (): boolean => existsSync(folder) && statSync(folder).isDirectory();
  if (isThere()) return;
  if (dirname(folder) !== folder && !existsSync(dirname(folder))) makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    // Another process may have made it meanwhile.
    if (!isThere()) throw error;
  }
}

function isStream(path: string): boolean {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return (
    Object.hasOwn(STANDARD_STREAMS, path) || (stats !== undefined && (stats.isCharacterDevice() || stats.isFIFO()))
  );
}

/** Links are followed, so a link is judged by the file that it leads to. An empty file has nothing to lose. */
function isReplaceable(path: string, kind: OutputKind): boolean {
  if (!existsSync(path)) return true;
  const stats = statSync(path);
  if (!stats.isFile()) return false;
  try {
    return stats.size === 0 || isOwnOutput(path, kind);
  } catch {
    // The file or its checksum cannot be read, so nothing shows that it is gatesim's.
    return false;
  }
}

function isOwnOutput(path: string, kind: OutputKind): boolean {
  const mark = OUTPUT_KINDS[kind];
  if (mark === 'checksum-comment') return hasValidChecksumComment(readFileSync(path, 'utf8'));
  if (mark === 'checksum-file') return readFileSync(checksumFile(path), 'utf8') === checksumOf(readFileSync(path));
  return mark.test(startOf(path));
}

function checksumFile(path: string): string {
  return join(dirname(path), `.${basename(path)}.gatesim-checksum`);
}

function startOf(path: string): string {
  const [descriptor, buffer] = [openSync(path, 'r'), Buffer.alloc(START_BYTES)];
  try {
    return buffer.toString('utf8', 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}
