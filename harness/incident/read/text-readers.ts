import { JOURNAL_FORMAT, JOURNAL_VERSION } from '../../../src/journal/entries.js';
import { InputError } from '../../scenario/problem.js';
import { parseDuration } from '../../scenario/units.js';
import { messagesOfEntry } from './journal-entries.js';
import type { LogMessage, LogReader, LogSink } from './log-message.js';
import { MESSAGE_COLUMNS, type MessageColumn, messageOfRow, REQUIRED_COLUMNS } from './message-rows.js';
import { columnOf, Row } from './row.js';
import { Table } from './table.js';
import type { LogClock } from './time.js';

abstract class TextReader implements LogReader {
  lineCount = 0;
  usedLineCount = 0;
  messageCount = 0;
  private readonly decoder = new TextDecoder();

  constructor(
    protected readonly file: string,
    private readonly clock: LogClock,
    protected readonly sink: LogSink,
  ) {}

  read(block: Buffer): void {
    const lines = this.decoder.decode(block, { stream: true }).split(/\r*\n/);
    if (lines.at(-1) === '') lines.pop();
    this.readLines(lines, this.lineCount + 1);
    this.lineCount += lines.length;
  }

  end(): void {}

  protected abstract readLines(lines: readonly string[], firstLine: number): void;

  protected takeRow(row: Row<MessageColumn>): void {
    const message = messageOfRow(this.file, row, this.clock);
    const place = { file: this.file, line: row.line };
    if (message !== undefined) this.take([message]);
    else
      this.sink.warn(
        'unknown-type',
        place,
        `"${row.text('type').slice(0, 40)}" is no type of message; the row is left out`,
      );
  }

  protected take(messages: readonly LogMessage[]): void {
    if (messages.length > 0) this.usedLineCount++;
    this.messageCount += messages.length;
    for (const message of messages) this.sink.message(message);
  }
}

export class CsvReader extends TextReader {
  private readonly table = new Table<MessageColumn>(this.file, MESSAGE_COLUMNS, REQUIRED_COLUMNS);

  override end(): void {
    this.table.end();
  }

  protected readLines(lines: readonly string[]): void {
    for (const row of this.table.read(lines)) this.takeRow(row);
  }
}

const KEYS_KEPT = 1000;

/** A message log in JSON Lines, or gatesim's journal. */
export class JsonLinesReader extends TextReader {
  private isJournal = false;
  private readonly columns = new Map<string, ReturnType<typeof columnOf<MessageColumn>>>();

  protected readLines(lines: readonly string[], firstLine: number): void {
    for (const [index, text] of lines.entries()) {
      if (text.trim() === '') continue;
      const place = { file: this.file, line: firstLine + index };
      const fields = parseObject(text);
      if (fields === undefined) this.sink.warn('not-json', place, 'a line is no JSON object, and is left out');
      else if (fields.format === JOURNAL_FORMAT) {
        if (fields.version !== JOURNAL_VERSION)
          throw new InputError(`${this.file}:${place.line}: only version ${JOURNAL_VERSION} of the journal is read`);
        this.isJournal = true;
      } else if (!this.isJournal) this.takeRow(this.rowOf(fields, place.line));
      else if (fields.type !== 'checkpoint') this.take(messagesOfEntry(fields, place));
      else
        this.sink.warn('checkpoint', place, 'a checkpoint stands in for earlier messages; positions leave those out');
    }
  }

  private rowOf(fields: Record<string, unknown>, line: number): Row<MessageColumn> {
    const cells: Partial<Record<MessageColumn, string>> = {};
    const ranks: Partial<Record<MessageColumn, number>> = {};
    const unitsNs: Partial<Record<MessageColumn, number | undefined>> = {};
    for (const [key, value] of Object.entries(fields)) {
      const column = this.columns.has(key) ? this.columns.get(key) : columnOf(key, MESSAGE_COLUMNS);
      if (this.columns.size < KEYS_KEPT) this.columns.set(key, column);
      if (column === undefined || typeof value === 'object' || column.rank > (ranks[column.name] ?? column.rank))
        continue;
      cells[column.name] = String(value).trim();
      ranks[column.name] = column.rank;
      if (column.unit !== '') unitsNs[column.name] = parseDuration(`1${column.unit}`);
    }
    return new Row(this.file, line, cells, unitsNs, 'likelyPoint');
  }
}

/** A number too long for a double, such as an id or a time in nanoseconds, is read as text and so keeps its digits. */
function parseObject(text: string): Record<string, unknown> | undefined {
  const exact = /\d[\d.]{15}/.test(text)
    ? text.replace(/"(?:[^"\\]|\\.)*"?|-?\d[\d.e+-]*/gi, (token) =>
        token[0] === '"' || token.length < 16 ? token : `"${token}"`,
      )
    : text;
  try {
    const value: unknown = JSON.parse(exact.trim().replace(/,$/, ''));
    return typeof value === 'object' && value !== null && !Array.isArray(value)
      ? (value as Record<string, unknown>)
      : undefined;
  } catch {
    return undefined;
  }
}
