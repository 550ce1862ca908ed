import { MILLISECOND_NS, SECOND_NS } from '../../src/protocol/basics.js';
import { isProbe } from '../facts/order-record.js';
import type { Violation } from '../invariants/invariant.js';
import type { TraceEntry } from '../trace/trace.js';
import type { Story } from './story.js';

const PREFIXES: Readonly<Record<TraceEntry['type'], string>> = {
  intent: '→ ',
  request: '→ gateway sends ',
  venue: '  venue ',
  report: '← ',
  copy: '← ',
  notice: '← ',
  sessionOut: '→ session: ',
  sessionIn: '← session: ',
  alert: '! alert: ',
  fault: '× ',
  violation: '',
};

const TEXT_WIDTH_MAX = 44;
/** A violation's message that is longer than this starts a line of its own. */
const NOTE_WIDTH_MAX = 64;

/** To the microsecond, which is what tells a race's two halves apart. */
export function formatTime(atNs: number): string {
  if (atNs < MILLISECOND_NS) return `${Number((atNs / 1e3).toFixed(1))}µs`;
  return atNs < SECOND_NS ? `${Number((atNs / 1e6).toFixed(3))}ms` : `${Number((atNs / 1e9).toFixed(6))}s`;
}

/** A story as lines for a terminal. A violation goes beside the entry that made it, or on a line of its own. */
export function traceLines(story: Story): string[] {
  const rows: { time: string; text: string; note: string; atNs: number; isMarked: boolean }[] = [];
  const gaugeNote = gaugeNotes(story);
  for (const entry of story) {
    const last = rows.at(-1);
    if (entry === null) rows.push({ time: '', text: '  ⋮', note: '', atNs: -1, isMarked: false });
    else if (entry.type !== 'violation') {
      const refusal = entry.result === undefined || entry.result === 'sent' ? '' : `, refused: ${entry.result}`;
      const text = PREFIXES[entry.type] + entry.text + refusal;
      rows.push({
        time: formatTime(entry.atNs),
        text,
        note: gaugeNote(entry),
        atNs: entry.atNs,
        isMarked: false,
      });
    } else {
      const note = `${entry.text}   ◄ ${entry.kind}`;
      if (last?.atNs === entry.atNs && !last.isMarked && note.length <= NOTE_WIDTH_MAX)
        Object.assign(last, { note, isMarked: true });
      else
        rows.push({
          time: last?.atNs === entry.atNs ? '' : formatTime(entry.atNs),
          text: '',
          note,
          atNs: entry.atNs,
          isMarked: true,
        });
    }
  }
  const timeWidth = rows.reduce((most, { time }) => Math.max(most, time.length), 8);
  const textWidth = Math.min(
    rows.reduce((most, { text }) => Math.max(most, text.length), 0),
    TEXT_WIDTH_MAX,
  );
  return rows.map(({ time, text, note }) =>
    `  ${time.padStart(timeWidth)}  ${text === '' ? '' : `${text.padEnd(textWidth)} `}  ${note}`.trimEnd(),
  );
}

/** The violations that a story does not show, as when a gateway does not fail the same way twice. */
export function untoldLines(story: Story, violations: readonly Violation[]): string[] {
  const isTold = ({ invariant, message }: Violation): boolean =>
    story.some((entry) => entry?.kind === invariant && entry.text === message);
  return violations
    .filter((violation) => !isTold(violation))
    .map(({ invariant, message, atNs }) => `  ${formatTime(atNs).padStart(8)}  ${message}   ◄ ${invariant}`);
}

/** Notes for a story's entries, asked for in order: only what has changed, and its symbol if there are several. */
export function gaugeNotes(story: Story): (entry: TraceEntry) => string {
  const shown = new Map<string, string>();
  const hasSeveralSymbols = new Set(story.flatMap((entry) => entry?.gauges?.symbol ?? [])).size > 1;
  const probe = story.find((entry) => entry?.type === 'intent' && isProbe(entry.order));
  return (entry) => {
    if (entry === probe) return 'a last order, to see that the gateway still trades';
    const note = gaugeNote(entry, shown);
    return note !== '' && hasSeveralSymbols ? `${note} in ${entry.gauges?.symbol}` : note;
  };
}

function gaugeNote({ type, gauges }: TraceEntry, shown: Map<string, string>): string {
  if (gauges === undefined) return '';
  const who = type === 'venue' ? 'venue' : 'gateway';
  const { symbol, position, venuePosition, worstLong, worstShort } = gauges;
  const openQty = (worst: number | null, held: number): number | null =>
    worst === null || worst === held ? null : worst;
  const readings = {
    position: who === 'venue' ? venuePosition : position,
    'worst long': who === 'venue' ? null : worstLong,
    'worst short':
      who === 'venue' || (openQty(worstShort, -(position ?? 0)) === null && !shown.has(`gateway ${symbol} worst short`))
        ? null
        : worstShort,
  };
  const changed = Object.entries(readings).flatMap(([name, value]) => {
    const key = `${who} ${symbol} ${name}`;
    if (value === null || String(value) === (shown.get(key) ?? '0')) return [];
    shown.set(key, String(value));
    return [`${name} ${value}`];
  });
  return changed.length === 0 ? '' : `${who}: ${changed.join(', ')}`;
}
