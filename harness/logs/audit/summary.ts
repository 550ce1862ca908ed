import { DEFAULT_AUDIT_SETTINGS } from '../../../src/rate-audit/audit-input.js';
import { auditVerdict, type Directive } from '../../../src/rate-audit/audit-verdict.js';
import { roughDuration } from '../../formats/duration.js';
import { formatDecimal, type Qty } from '../../formats/log-qty.js';
import type { Place } from '../read/log-message.js';
import type { FileCounts } from '../read/read-log.js';
import { compareDropCopy } from './drop-copy.js';
import { type Break, type Faults, type Finding, LISTED_MAX, type Note, type TimedFinding } from './findings.js';
import type { LogLedger } from './ledger.js';
import type { LoggedOrder } from './logged-order.js';
import type { Gap, Regression } from './numbering.js';
import type { Sender } from './sender.js';
import type { Session } from './session.js';
import { type Episode, quantile, type Races } from './timing.js';
import { realGaps } from './unlogged-gaps.js';

type Direction = 'toVenue' | 'fromVenue';

export interface GapSummary extends Place, Pick<Gap, 'atNs' | 'fromSeq' | 'toSeq'> {
  readonly direction: Direction;
  readonly outcome: 'recovered' | 'open' | 'lost';
}

export interface SessionSummary {
  readonly name: string;
  readonly client: string;
  readonly venue: string;
  readonly messages: number;
  readonly orders: number;
  readonly positions: Record<string, number>;
  readonly peaks: Record<Direction, NonNullable<Sender['peak']> | null>;
  readonly gaps: readonly GapSummary[];
  readonly regressions: readonly (Regression & { readonly direction: Direction })[];
  readonly directives: readonly Directive[];
  readonly roundTrips: { count: number; medianNs: number | null; p99Ns: number | null };
  readonly throttleEpisodes: readonly Episode[];
  readonly races: Races;
}

export interface AuditSummary {
  /** `inconclusive` if there is no finding, and some order traffic was left out or could not be checked. */
  readonly verdict: 'clean' | 'findings' | 'inconclusive';
  readonly messages: number;
  readonly orders: number;
  readonly lines: FileCounts['lines'];
  readonly files: readonly FileCounts[];
  readonly positions: Record<string, number>;
  /** The same as text, which keeps every digit. */
  readonly exactPositions: Record<string, string>;
  readonly breaks: readonly Break[];
  readonly breakCount: number;
  /** Whatever fails the audit: the breaks, and the sessions' own faults. */
  readonly findings: readonly TimedFinding[];
  /** Also counts the findings that are too many to list. */
  readonly findingCount: number;
  readonly unjudged: readonly Note[];
  readonly warnings: readonly Note[];
  readonly sessions: readonly SessionSummary[];
}

/** A drop copy is compared with the log, and audited as a log of its own. */
export function summarize(
  ledger: LogLedger,
  maxPerSecond = Number.POSITIVE_INFINITY,
  dropCopy?: LogLedger,
): AuditSummary {
  if (dropCopy !== undefined) compareDropCopy(ledger, dropCopy);
  const positions = positionsOf(
    ledger.orders.filter(({ isCopy }) => !isCopy),
    ledger.sessions,
  );
  const sessions = ledger.sessions.map((session) => summarizeSession(session, ledger, maxPerSecond));
  const sum = (count: (file: FileCounts) => number): number => ledger.files.reduce((all, file) => all + count(file), 0);
  const faults = ledger.sessions.map(({ faults }) => faults);
  const sessionFaults = sessions.flatMap((session, index) => faultsOf(session, faults[index] as Faults, maxPerSecond));
  const ofCopy = dropCopy && summarize(dropCopy);
  const labelled = <Item extends Finding>(items: readonly Item[] = []): Item[] =>
    items.map((item) => ({ ...item, message: `in the drop copy, ${item.message}` }));
  const findings = [...ledger.breaks.items, ...sessionFaults, ...labelled(ofCopy?.findings)];
  const findingCount = faults.reduce(
    (all, { unlistedCount }) => all + unlistedCount,
    ledger.breaks.count + sessionFaults.length + (ofCopy?.findingCount ?? 0),
  );
  const unjudged = [...ledger.unjudged.items, ...labelled(ofCopy?.unjudged)];
  return {
    verdict: findingCount > 0 ? 'findings' : unjudged.length > 0 ? 'inconclusive' : 'clean',
    messages: sum(({ messages }) => messages),
    orders: ledger.orderCount,
    lines: {
      read: sum(({ lines }) => lines.read),
      used: sum(({ lines }) => lines.used),
      passedOver: sum(({ lines }) => lines.passedOver),
    },
    files: ledger.files,
    positions: mapValues(positions, toNumber),
    exactPositions: mapValues(positions, formatDecimal),
    breaks: ledger.breaks.items,
    breakCount: ledger.breaks.count,
    findings: findings.sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1)),
    findingCount,
    unjudged,
    warnings: [
      ...ledger.warnings.items,
      ...labelled(ofCopy?.warnings).map((each) => ({ ...each, kind: `drop-copy-${each.kind}` })),
    ],
    sessions,
  };
}

