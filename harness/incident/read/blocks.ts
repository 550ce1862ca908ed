import { createReadStream, statSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError } from '../../scenario/problem.js';

export const LINE_BYTES_MAX = 1024 * 1024;
const CHUNK_BYTES = 256 * 1024;
const LF = 10;
const CR = 13;

/**
 * A log's bytes, unzipped, in blocks that end with a line. A line of many FIX messages may be cut between two of them,
 * so that it can have any length.
 */
export async function* blocksOf(file: string): AsyncGenerator<Buffer> {
  let rest: Buffer = Buffer.alloc(0);
  let endsLinesWithCr: boolean | undefined;
  for await (const chunk of chunksOf(file)) {
    if (endsLinesWithCr === undefined && chunk.includes(0) && !chunk.includes('8=FIX'))
      throw new InputError(`${file}: this is a binary file or UTF-16; give a log as UTF-8 text, or gzipped`);
    endsLinesWithCr ??= !chunk.includes(LF) && chunk.subarray(0, -1).includes(CR);
    if (endsLinesWithCr) for (let at = chunk.indexOf(CR); at >= 0; at = chunk.indexOf(CR, at)) chunk[at] = LF;
    const bytes = rest.length === 0 ? chunk : Buffer.concat([rest, chunk]);
    let end = bytes.lastIndexOf(LF) + 1;
    if (end === 0 && bytes.length >= 2 * CHUNK_BYTES) end = Math.max(0, lastMessageStart(bytes));
    if (end > 0) yield bytes.subarray(0, end);
    rest = bytes.subarray(end);
    if (rest.length > LINE_BYTES_MAX) throw new OverlongLine();
  }
  if (rest.length > 0) yield rest;
}

export class OverlongLine extends Error {}

function lastMessageStart(bytes: Buffer): number {
  let at = bytes.lastIndexOf('8=FIX');
  // Such as 58=FIX.
  while (at > 0 && /\d/.test(bytes.toString('latin1', at - 1, at))) at = bytes.lastIndexOf('8=FIX', at - 1);
  return at;
}

async function* chunksOf(file: string): AsyncGenerator<Buffer> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats === undefined) throw new InputError(`${file}: no such file`);
  if (stats.isDirectory()) throw new InputError(`${file}: this is a folder; name the logs in it`);
  const stream = createReadStream(file, { highWaterMark: CHUNK_BYTES });
  const source: AsyncIterableIterator<Buffer> = stream[Symbol.asyncIterator]();
  try {
    const first = await source.next();
    if (first.done) return;
    const all = (async function* () {
      yield first.value;
      yield* source;
    })();
    const isZipped = first.value[0] === 0x1f && first.value[1] === 0x8b;
    // An error reaches whoever reads the last stream, so the callback has nothing to do.
    yield* isZipped ? pipeline(all, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : all;
  } catch (error) {
    if (!String((error as NodeJS.ErrnoException).code).startsWith('Z_')) throw error;
    throw new InputError(`${file}: the gzip data is damaged (${(error as Error).message}); zcat can save what is left`);
  } finally {
    stream.destroy();
  }
}
