import type { TraceEntry } from '../record/trace.js';
import type { Story } from './story.js';
import { gaugeNote } from './trace-lines.js';

/** One moment at one party. Each has a row to itself, so the axis keeps the order of time and not its scale. */
export interface Row {
  readonly atNs: number;
  readonly side: 'gateway' | 'venue' | 'gap';
  readonly text: string;
  /** Left out for the far end of a message, and for a gap. */
  readonly entry?: TraceEntry;
  note?: string;
}

export interface Message {
  readonly entry: TraceEntry;
  readonly from: Row;
  /** `null` if it never arrives. */
  readonly to: Row | null;
}

export interface Sequence {
  readonly rows: readonly Row[];
  readonly messages: readonly Message[];
}

const DEEDS_ASKED: Readonly<Record<string, readonly string[]>> = {
  new: ['ack', 'reject'],
  cancel: ['cancelled'],
  replace: ['replaced'],
};

/** Gives each entry of a story a row, and each message a row at either end. */
export function sequenceOf(story: Story): Sequence {
  const rows: Row[] = [];
  const sources: [TraceEntry, Row][] = [];
  const shown = new Map<string, string>();
  for (const entry of story) {
    const last = rows.at(-1);
    if (entry === null) rows.push({ atNs: last?.atNs ?? 0, side: 'gap', text: '' });
    else if (entry.type === 'request' && last?.entry?.type === 'intent' && isSame(last.entry, entry))
      sources.push([entry, last]);
    else {
      const row = rowOf(entry);
      row.note = gaugeNote(entry, shown);
      rows.push(row);
      sources.push([entry, row]);
    }
  }
  const of = (...types: TraceEntry['type'][]): [TraceEntry, Row][] =>
    sources.filter(([{ type }]) => types.includes(type));
  const answered = new Set<Row>();
  const requests = of('request').map(([entry, from]) => ({ entry, from, to: arrivalOf(entry, from, rows, answered) }));
  const reports = of('report', 'copy').flatMap(([entry, to]) =>
    entry.saidAtNs === undefined ? [] : [{ entry, from: departureOf(entry, entry.saidAtNs, to, rows), to }],
  );
  const told = new Set(reports.filter(({ entry }) => entry.type === 'report').map(({ from }) => from));
  const untold = of('venue').flatMap(([entry, from]): Message[] => {
    if (told.has(from) || entry.heardAtNs === undefined) return [];
    if (entry.heardAtNs === null) return [{ entry, from, to: null }];
    return [
      {
        entry,
        from,
        to: insert(rows, from, { atNs: entry.heardAtNs, side: 'gateway', text: `hears: venue ${entry.text}` }),
      },
    ];
  });
  return { rows, messages: [...requests, ...reports, ...untold] };
}

function isSame(intent: TraceEntry, request: TraceEntry): boolean {
  return intent.atNs === request.atNs && intent.text === request.text;
}

function rowOf(entry: TraceEntry): Row {
  const { atNs, type, kind, text, result = 'sent' } = entry;
  if (type === 'violation') return { atNs, side: 'venue', text: `${kind}: ${text}`, entry };
  const prefix = type === 'request' ? 'sends ' : type === 'alert' ? 'alert: ' : '';
  const refusal = result === 'sent' ? '' : `, refused: ${result}`;
  return {
    atNs,
    side: type === 'venue' || type === 'fault' ? 'venue' : 'gateway',
    text: prefix + text + refusal,
    entry,
  };
}

/** A request ends at what it made the venue do, if that was done at once. */
function arrivalOf(request: TraceEntry, from: Row, rows: Row[], answered: Set<Row>): Row | null {
  const { arrivedAtNs, order, kind, text } = request;
  if (arrivedAtNs === undefined) return null;
  const isDeed = ({ entry }: Row): boolean =>
    entry?.type === 'venue' &&
    entry.atNs === arrivedAtNs &&
    entry.order === order &&
    (DEEDS_ASKED[kind] ?? []).includes(entry.kind);
  const deed = rows.slice(rows.indexOf(from)).find((row) => isDeed(row) && !answered.has(row));
  if (deed === undefined) return insert(rows, from, { atNs: arrivedAtNs, side: 'venue', text: `gets ${text}` });
  answered.add(deed);
  return deed;
}

/** A report starts at the change that it tells of, or at the request that it answers. */
function departureOf(report: TraceEntry, saidAtNs: number, to: Row, rows: Row[]): Row {
  const earlier = rows.slice(0, rows.indexOf(to));
  const candidates = earlier.filter(({ side, atNs }) => side === 'venue' && atNs === saidAtNs);
  const changes = candidates.filter(({ entry }) => entry?.type === 'venue' && entry.order === report.order);
  // "fills A 100 (e1)" and "fill A 100 (e1)" differ in their first word alone.
  const found =
    changes.find(({ entry, text }) => entry?.kind === report.kind && report.text.endsWith(text.replace(/^\w+/, ''))) ??
    changes.findLast(({ entry }) => entry?.kind === report.kind || report.type === 'copy') ??
    (report.type === 'report' && report.kind !== 'fill'
      ? candidates.findLast(({ text }) => text.startsWith('gets '))
      : undefined);
  if (found !== undefined) return found;
  const row: Row = { atNs: saidAtNs, side: 'venue', text: `sends ${report.text}` };
  rows.splice(earlier.findLastIndex(({ atNs }) => atNs <= saidAtNs) + 1, 0, row);
  return row;
}

/** After `cause`, in order of time, and ahead of any reply that takes no time. */
function insert(rows: Row[], cause: Row, row: Row): Row {
  const start = rows.indexOf(cause);
  const place = rows.findIndex(
    ({ atNs, entry }, index) =>
      index > start &&
      (atNs > row.atNs || (atNs === row.atNs && (entry?.saidAtNs === atNs || entry?.type === 'violation'))),
  );
  rows.splice(place < 0 ? rows.length : place, 0, row);
  return row;
}
