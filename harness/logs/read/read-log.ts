import { blocksOf, LINE_BYTES_MAX, OverlongLine } from '../../formats/blocks.js';
import { InputError } from '../../formats/input-error.js';
import { hasHeader } from '../../formats/table.js';
import type { LogClock } from '../../formats/time.js';
import { FixReader } from './fix-reader.js';
import { JsonRows } from './json-rows.js';
import type { LogMessage, LogReader, LogSink } from './log-message.js';
import { MESSAGE_COLUMNS, REQUIRED_COLUMNS } from './message-rows.js';
import { readingOrder } from './reading-order.js';
import { CsvReader, JsonLinesReader } from './text-readers.js';

export interface FileCounts {
  readonly file: string;
  readonly messages: number;
  /** A line is used if a whole message lies on it. */
  readonly lines: { readonly read: number; readonly used: number; readonly passedOver: number };
  /** The columns of a message log that have values, and are not read. */
  readonly unreadColumns: readonly string[];
  /** The latest time in it. */
  readonly endNs: number;
}

/** Streams logs of any format into `sink`. */
export async function readLogs(files: readonly string[], clock: LogClock, sink: LogSink): Promise<FileCounts[]> {
  const counts: FileCounts[] = [];
  for (const group of await readingOrder(files)) counts.push(...(await readTogether(group, clock, sink)));
  return counts;
}

/** Each file keeps its own order. Between files, the earlier message goes first. */
async function readTogether(files: readonly string[], clock: LogClock, sink: LogSink): Promise<FileCounts[]> {
  const counts: FileCounts[] = [];
  const { warn, cannotJudge, strayRow } = sink;
  let sources = files.map((file) => {
    const waiting: LogMessage[] = [];
    const queue: LogSink = { warn, cannotJudge, strayRow, message: (message) => waiting.push(message) };
    return { waiting, blocks: readBlocks(file, clock, files.length > 1 ? queue : sink) };
  });
  while (sources.length > 0) {
    const empty = sources.find(({ waiting }) => waiting.length === 0);
    if (empty === undefined) {
      const timeOf = ({ waiting }: { waiting: LogMessage[] }): number => waiting.at(-1)?.atNs ?? 0;
      const earliest = sources.reduce((first, each) => (timeOf(each) < timeOf(first) ? each : first));
      sink.message(earliest.waiting.pop() as LogMessage);
      continue;
    }
    const { done, value } = await empty.blocks.next();
    empty.waiting.reverse();
    if (!done) continue;
    counts.push(value);
    sources = sources.filter((each) => each !== empty);
  }
  return counts;
}

/** Pauses after each block. */
async function* readBlocks(file: string, clock: LogClock, sink: LogSink): AsyncGenerator<undefined, FileCounts> {
  let reader: LogReader | undefined;
  try {
    for await (const block of blocksOf(file)) {
      reader ??= new (readerFor(block))(file, clock, sink);
      reader.read(block);
      yield;
    }
  } catch (error) {
    if (!(error instanceof OverlongLine)) throw error;
    const line = (reader?.lineCount ?? 0) + 1;
    throw new InputError(`${file}:${line}: a line or message is over the limit of ${LINE_BYTES_MAX / 1024 / 1024} MB`);
  }
  reader?.end();
  const { lineCount: read = 0, usedLineCount: used = 0, messageCount: messages = 0 } = reader ?? {};
  const { unreadColumns = [], endNs = Number.NEGATIVE_INFINITY } = reader ?? {};
  return { file, messages, lines: { read, used, passedOver: read - used }, unreadColumns, endNs };
}

function readerFor(firstBlock: Buffer): new (file: string, clock: LogClock, sink: LogSink) => LogReader {
  const text = new TextDecoder().decode(firstBlock);
  if (/8=FIXT?\.\d\.\d.{1,12}(9|35)=\w/.test(text)) return FixReader;
  if (hasHeader(text, MESSAGE_COLUMNS, REQUIRED_COLUMNS)) return CsvReader;
  // A FIX log may open with any amount of other logging, in JSON too.
  const objects = text.match(/^[ \t]*\{.*/gm) ?? [];
  const keys = new JsonRows('');
  const isRow = (object: string): boolean => {
    const columns = keys.columnsIn(object);
    return columns.has('type') && (columns.has('id') || /"(type|event|kind)"\s*:/i.test(object));
  };
  return objects.some(isRow) ? JsonLinesReader : FixReader;
}
