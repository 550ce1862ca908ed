import { JOURNAL_FORMAT, JOURNAL_VERSION } from '../../../src/gateway/journal-entries.js';
import { InputError } from '../../formats/input-error.js';
import type { Row } from '../../formats/row.js';
import { Table } from '../../formats/table.js';
import type { LogClock } from '../../formats/time.js';
import { messagesOfEntry, openingOfEntry } from './journal-entries.js';
import { JsonRows, parseObject } from './json-rows.js';
import type { LogMessage, LogReader, LogSink, Place } from './log-message.js';
import {
  MESSAGE_COLUMNS,
  type MessageColumn,
  messageOfRow,
  namesAnOrder,
  ORDER_COLUMNS,
  REQUIRED_COLUMNS,
  typeOfRow,
} from './message-rows.js';
import { isOrderWord, rowTypeOf } from './row-types.js';
import { hasFixOrderFields, orderRowCells } from './stray-lines.js';
import { UnreadColumns } from './unread-columns.js';

const TIME_CHARACTERS = /^\d[\d\sTZ:.,+/-]*$/;

abstract class TextReader implements LogReader {
  lineCount = 0;
  usedLineCount = 0;
  messageCount = 0;
  endNs = Number.NEGATIVE_INFINITY;
  protected endsMidLine = false;
  protected readonly jsonRows: JsonRows;
  private readonly unread: UnreadColumns;
  private readonly decoder = new TextDecoder();

  constructor(
    protected readonly file: string,
    private readonly clock: LogClock,
    protected readonly sink: LogSink,
  ) {
    this.jsonRows = new JsonRows(file);
    this.unread = new UnreadColumns(sink);
  }

  get unreadColumns(): string[] {
    return this.unread.names;
  }

  read(block: Buffer): void {
    const lines = this.decoder.decode(block, { stream: true }).split(/\r*\n/);
    this.endsMidLine = lines.at(-1) !== '';
    if (!this.endsMidLine) lines.pop();
    this.readLines(lines, this.lineCount + 1);
    this.lineCount += lines.length;
  }

  end(): void {}

  protected abstract readLines(lines: readonly string[], firstLine: number): void;

  protected takeRow(row: Row<MessageColumn>): void {
    const message = messageOfRow(this.file, row, this.clock);
    if (message === undefined) {
      this.passOverRow(row);
      return;
    }
    this.unread.check(row.unread, message);
    this.take([message]);
  }

  protected take(messages: readonly LogMessage[]): void {
    if (messages.length > 0) this.usedLineCount++;
    this.messageCount += messages.length;
    for (const message of messages) {
      this.endNs = Math.max(this.endNs, message.atNs);
      this.sink.message(message);
    }
  }

  /** Whether text that is no row of this file holds order traffic, in any of the formats. */
  protected hasOrderTraffic(text: string): boolean {
    const columns = this.jsonRows.columnsIn(text);
    return (
      ORDER_COLUMNS.some((name) => columns.has(name)) || hasFixOrderFields(text) || orderRowCells(text) !== undefined
    );
  }

  private passOverRow(row: Row<MessageColumn>): void {
    const place = { file: this.file, line: row.line };
    const word = row.text('type').slice(0, 40);
    const texts = [row.text('type'), row.text('reason'), ...row.unread.map(([, value]) => value)];
    this.noteTime(row);
    if (texts.some(hasFixOrderFields)) {
      this.sink.cannotJudge(
        'mixed-formats',
        place,
        'a row holds a FIX message, which is left out; give it in a file of its own',
      );
    } else if (row.isShort && rowTypeOf(word) !== 'unrelated' && TIME_CHARACTERS.test(row.text('time'))) {
      this.sink.cannotJudge('cut-short', place, 'a row is cut short, and is left out', row.text('id'));
    } else if (typeOfRow(row) !== 'unrelated') {
      const text = word === '' ? 'a row has no type' : `the type "${word}" is not one that audit knows`;
      const isOfOrder =
        namesAnOrder(row) ||
        /order|fill|exec|cancel|reject/i.test(word) ||
        row.unread.some(([, value]) => isOrderWord(value) || this.hasOrderTraffic(value));
      if (isOfOrder) this.sink.cannotJudge('unknown-type', place, `${text}; the row is left out`, row.text('id'));
      else this.sink.warn('unknown-type', place, `${text}; the row names no order, and is passed over`);
    }
  }

  /** Any row shows that the log went on until its time. A row that is passed over need not have a valid one. */
  private noteTime(row: Row<MessageColumn>): void {
    if (this.messageCount === 0 || row.text('time') === '') return;
    try {
      this.endNs = Math.max(this.endNs, this.clock.peek(row.time('time')));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
}

export class CsvReader extends TextReader {
  private readonly table = new Table<MessageColumn>(this.file, MESSAGE_COLUMNS, REQUIRED_COLUMNS, {
    onSkipped: (text, line, where) => {
      if (this.hasOrderTraffic(text))
        this.sink.cannotJudge(
          'skipped-row',
          { file: this.file, line },
          `a row about an order is ${where}, and is left out`,
        );
    },
  });

  override end(): void {
    this.table.end();
    if (this.endsMidLine && this.table.firstShortLine === this.lineCount)
      this.sink.cannotJudge('cut-short', { file: this.file, line: this.lineCount }, 'the last row is cut short');
  }

  protected readLines(lines: readonly string[]): void {
    for (const row of this.table.read(lines)) this.takeRow(row);
  }
}

/** A message log in JSON Lines, or gatesim's journal. */
export class JsonLinesReader extends TextReader {
  private isJournal = false;

  protected readLines(lines: readonly string[], firstLine: number): void {
    for (const [index, text] of lines.entries()) {
      if (text.trim() === '') continue;
      const place = { file: this.file, line: firstLine + index };
      const fields = parseObject(text);
      if (fields === undefined) this.passOverLine(text, place);
      else if (fields.format === JOURNAL_FORMAT) {
        if (fields.version !== JOURNAL_VERSION)
          throw new InputError(`${this.file}:${place.line}: only version ${JOURNAL_VERSION} of the journal is read`);
        this.isJournal = true;
      } else if (this.isJournal) {
        for (const message of openingOfEntry(fields, place, this.sink)) this.sink.message(message);
        this.take(messagesOfEntry(fields, place, this.sink));
        if (typeof fields.atNs === 'number') this.endNs = Math.max(this.endNs, fields.atNs);
      } else this.takeRow(this.jsonRows.rowOf(fields, place.line));
    }
  }

  private passOverLine(text: string, place: Place): void {
    const types = [...text.matchAll(/"(?:type|event|kind)"\s*:\s*"([^"]*)"/gi)].map(([, word]) =>
      rowTypeOf(word ?? ''),
    );
    const isUnrelated = types.length > 0 && types.every((type) => type === 'unrelated');
    // An object that is cut short may have lost every key that would show what it was.
    const isCut = /^\s*\{|^[^{]*"[^{]*\}\s*$/.test(text);
    const id = /"id"\s*:\s*"?([^",}]+)[",}]/.exec(text)?.[1];
    if (!isUnrelated && (isCut || this.hasOrderTraffic(text)))
      this.sink.cannotJudge(
        'not-json',
        place,
        'a line that may be about an order is no JSON object, and is left out',
        id,
      );
    else this.sink.warn('not-json', place, 'a line is no JSON object, and is passed over');
  }
}
