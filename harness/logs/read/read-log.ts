import { InputError } from '../../formats/input-error.js';
import { hasHeader } from '../../formats/table.js';
import { blocksOf, LINE_BYTES_MAX, OverlongLine } from './blocks.js';
import { FixReader } from './fix-reader.js';
import { columnsIn } from './json-rows.js';
import type { LogMessage } from './log-message.js';
import type { FileCounts, LogReader, LogSink } from './log-reader.js';
import { MESSAGE_COLUMNS, REQUIRED_COLUMNS } from './message-columns.js';
import { readingOrder } from './reading-order.js';
import { CsvReader, JsonLinesReader } from './text-readers.js';

/** Streams logs of any format into `sink`. */
export async function readLogs(files: readonly string[], sink: LogSink): Promise<FileCounts[]> {
  const counts: FileCounts[] = [];
  for (const group of await readingOrder(files)) counts.push(...(await readMerged(group, sink)));
  return counts;
}

/** Each file keeps its own order. Between files, the earlier message goes first. */
async function readMerged(files: readonly string[], sink: LogSink): Promise<FileCounts[]> {
  const counts: FileCounts[] = [];
  let sources = files.map((file) => {
    const waiting: LogMessage[] = [];
    const queue: LogSink = { ...sink, accept: (message) => waiting.push(message) };
    return { waiting, blocks: readBlocks(file, files.length > 1 ? queue : sink) };
  });
  while (sources.length > 0) {
    const empty = sources.find(({ waiting }) => waiting.length === 0);
    if (empty === undefined) {
      const timeOf = ({ waiting }: { waiting: LogMessage[] }): number => waiting.at(-1)?.atNs ?? 0;
      const earliest = sources.reduce((first, each) => (timeOf(each) < timeOf(first) ? each : first));
      sink.accept(earliest.waiting.pop() as LogMessage);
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
async function* readBlocks(file: string, sink: LogSink): AsyncGenerator<undefined, FileCounts> {
  let reader: LogReader | undefined;
  try {
    for await (const block of blocksOf(file)) {
      reader ??= new (readerFor(block))(file, sink);
      reader.read(block);
      yield;
    }
  } catch (error) {
    if (!(error instanceof OverlongLine)) throw error;
    const line = (reader?.lineCount ?? 0) + 1;
    throw new InputError(`${file}:${line}: a line or message is over the limit of ${LINE_BYTES_MAX / 1024 / 1024} MB`);
  }
  reader?.end();
  return (reader ?? new FixReader(file, sink)).counts();
}

function readerFor(firstBlock: Buffer): new (file: string, sink: LogSink) => LogReader {
  const text = new TextDecoder().decode(firstBlock);
  if (/8=FIXT?\.\d\.\d.{1,12}(9|35)=\w/.test(text)) return FixReader;
  if (hasHeader(text, MESSAGE_COLUMNS, REQUIRED_COLUMNS)) return CsvReader;
  const isRow = (object: string): boolean => {
    const columns = columnsIn(object);
    return columns.has('type') && (columns.has('id') || /"(type|event|kind)"\s*:/i.test(object));
  };
  // A FIX log may open with any amount of other logging, in JSON too.
  return text.match(/^[ \t]*\{.*/gm)?.some(isRow) ? JsonLinesReader : FixReader;
}
