import { JOURNAL_FORMAT } from '../../../src/gateway/journal-entries.js';
import { copyString } from '../../../src/wire/fix/values.js';
import { InputError } from '../../formats/input-error.js';
import { Table } from '../../formats/table.js';
import type { Place } from '../findings.js';
import { JournalReader } from './journal-reader.js';
import { parseObject, rowOfObject } from './json-rows.js';
import { LogReader } from './log-reader.js';
import { cellOf, MESSAGE_COLUMNS, type MessageRow, namesAnOrder, REQUIRED_COLUMNS } from './message-columns.js';
import { checkUnread, messageOfRow, typeOfRow } from './message-rows.js';
import { isOrderWord, rowTypeOf } from './row-types.js';
import { hasFixOrderFields, hasOrderTraffic } from './stray-lines.js';

const TIME_CHARACTERS = /^\d[\d\sTZ:.,+/-]*$/;

/** Reads a message log: a table with a row for each message. */
abstract class RowReader extends LogReader {
  protected endsMidLine = false;
  private readonly decoder = new TextDecoder();

  read(block: Buffer): void {
    const lines = this.decoder.decode(block, { stream: true }).split(/\r*\n/);
    this.endsMidLine = lines.at(-1) !== '';
    if (!this.endsMidLine) lines.pop();
    this.readLines(lines);
    this.lineCount += lines.length;
  }

  protected abstract readLines(lines: readonly string[]): void;

  protected readRow(row: MessageRow): void {
    const message = messageOfRow(this.file, row, this.sink.clock);
    if (message === undefined) this.passOverRow(row);
    else {
      checkUnread(row, message, this.unreadColumns, this.findings);
      this.emit(message);
    }
  }

  private passOverRow(row: MessageRow): void {
    const { findings } = this;
    const place = this.place(row.line);
    const word = row.text('type').slice(0, 40);
    const unread = row.unread.map(([, value]) => value);
    this.noteTime(row);
    if ([row.text('type'), row.text('reason'), ...unread].some(hasFixOrderFields)) {
      const text = 'a row holds a FIX message, which is left out; give it in a file of its own';
      findings.cannotJudge('mixed-formats', place, text);
    } else if (row.isShort && rowTypeOf(word) !== 'unrelated' && TIME_CHARACTERS.test(row.text('time'))) {
      findings.cannotJudge('cut-short', place, 'a row is cut short, and is left out', cellOf(row, 'id'));
    } else if (typeOfRow(row) !== 'unrelated') {
      const text = word === '' ? 'a row has no type' : `the type "${word}" is not one that audit knows`;
      const isOfOrder =
        namesAnOrder(row) ||
        /order|fill|exec|cancel|reject/i.test(word) ||
        unread.some((value) => isOrderWord(value) || hasOrderTraffic(value));
      if (isOfOrder) findings.cannotJudge('unknown-type', place, `${text}; the row is left out`, cellOf(row, 'id'));
      else findings.warn('unknown-type', place, `${text}; the row names no order, and is passed over`);
    }
  }

  /** Any row shows that the log went on until its time. A row that is passed over need not have a valid time. */
  private noteTime(row: MessageRow): void {
    if (this.messageCount === 0 || row.text('time') === '') return;
    try {
      this.endNs = Math.max(this.endNs, this.sink.clock.peek(row.time('time')));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
}

export class CsvReader extends RowReader {
  private firstShortLine: number | undefined;
  private readonly table = new Table(this.file, MESSAGE_COLUMNS, REQUIRED_COLUMNS, {
    onSkipped: (text, line, where) => {
      if (!hasOrderTraffic(text)) return;
      this.findings.cannotJudge('skipped-row', this.place(line), `a row about an order is ${where}, and is left out`);
    },
  });

  override end(): void {
    this.table.end();
    if (this.endsMidLine && this.firstShortLine === this.lineCount)
      this.findings.cannotJudge('cut-short', this.place(), 'the last row is cut short');
  }

  protected readLines(lines: readonly string[]): void {
    for (const row of this.table.read(lines)) {
      if (row.isShort) this.firstShortLine ??= row.line;
      this.readRow(row);
    }
  }
}

/** Reads a message log in JSON Lines, or gatesim's journal. */
export class JsonLinesReader extends RowReader {
  private journal: JournalReader | undefined;

  protected readLines(lines: readonly string[]): void {
    for (const [index, text] of lines.entries()) {
      if (text.trim() === '') continue;
      const place = this.place(this.lineCount + 1 + index);
      const fields = parseObject(text);
      if (fields?.format === JOURNAL_FORMAT) this.journal ??= new JournalReader(this.sink);
      if (fields === undefined) this.passOverLine(text, place);
      else if (this.journal === undefined) this.readRow(rowOfObject(fields, this.file, place.line));
      else {
        for (const message of this.journal.read(fields, place)) this.emit(message);
        if (fields.format === undefined && typeof fields.atNs === 'number')
          this.endNs = Math.max(this.endNs, fields.atNs);
      }
    }
  }

  private passOverLine(line: string, place: Place): void {
    const types = [...line.matchAll(/"(?:type|event|kind)"\s*:\s*"([^"]*)"/gi)];
    const isUnrelated = types.length > 0 && types.every(([, word = '']) => rowTypeOf(word) === 'unrelated');
    // An object that is cut short may have lost every key that would show what it was.
    const isCut = /^\s*\{|^[^{]*"[^{]*\}\s*$/.test(line);
    if (!isUnrelated && (isCut || hasOrderTraffic(line))) {
      const [, id = ''] = /"id"\s*:\s*"?([^",}]+)[",}]/.exec(line) ?? [];
      const text = 'a line that may be about an order is no JSON object, and is left out';
      this.findings.cannotJudge('not-json', place, text, copyString(id));
    } else this.findings.warn('not-json', place, 'a line is no JSON object, and is passed over');
  }
}