function summarizeSession(session: Session, ledger: LogLedger, maxPerSecond: number): SessionSummary {
  const { client, venue, timing, book } = session;
  const sides = [
    [client, 'toVenue'],
    [venue, 'fromVenue'],
  ] as const;
  const real = sides.flatMap(([sender, direction]) =>
    realGaps(sender, session, ledger).map((gap) => ({ ...gap, direction })),
  );
  const regressions = sides.flatMap(([{ numbering }, direction]) =>
    numbering.regressions.items.map((each) => ({ ...each, direction })),
  );
  const { directives } = auditVerdict(
    {
      peakPerSecond: client.peak?.count ?? 0,
      gaps: real.flatMap(({ missing, isLost }) => (isLost ? [] : missing)),
      hasOverflow: false,
      hasRegression: regressions.length > 0,
    },
    { ...DEFAULT_AUDIT_SETTINGS, maxPerSecond },
  );
  const gaps = real.map(({ file, line, atNs, fromSeq, toSeq, direction, missing, isLost }): GapSummary => {
    return {
      file,
      line,
      atNs,
      fromSeq,
      toSeq,
      direction,
      outcome: missing.length === 0 ? 'recovered' : isLost ? 'lost' : 'open',
    };
  });
  const isRecovered = ({ outcome }: GapSummary): number => Number(outcome === 'recovered');
  const { roundTripsNs } = timing;
  if (roundTripsNs.length === 0 && timing.firstUntimed !== undefined)
    ledger.warn(
      'no-round-trips',
      timing.firstUntimed,
      'times are in whole seconds, or from clocks that differ, so only delays of many seconds can be found',
    );
  return {
    name: session.label || (client.name === '' ? 'session' : `${client.name} → ${venue.name}`),
    client: client.name,
    venue: venue.name,
    messages: client.messageCount + venue.messageCount,
    orders: book.orders.length,
    positions: mapValues(positionsOf(book.orders, [session]), toNumber),
    peaks: { toVenue: client.peak ?? null, fromVenue: venue.peak ?? null },
    gaps: gaps.sort((a, b) => isRecovered(a) - isRecovered(b)).slice(0, LISTED_MAX),
    regressions,
    directives: gaps.some(({ outcome }) => outcome === 'lost')
      ? [...directives, 'SESSION_RESYNC_REQUIRED']
      : directives,
    roundTrips: {
      count: roundTripsNs.length,
      medianNs: quantile(roundTripsNs, 0.5),
      p99Ns: quantile(roundTripsNs, 0.99),
    },
    throttleEpisodes: timing.episodes.items,
    races: timing.summarizeRaces(book.orders, session.lastAtNs),
  };
}

export function describeGap({ fromSeq, toSeq, direction, outcome }: GapSummary): string {
  const numbers = fromSeq === toSeq ? `number ${fromSeq}` : `numbers ${fromSeq} to ${toSeq}`;
  const end = { recovered: 'came later', open: 'never came', lost: 'had not come when the numbers were reset' }[
    outcome
  ];
  return `${numbers} from the ${direction === 'toVenue' ? 'client' : 'venue'} ${end}`;
}

function faultsOf(session: SessionSummary, faults: Faults, maxPerSecond: number): AuditSummary['findings'] {
  const fault = (
    kind: string,
    { file, line, atNs }: Place & { atNs: number },
    text: string,
  ): AuditSummary['findings'][number] => {
    return { kind, file, line, atNs, message: `${session.name}: ${text}` };
  };
  const peak = session.peaks.toVenue;
  return [
    ...faults.items.map((each) => fault(each.kind, each, each.message)),
    ...session.gaps.filter(({ outcome }) => outcome !== 'recovered').map((gap) => fault('gap', gap, describeGap(gap))),
    ...session.regressions.map((each) =>
      fault(
        'regression',
        each,
        `number ${each.receivedSeq} came where ${each.expectedSeq} was due, and is not marked as a resend`,
      ),
    ),
    ...session.throttleEpisodes.map((each) => {
      const usual = each.usualNs > 0 ? `, against a usual ${roughDuration(each.usualNs)}` : '';
      return fault(
        'silent-throttle',
        each,
        `acks took up to ${roughDuration(each.worstNs)}${usual} (${each.acks} of them)`,
      );
    }),
    ...(peak !== null && peak.count >= maxPerSecond
      ? [fault('rate', peak, `${peak.count} requests in a second reach the limit of ${maxPerSecond}`)]
      : []),
  ];
}

function positionsOf(orders: readonly LoggedOrder[], sessions: readonly Session[]): Map<string, Qty> {
  const positions = new Map(sessions.flatMap(({ checkpoint }) => [...checkpoint.positions]));
  for (const { symbol, side, filledQty, executions } of orders) {
    if (executions === undefined || side === undefined) continue;
    positions.set(symbol, (positions.get(symbol) ?? 0n) + (side === 'buy' ? filledQty : -filledQty));
  }
  return positions;
}

function toNumber(qty: Qty): number {
  return Number(formatDecimal(qty));
}

function mapValues<Value>(positions: ReadonlyMap<string, Qty>, convert: (qty: Qty) => Value): Record<string, Value> {
  return Object.fromEntries([...positions].map(([symbol, qty]) => [symbol || '(no symbol)', convert(qty)]));
}
