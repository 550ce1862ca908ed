import { roughDuration } from '../../formats/duration.js';
import { plural } from '../../formats/text.js';
import type { Place } from '../read/log-message.js';
import type { Note } from './findings.js';
import { type AuditSummary, describeGap, type SessionSummary } from './summary.js';

export type Reading = readonly [name: string, text: string];

const SHOWN_MAX = 5;

export function placeOf({ file, line }: Place): string {
  return `${file}:${line}`;
}

export function headline({ messages, orders, sessions, lines }: AuditSummary): string {
  const counts = `${plural(messages, 'message')}, ${plural(orders, 'order')}, ${plural(sessions.length, 'session')}`;
  return `${counts}; ${plural(lines.read, 'line')} read, ${lines.used.toLocaleString('en-US')} used, ${lines.passedOver.toLocaleString('en-US')} passed over`;
}

/** The result in a few words, the same for the terminal and the page. */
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

/** What there is to say of a session, for the terminal and the page alike. */
export function readingsOf(session: SessionSummary): Reading[] {
  const { peaks, roundTrips, races, directives } = session;
  const percent = (share: number): string => `${Number((100 * share).toPrecision(3))}%`;
  const peak = (noun: string, at: SessionSummary['peaks']['toVenue']): string[] =>
    at === null ? [] : [`${plural(at.count, noun)} a second (line ${at.line})`];
  const formula =
    races.exact === null
      ? ''
      : `; the formula gives ${percent(races.exact)} at ${Number(races.fillRate?.toPrecision(3))} fills a second`;
  const first = races.lines[0] === undefined ? '' : `, first on line ${races.lines[0].line}`;
  const recovered = session.gaps.filter(({ outcome }) => outcome === 'recovered');
  const readings: Reading[] = [
    ['traffic', `${plural(session.messages, 'message')}, ${plural(session.orders, 'order')}`],
    [
      'positions',
      Object.entries(session.positions)
        .map((pair) => pair.join(' '))
        .join(', '),
    ],
    ['peak', [...peak('request', peaks.toVenue), ...peak('report', peaks.fromVenue)].join(', ')],
    [
      'round trip',
      roundTrips.count === 0
        ? ''
        : `median ${roughDuration(roundTrips.medianNs ?? 0)}, 99th percentile ${roughDuration(roundTrips.p99Ns ?? 0)}`,
    ],
    [
      'races',
      races.cancels === 0
        ? ''
        : `${races.races} of ${plural(races.cancels, 'cancel')} (${percent(races.low)} to ${percent(races.high)})${first}${formula}`,
    ],
    ...recovered.slice(0, SHOWN_MAX).map((gap): Reading => ['gap', `${describeGap(gap)} (line ${gap.line})`]),
    ['gap', recovered.length > SHOWN_MAX ? `and ${recovered.length - SHOWN_MAX} more that were filled` : ''],
    ['directives', directives.join(', ')],
  ];
  return readings.filter(([, text]) => text !== '');
}
