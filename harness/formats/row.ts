import type { Side } from '../../src/protocol/basics.js';
import { InputError } from './input-error.js';
import { parseDecimal, type Qty } from './log-qty.js';
import { parseTime, TIME_ADVICE, type Time } from './time.js';

/** For each column, what a header may call it, best first, in lower case and without spaces or underscores. */
export type Columns<Name extends string> = Readonly<
  Record<Name, { readonly names: readonly string[]; readonly isNumber?: true; readonly takesUnit?: true }>
>;

export const TIME_COLUMN = {
  names: ['time', 'timestamp', 'datetime', 'ts', 'at'],
  isNumber: true,
  takesUnit: true,
} as const;

const SIDES = new Map<string, Side>([
  ['buy', 'buy'],
  ['b', 'buy'],
  ['sell', 'sell'],
  ['s', 'sell'],
]);

/** A value in a column that is not read, with that column's heading. */
export type UnreadCell = readonly [heading: string, value: string];

export function plainName(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[µμ]/g, 'u')
    .replace(/[\s_()[\]."-]/g, '');
}

export function columnOf<Name extends string>(
  heading: string,
  columns: Columns<Name>,
): { name: Name; unit: string; rank: number } | undefined {
  const plain = plainName(heading);
  for (const name of Object.keys(columns) as Name[]) {
    for (const unit of columns[name].takesUnit ? ['', 'ns', 'us', 'ms', 's'] : ['']) {
      const rank = columns[name].names.findIndex((known) => known + unit === plain);
      if (rank >= 0) return { name, unit, rank };
    }
  }
  return undefined;
}

/** One record of a user's table. A value that cannot be read is an `InputError` that gives its line. */
export class Row<Name extends string> {
  constructor(
    private readonly file: string,
    readonly line: number,
    private readonly cells: Partial<Record<Name, string>>,
    private readonly unitsNs: Partial<Record<Name, number | undefined>>,
    /** `.` or `,` where the file's numbers show it; `likelyPoint` where only its delimiter does. */
    private readonly decimalMark: string | undefined,
    readonly unread: readonly UnreadCell[],
    /** It has fewer cells than its header. */
    readonly isShort = false,
  ) {}

  text(name: Name): string {
    return this.cells[name] ?? '';
  }

  decimal(name: Name): Qty | undefined {
    if (this.text(name) === '') return undefined;
    const value = parseDecimal(this.plainNumber(name));
    if (value === undefined) throw this.flaw(name, 'a number with at most 18 decimals');
    return value;
  }

  side(name: Name): Side | undefined {
    const side = SIDES.get(this.text(name).toLowerCase());
    if (side === undefined && this.text(name) !== '') throw this.flaw(name, 'buy or sell');
    return side;
  }

  time(name: Name, advice = TIME_ADVICE): Time {
    const text = this.text(name);
    if (/^\d\d?[/-]\d\d?[/-]\d{2,4}\b/.test(text))
      throw this.flaw(name, 'the year first, as in 2024-03-01, since day and month could be either way round');
    if (/^\d([.,]\d{1,6})?e\+?(09|9|1\d)$/i.test(text))
      throw this.flaw(name, 'all of its digits, which a spreadsheet has rounded away; save the column as text');
    const number = this.plainNumber(name);
    const time = parseTime(number.replace(/^(\d+),(\d+\s*\D+)$/, '$1.$2'), this.unitsNs[name]);
    if (time !== undefined) return time;
    const isBare = parseDecimal(number) !== undefined && this.unitsNs[name] === undefined;
    throw this.flaw(name, isBare ? `its unit, in the value or in the header, as in ${name}_ms` : advice);
  }

  flaw(name: Name, advice: string): InputError {
    const found = this.text(name) === '' ? 'is empty' : `is "${this.text(name).slice(0, 60)}"`;
    return new InputError(`${this.file}:${this.line}: ${name} ${found}; write ${advice}`);
  }

  /** With a decimal point, and nothing between the thousands. Text that is no number comes back as it is. */
  private plainNumber(name: Name): string {
    const text = this.text(name);
    if (text.length > 60 || !/^[+-]?[\d.,'’\s]+(e[+-]?\d+)?$/i.test(text)) return text;
    const { decimalMark } = this;
    const unsureMark = /^[+-]?[1-9]\d{0,2}([.,])\d{3}$/.exec(text)?.[1];
    if (
      unsureMark !== undefined &&
      (decimalMark === undefined || (decimalMark === 'likelyPoint' && unsureMark === ','))
    )
      throw this.flaw(
        name,
        `${text.replace(unsureMark, '')} or ${text}0: "${unsureMark}" may mark thousands or decimals`,
      );
    const grouped =
      decimalMark === ',' ? /^[+-]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d+)?$/ : /^[+-]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d+)?$/;
    const digits = grouped.test(text) ? text.replace(decimalMark === ',' ? /[.'’\s]/g : /[,'’\s]/g, '') : text;
    return digits.replace(',', '.');
  }
}
