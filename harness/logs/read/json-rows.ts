import { parseDuration } from '../../formats/duration.js';
import { columnOf, Row, type UnreadCell } from '../../formats/row.js';
import { MESSAGE_COLUMNS, type MessageColumn } from './message-rows.js';

export type JsonObject = Readonly<Record<string, unknown>>;

const KEYS_KEPT = 1000;
const KEY = /["']([\w .-]{1,40})\\?["']\s*:/g;

/** Makes rows of a message log from JSON objects. */
export class JsonRows {
  private readonly columns = new Map<string, ReturnType<typeof columnOf<MessageColumn>>>();

  constructor(private readonly file: string) {}

  rowOf(fields: JsonObject, line: number): Row<MessageColumn> {
    const cells: Partial<Record<MessageColumn, string>> = {};
    const keys: Partial<Record<MessageColumn, { key: string; rank: number }>> = {};
    const unitsNs: Partial<Record<MessageColumn, number | undefined>> = {};
    const unread: UnreadCell[] = [];
    for (const [key, value] of Object.entries(fields)) {
      if (value === null || value === '') continue;
      const column = this.columnOf(key);
      if (column === undefined || typeof value === 'object') {
        unread.push([key, typeof value === 'object' ? JSON.stringify(value) : String(value)]);
        continue;
      }
      const rival = keys[column.name];
      if (rival !== undefined && rival.rank < column.rank) {
        unread.push([key, String(value)]);
        continue;
      }
      if (rival !== undefined) unread.push([rival.key, cells[column.name] as string]);
      cells[column.name] = String(value).trim();
      keys[column.name] = { key, rank: column.rank };
      unitsNs[column.name] = column.unit === '' ? undefined : parseDuration(`1${column.unit}`);
    }
    return new Row(this.file, line, cells, unitsNs, 'likelyPoint', unread);
  }

  /** The columns that the keys in a piece of JSON stand for, at any depth, and even if it is cut short. */
  columnsIn(text: string): Set<MessageColumn> {
    return new Set([...text.matchAll(KEY)].flatMap(([, key]) => this.columnOf(key as string)?.name ?? []));
  }

  private columnOf(key: string): ReturnType<typeof columnOf<MessageColumn>> {
    const column = this.columns.has(key) ? this.columns.get(key) : columnOf(key, MESSAGE_COLUMNS);
    if (this.columns.size < KEYS_KEPT) this.columns.set(key, column);
    return column;
  }
}

/** A number too long for a double, such as an id or a time in nanoseconds, is read as text and so keeps its digits. */
export function parseObject(text: string): JsonObject | undefined {
  const exact = /\d[\d.]{15}/.test(text)
    ? text.replace(/"(?:[^"\\]|\\.)*"?|-?\d[\d.e+-]*/gi, (token) =>
        token[0] === '"' || token.length < 16 ? token : `"${token}"`,
      )
    : text;
  try {
    const value: unknown = JSON.parse(exact.trim().replace(/,$/, ''));
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as JsonObject) : undefined;
  } catch {
    return undefined;
  }
}
