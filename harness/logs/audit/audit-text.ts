import { roughDuration } from '../../formats/duration.js';
import { formatNumber, plural } from '../../formats/text.js';
import type { Note } from '../findings.js';
import { describeGap, type SessionSummary } from './session-summary.js';
import type { AuditSummary } from './summary.js';

// The wording that the terminal and the page share.

type LabelledText = readonly [label: string, text: string];

const GAPS_SHOWN_MAX = 5;

export function headline({ messages, orders, sessions, lines }: AuditSummary): string {
  const counts = `${plural(messages, 'message')}, ${plural(orders, 'order')}, ${plural(sessions.length, 'session')}`;
  return `${counts}; ${plural(lines.read, 'line')} read, ${lines.used.toLocaleString('en-US')} used, ${lines.passedOver.toLocaleString('en-US')} passed over`;
}

export function verdictOf({ verdict, findingCount }: AuditSummary): string {
  if (verdict === 'inconclusive') return 'inconclusive: no findings, but some order traffic could not be judged';
  return verdict === 'clean' ? 'no findings' : plural(findingCount, 'finding');
}

export function unreadColumnsOf({ files }: AuditSummary): string[] {
  return files
    .filter(({ unreadColumns }) => unreadColumns.length > 0)
    .map(({ file, unreadColumns }) => `columns of ${file} that are not read: ${unreadColumns.join(', ')}`);
}

export function describeNote({ message, count }: Note): string {
  return count === 1 ? message : `${message} (and ${count - 1} more)`;
}

export function describeSession(session: SessionSummary): LabelledText[] {
  const { peaks, roundTrips, races, directives } = session;
  const positions = Object.entries(session.positions).map(([symbol, qty]) => `${symbol} ${formatNumber(qty)}`);
  const peak = (noun: string, at: typeof peaks.toVenue): string[] =>
    at === null ? [] : [`${plural(at.count, noun)} a second (line ${at.line})`];
  const [median, p99] = [roundTrips.medianNs ?? 0, roundTrips.p99Ns ?? 0].map(roughDuration);
  const recovered = session.gaps.filter(({ outcome }) => outcome === 'recovered');
  const rows: LabelledText[] = [
    ['traffic', `${plural(session.messages, 'message')}, ${plural(session.orders, 'order')}`],
    ['positions', positions.join(', ')],
    ['peak', [...peak('request', peaks.toVenue), ...peak('report', peaks.fromVenue)].join(', ')],
    ['round trip', roundTrips.count === 0 ? '' : `median ${median}, 99th percentile ${p99}`],
    ['races', races.cancels === 0 ? '' : describeRaces(races)],
    ...recovered.slice(0, GAPS_SHOWN_MAX).map((gap) => ['gap', `${describeGap(gap)} (line ${gap.line})`] as const),
    ['gap', recovered.length > GAPS_SHOWN_MAX ? `and ${recovered.length - GAPS_SHOWN_MAX} more that were filled` : ''],
    ['directives', directives.join(', ')],
  ];
  return rows.filter(([, text]) => text !== '');
}

function describeRaces({ races, cancels, low, high, lines, exact, fillRate }: SessionSummary['races']): string {
  const rounded = (value: number | null): number => Number(value?.toPrecision(3));
  const percent = (share: number): string => `${rounded(100 * share)}%`;
  const first = lines[0] === undefined ? '' : `, first on line ${lines[0].line}`;
  const formula = exact === null ? '' : `; the formula gives ${percent(exact)} at ${rounded(fillRate)} fills a second`;
  return `${races} of ${plural(cancels, 'cancel')} (${percent(low)} to ${percent(high)})${first}${formula}`;
}
