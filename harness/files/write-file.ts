import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { InputError } from '../formats/input-error.js';
import { uninterrupted } from '../process/interrupt.js';
import { checksumOf, type FileContent, OUTPUT_KINDS, type OutputKind, withChecksumComment } from './output-kinds.js';

/** The first chunk of a file is enough for every pattern in `OUTPUT_KINDS`. */
const CHUNK_BYTES = 1 << 16;
const STANDARD_STREAMS: Readonly<Record<string, number>> = { '/dev/stdout': 1, '/dev/stderr': 2 };

/**
 * Throws if writing there would destroy anything but gatesim's own earlier output of that kind.
 * Call it before the work starts, for each file that a flag names.
 */
export function requireReplaceable(path: string, kind: OutputKind): void {
  if (isStream(path) || isReplaceable(path, kind)) return;
  throw new InputError(
    `${path} exists, and is not an unedited ${kind} that gatesim wrote; name another file, or delete this one`,
  );
}

/** Writes a file unless a user's file is there, and returns its path. Ctrl-C waits, so no temporary file is left. */
export function saveOutput(path: string, kind: OutputKind, content: FileContent): Promise<string> {
  return uninterrupted(() => {
    requireReplaceable(path, kind);
    const mark = OUTPUT_KINDS[kind];
    const isCommented = mark === 'checksum-comment' && typeof content === 'string';
    replaceFile(path, isCommented ? withChecksumComment(content) : content);
    if (mark === 'checksum-file' && !isStream(path)) replaceFile(checksumFile(path), checksumOf(content));
    return path;
  });
}

/**
 * Saves a file under `--out`, and returns the path that it used. If a user's file has that name, `a.html` becomes
 * `a.new.html`, then `a.new-2.html`.
 */
export function saveUnder(folder: string, name: string, kind: OutputKind, content: FileContent): Promise<string> {
  const { name: stem, ext } = parse(name);
  let path = join(folder, name);
  for (let nth = 1; !isReplaceable(path, kind); nth++)
    path = join(folder, `${stem}.new${nth === 1 ? '' : `-${nth}`}${ext}`);
  return saveOutput(path, kind, content);
}

/** Writes a whole file or none of it, whatever was there. Only a caller that has checked, or `--force`, may use it. */
export function replaceFile(path: string, content: FileContent): void {
  makeFolder(dirname(path));
  // Renaming onto a link, a device or a pipe, such as /dev/stdout, would replace it.
  if (fs.lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    // Opening a standard stream again would truncate the file that the shell sent it to.
    const isRedirected = Object.hasOwn(STANDARD_STREAMS, path) && fs.statSync(path).isFile();
    writeContent(isRedirected ? (STANDARD_STREAMS[path] as number) : path, content);
    return;
  }
  // A rename is atomic only within one file system, so the temporary file goes in the same folder.
  const temporary = join(dirname(path), `.${randomUUID()}.tmp`);
  try {
    writeContent(temporary, content);
    fs.renameSync(temporary, path);
  } finally {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
  }
}

function writeContent(file: string | number, content: FileContent): void {
  let flag = 'w';
  for (const chunk of typeof content === 'string' ? [content] : content) {
    fs.writeFileSync(file, chunk, { flag });
    flag = 'a';
  }
}

/** Reads a file from its start. Each chunk is overwritten by the next. */
export function* chunksOf(file: string | number): Generator<Buffer> {
  const descriptor = typeof file === 'number' ? file : fs.openSync(file, 'r');
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    for (let position = 0; ; ) {
      const size = fs.readSync(descriptor, buffer, { position });
      if (size === 0) return;
      position += size;
      yield buffer.subarray(0, size);
    }
  } finally {
    if (descriptor !== file) fs.closeSync(descriptor);
  }
}

/** Makes a folder and its parents. Node's `recursive` option never returns where the parent refuses, as /proc does. */
export function makeFolder(folder: string): void {
  const isThere = (): boolean => fs.existsSync(folder) && fs.statSync(folder).isDirectory();
  if (isThere()) return;
  if (dirname(folder) !== folder && !fs.existsSync(dirname(folder))) makeFolder(dirname(folder));
  try {
    fs.mkdirSync(folder);
  } catch (error) {
    // Another process may have made it meanwhile.
    if (!isThere()) throw error;
  }
}

function isStream(path: string): boolean {
  if (Object.hasOwn(STANDARD_STREAMS, path)) return true;
  return fs.existsSync(path) && (fs.statSync(path).isCharacterDevice() || fs.statSync(path).isFIFO());
}

/** Links are followed, so a link is judged by the file that it leads to. An empty file has nothing to lose. */
function isReplaceable(path: string, kind: OutputKind): boolean {
  if (!fs.existsSync(path)) return true;
  const stats = fs.statSync(path);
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
  if (mark === 'checksum-file') return fs.readFileSync(checksumFile(path), 'utf8') === checksumOf(chunksOf(path));
  if (mark === 'checksum-comment') {
    const yaml = fs.readFileSync(path, 'utf8');
    return yaml === withChecksumComment(yaml.slice(0, yaml.lastIndexOf('\n#') + 1));
  }
  const [start] = chunksOf(path);
  return mark.test(String(start));
}

function checksumFile(path: string): string {
  return join(dirname(path), `.${basename(path)}.gatesim-checksum`);
}
