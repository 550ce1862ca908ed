import { decimalsOf, formatUnits, parseBigUnits } from '../../src/protocol/decimal.js';

/** Replaces the control characters in a user's text, which a terminal could take for commands. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, '�');
}

/** A command that a POSIX shell reads back as exactly these words. */
export function shellCommand(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}

/** Escapes text, or a quoted attribute, for XML and HTML. A character that either forbids becomes U+FFFD. */
export function escapeMarkup(text: string): string {
  return printable(text)
    .replace(/[\p{Surrogate}\p{Noncharacter_Code_Point}]/gu, '�')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A name that is safe for a file. */
export function slug(name: string): string {
  const dashed = name.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return dashed.replace(/^-|-$/g, '').slice(0, 80) || 'scenario';
}

/** Breaks text into lines of at most `columns` in a fixed-width font, where East Asian letters and emoji take two. */
export function wrap(text: string, columns: number, linesMax: number): string[] {
  const lines: string[] = [];
  let rest = [...text.slice(0, 4 * columns * linesMax).replace(/\s+/g, ' ')];
  while (rest.length > 0 && lines.length < linesMax) {
    let used = 0;
    const overflow = rest.findIndex((letter) => {
      used += letter >= '\u2e80' ? 2 : 1;
      return used > columns;
    });
    if (overflow < 0) return [...lines, rest.join('')];
    if (lines.length === linesMax - 1) return [...lines, `${rest.slice(0, overflow - 1).join('')}…`];
    const space = rest.lastIndexOf(' ', overflow);
    lines.push(rest.slice(0, space > 0 ? space : overflow).join(''));
    rest = rest.slice(space > 0 ? space + 1 : overflow);
  }
  return lines;
}

/** Writes a number with no exponent: 0.00000001, where `String` gives 1e-8. */
export function formatNumber(value: number): string {
  if (!String(value).includes('e')) return String(value);
  const units = parseBigUnits(String(value), decimalsOf(value));
  return units === undefined ? String(value) : formatUnits(units, decimalsOf(value));
}

/** Writes a whole number with commas between the thousands. `toLocaleString` would first load its locale data. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Lays rows out in columns. Each is aligned to the right, unless its index is in `leftColumns`. */
export function table(rows: readonly (readonly string[])[], leftColumns: readonly number[] = []): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number): string =>
    leftColumns.includes(column) ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}
