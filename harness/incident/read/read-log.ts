import { statSync } from 'node:fs';
import { InputError } from '../../scenario/problem.js';
import { blocksOf, LINE_BYTES_MAX, OverlongLine } from './blocks.js';
import { FixReader } from './fix-reader.js';
import type { LogReader, LogSink } from './log-message.js';
import { MESSAGE_COLUMNS, REQUIRED_COLUMNS } from './message-rows.js';
import { hasHeader } from './table.js';
import { CsvReader, JsonLinesReader } from './text-readers.js';
import type { LogClock } from './time.js';

export interface FileCounts {
  readonly file: string;
  readonly messages: number;
  /** A line is used if a whole message lies on it. */
  readonly lines: { readonly read: number; readonly used: number; readonly passedOver: number };
}

/** Streams one log of any format into `sink`. */
export async function readLog(file: string, clock: LogClock, sink: LogSink): Promise<FileCounts> {
  let reader: LogReader | undefined;
  try {
    for await (const block of blocksOf(file)) {
      reader ??= new (readerFor(block))(file, clock, sink);
      reader.read(block);
    }
  } catch (error) {
    if (!(error instanceof OverlongLine)) throw error;
    const line = (reader?.lineCount ?? 0) + 1;
    throw new InputError(`${file}:${line}: a line or message is over the limit of ${LINE_BYTES_MAX / 1024 / 1024} MB`);
  }
  reader?.end();
  const { lineCount: read = 0, usedLineCount: used = 0, messageCount: messages = 0 } = reader ?? {};
  return { file, messages, lines: { read, used, passedOver: read - used } };
}

function readerFor(firstBlock: Buffer): new (file: string, clock: LogClock, sink: LogSink) => LogReader {
  const text = new TextDecoder().decode(firstBlock);
  if (/8=FIXT?\.\d\.\d.{1,9}9=\d/.test(text)) return FixReader;
  if (hasHeader(text, MESSAGE_COLUMNS, REQUIRED_COLUMNS)) return CsvReader;
  // A FIX log may open with any amount of other logging, in JSON too.
  return /^[ \t]*\{.*"(type|event|kind)"\s*:/im.test(text) ? JsonLinesReader : FixReader;
}

/** FIX logs in the order of their first messages, since a shell lists rotated ones newest first. */
export async function oldestFirst(files: readonly string[]): Promise<string[]> {
  const starts = new Map<string, string>();
  for (const file of files) {
    // A pipe can be read only once.
    if (files.length === 1 || !statSync(file, { throwIfNoEntry: false })?.isFile()) return [...files];
    const blocks = blocksOf(file);
    const first = await blocks.next().catch(() => undefined);
    await blocks.return(undefined);
    const start = /\D52=(\d{8}-[\d:.]+)/.exec(first?.value?.toString('latin1') ?? '')?.[1];
    if (start === undefined) return [...files];
    starts.set(file, start);
  }
  return files.toSorted((a, b) => (starts.get(a) as string).localeCompare(starts.get(b) as string, 'en'));
}
