import { DEFAULT_AUDIT_SETTINGS } from '../../../src/audit/audit-input.js';
import { auditVerdict, type Directive } from '../../../src/audit/audit-verdict.js';
import { SECOND_NS } from '../../../src/protocol/basics.js';
import { roughDuration } from '../../scenario/units.js';
import { formatDecimal, type Qty } from '../read/decimal.js';
import type { Place } from '../read/log-message.js';
import type { FileCounts } from '../read/read-log.js';
import { type Break, type Finding, LISTED_MAX, type Warnings } from './findings.js';
import type { LogLedger } from './ledger.js';
import type { LoggedOrder } from './logged-order.js';
import type { Gap, Regression } from './numbering.js';
import type { Sender, Session } from './session.js';
import { type Episode, quantile, type Races } from './timing.js';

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
  readonly findings: readonly (Finding & { readonly atNs: number })[];
  readonly warnings: Warnings['items'];
  readonly sessions: readonly SessionSummary[];
}

export function summarize(ledger: LogLedger, maxPerSecond = Number.POSITIVE_INFINITY): AuditSummary {
  const positions = positionsOf(ledger.orders.filter(({ isCopy }) => !isCopy));
  const sessions = ledger.sessions.map((session) => summarizeSession(session, ledger, maxPerSecond));
  const sum = (count: (file: FileCounts) => number): number => ledger.files.reduce((all, file) => all + count(file), 0);
  const findings = [...ledger.breaks.items, ...sessions.flatMap((session) => faultsOf(session, maxPerSecond))];
  return {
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
    warnings: ledger.warnings.items,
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
    sender.numbering.gaps.flatMap((gap) => {
      if (!mayBeUnlogged(gap, sender, session)) return [{ ...gap, direction }];
      ledger.warn('filtered', gap, 'numbers are skipped where the log seems to leave out heartbeats and the like');
      return [];
    }),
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
  return {
    name: session.label || (client.name === '' ? 'session' : `${client.name} → ${venue.name}`),
    client: client.name,
    venue: venue.name,
    messages: client.messageCount + venue.messageCount,
    orders: book.orders.length,
    positions: mapValues(positionsOf(book.orders), toNumber),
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

/** Whether admin messages that the log leaves out can explain a gap that nobody asked to have filled. */
function mayBeUnlogged(gap: Gap, sender: Sender, { hasAdmin, heartbeatNs }: Session): boolean {
  if (gap.wasRequested || gap.missing.length === 0 || sender.hasHeartbeats) return false;
  // Each quiet interval can hold a heartbeat and a test request.
  const beats = Math.floor(gap.silenceNs / (0.8 * (heartbeatNs || SECOND_NS)));
  return !hasAdmin || gap.toSeq - gap.fromSeq + 1 <= 2 * beats + gap.owedCount;
}

export function describeGap({ fromSeq, toSeq, direction, outcome }: GapSummary): string {
  const numbers = fromSeq === toSeq ? `number ${fromSeq}` : `numbers ${fromSeq} to ${toSeq}`;
  const end = { recovered: 'came later', open: 'never came', lost: 'had not come when the numbers were reset' }[
    outcome
  ];
  return `${numbers} from the ${direction === 'toVenue' ? 'client' : 'venue'} ${end}`;
}

function faultsOf(session: SessionSummary, maxPerSecond: number): AuditSummary['findings'] {
  const fault = (
    kind: string,
    { file, line, atNs }: Place & { atNs: number },
    text: string,
  ): AuditSummary['findings'][number] => {
    return { kind, file, line, atNs, message: `${session.name}: ${text}` };
  };
  const peak = session.peaks.toVenue;
  return [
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

function positionsOf(orders: readonly LoggedOrder[]): Map<string, Qty> {
  const positions = new Map<string, Qty>();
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
