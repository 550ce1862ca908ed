import Papa from 'papaparse';
import { parseDuration } from './duration.js';
import { InputError } from './input-error.js';
import { type Columns, columnOf, Row, type UnreadCell } from './row.js';

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_LINES_MAX = 50;
const ROW_LINES_MAX = 100;

/** Digits on both sides of a mark that cannot be one between thousands. */
const DECIMAL_MARK = /^-?(?:[\d.,' ]*\d([.,])(?:\d{1,2}|\d{4,})|(?:0|\d{4,}|\d+[.,]\d{3})([.,])\d{3})$/;

interface TableOptions {
  /** For a file that has no header of its own. */
  readonly impliedHeader?: string | undefined;
  /** Is told of each line that is not read as a row, and where that line stands. */
  readonly onSkipped?: (text: string, line: number, where: string) => void;
}

/** Reads CSV as spreadsheets save it, a batch of lines at a time. The header is the first line that names `required`. */
export class Table<Name extends string> {
  /** The first row with fewer cells than the header. */
  firstShortLine: number | undefined;
  private delimiter = '';
  private headings: string[] = [];
  private names: (Name | undefined)[] = [];
  private header = '';
  private readonly unitsNs: Partial<Record<Name, number | undefined>> = {};
  private decimalMark: string | undefined;
  private lineCount = 0;
  private open: string[] = [];

  constructor(
    private readonly file: string,
    private readonly columns: Columns<Name>,
    private readonly required: readonly Name[],
    private readonly options: TableOptions = {},
  ) {
    if (options.impliedHeader !== undefined) this.tryHeader(options.impliedHeader);
  }

  read(lines: readonly string[]): Row<Name>[] {
    const records: [line: number, cells: Partial<Record<Name, string>>, unread: UnreadCell[], isShort: boolean][] = [];
    for (const text of lines) {
      this.lineCount++;
      if (this.delimiter === '') this.tryHeader(text);
      else {
        const line = this.lineCount - this.open.length;
        const cells = this.split(text, line);
        if (cells?.some((cell) => cell.trim() !== ''))
          records.push([line, this.named(cells, line), this.unread(cells), cells.length < this.names.length]);
      }
    }
    const { file, unitsNs, delimiter } = this;
    const mark = this.decimalMark ?? (delimiter === ';' ? undefined : 'likelyPoint');
    return records.map(([line, cells, unread, isShort]) => new Row(file, line, cells, unitsNs, mark, unread, isShort));
  }

  end(): void {
    if (this.delimiter === '') throw this.noHeader();
    if (this.open.length > 0) throw this.unclosed(this.lineCount - this.open.length + 1);
  }

  private tryHeader(text: string): void {
    if (this.lineCount > HEADER_LINES_MAX) throw this.noHeader();
    for (const delimiter of DELIMITERS) {
      const headings = cellsOf(text, delimiter);
      const found = headings.map((cell) => columnOf(cell, this.columns));
      if (!this.required.every((name) => found.some((column) => column?.name === name))) continue;
      // Of two columns that could be the same thing, the one with the better name is meant.
      this.names = found.map((column, index) => {
        const rivals = found.filter((other, at) => at !== index && other?.name === column?.name);
        if (column === undefined || rivals.some((other) => (other?.rank ?? 0) < column.rank)) return undefined;
        if (rivals.some((other) => other?.rank === column.rank))
          throw new InputError(`${this.file}:${this.lineCount}: two columns are named ${column.name}; rename one`);
        this.unitsNs[column.name] = column.unit === '' ? undefined : parseDuration(`1${column.unit}`);
        return column.name;
      });
      this.delimiter = delimiter;
      this.header = text;
      this.headings = headings.map((heading, index) => heading.trim() || `column ${index + 1}`);
      return;
    }
    this.options.onSkipped?.(text, this.lineCount, 'above the header');
  }

  private split(text: string, line: number): string[] | undefined {
    if (this.open.length > 0)
      this.options.onSkipped?.(text, this.lineCount, `inside the quotes that open on line ${line}`);
    else if (text === this.header) return undefined;
    else if (this.isComment(text)) {
      this.options.onSkipped?.(text, line, 'in a comment');
      return undefined;
    }
    if (this.open.length === 0 && !text.includes('"')) return text.split(this.delimiter);
    this.open.push(text);
    const { data, errors } = Papa.parse<string[]>(this.open.join('\n'), { delimiter: this.delimiter, newline: '\n' });
    if (errors.some(({ code }) => code === 'MissingQuotes')) {
      if (this.open.length === ROW_LINES_MAX) throw this.unclosed(line);
      return undefined;
    }
    this.open = [];
    return data[0];
  }

  /** A value may start with the mark too: `#12`, or a spreadsheet's `#DIV/0!`. */
  private isComment(text: string): boolean {
    return /^#(\s|$)/.test(text) || (text.startsWith('#') && this.names.length > 1 && !text.includes(this.delimiter));
  }

  private named(cells: readonly string[], line: number): Partial<Record<Name, string>> {
    // With one column there is no delimiter, and a comma is part of the number.
    const joined = this.names.length === 1 && this.delimiter === ',' ? [cells.join(',').replace(/[,;]+$/, '')] : cells;
    if (joined.slice(this.names.length).some((cell) => cell.trim() !== '')) {
      const advice = `put quotes around a value that holds "${this.delimiter}"`;
      throw new InputError(`${this.file}:${line}: this row has more cells than the header; ${advice}`);
    }
    if (joined.length < this.names.length) this.firstShortLine ??= line;
    const named: Partial<Record<Name, string>> = {};
    for (const [index, name] of this.names.entries()) {
      if (name === undefined) continue;
      const cell = (joined[index] ?? '').trim();
      named[name] = cell;
      if (this.decimalMark !== undefined || !this.columns[name].isNumber || cell.length > 60) continue;
      const [, first, second] = DECIMAL_MARK.exec(cell) ?? [];
      if (!/^[1-9]\d{0,2}([.,])\d{3}\1/.test(cell) || first !== undefined) this.decimalMark = first ?? second;
    }
    return named;
  }

  private unread(cells: readonly string[]): UnreadCell[] {
    const unread: UnreadCell[] = [];
    for (const [index, heading] of this.headings.entries()) {
      const value = this.names[index] === undefined ? cells[index]?.trim() : undefined;
      if (value) unread.push([heading, value]);
    }
    return unread;
  }

  private noHeader(): InputError {
    return new InputError(`${this.file}:1: no header row; write one that names ${this.required.join(', ')}`);
  }

  private unclosed(line: number): InputError {
    return new InputError(`${this.file}:${line}: a quote opens here and is not closed`);
  }
}

function cellsOf(text: string, delimiter: string): string[] {
  const cells = Papa.parse<string[]>(text, { delimiter }).data[0] ?? [];
  return cells.length === 1 ? [cells.join().split(/[;\t]/).filter(Boolean).join(';')] : cells;
}

export function hasHeader<Name extends string>(
  text: string,
  columns: Columns<Name>,
  required: readonly Name[],
): boolean {
  return text.split(/\r\n?|\n/, HEADER_LINES_MAX).some((line) =>
    DELIMITERS.some((delimiter) => {
      const names = cellsOf(line.slice(0, 10_000), delimiter).map((cell) => columnOf(cell, columns)?.name);
      return required.every((name) => names.includes(name));
    }),
  );
}
