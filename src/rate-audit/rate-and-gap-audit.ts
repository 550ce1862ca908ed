import { SECOND_NS } from '../protocol/basics.js';
import {
  type AuditSettings,
  auditSettings,
  checkInbound,
  checkName,
  checkOutbound,
  checkTime,
  type InboundRecord,
  type OutboundRecord,
} from './audit-input.js';
import { type AuditVerdict, auditVerdict, type Regression } from './audit-verdict.js';
import { type InboundCounts, InboundWalk } from './inbound-walk.js';
import { PeakWindow } from './peak-window.js';

export type { AuditSettings, InboundRecord, OutboundRecord, Sequenced, WindowKind } from './audit-input.js';
export { DEFAULT_AUDIT_SETTINGS, MOLD_END_OF_SESSION } from './audit-input.js';
export * from './audit-verdict.js';
export * from './inbound-walk.js';
export * from './peak-window.js';

export interface AuditLog {
  /** In any order. */
  readonly outbound?: readonly OutboundRecord[];
  /** In arrival order, and only what earlier audits of the session have not seen. */
  readonly inbound?: readonly InboundRecord[];
  /** Where the trailing window ends. By default, the session's newest record. It never changes the verdict. */
  readonly asOfNs?: number;
}

export interface AuditReport extends AuditVerdict, ReturnType<typeof ratesOf> {
  readonly sessionId: string;
  readonly settings: AuditSettings;
  readonly expectedSeq: number;
  readonly regressions: readonly Regression[];
  readonly inboundCounts: Readonly<InboundCounts>;
  /** Whether a MoldUDP64 session has ended, which makes this the last chance to request its gaps. */
  readonly hasEnded: boolean;
  /** Records of other sessions, in both directions. Above 0, the logs were mixed. */
  readonly otherSessionCount: number;
}

/**
 * Rates a session's outbound log on its worst window, and walks its inbound log for gaps.
 * Each session's numbering carries over from one audit to the next; rates and counts do not.
 *
 * @example
 * const inbound = [{ sessionId: 'A', messageType: '8', seq: 105, atNs: 0 }];
 * new RateAndGapAudit().audit('A', { inbound }).nextRequest; // { fromSeq: 1, toSeq: 104 }
 */
export class RateAndGapAudit {
  readonly settings: AuditSettings;
  private readonly walks = new Map<string, InboundWalk>();

  constructor(settings: Partial<AuditSettings> = {}) {
    this.settings = auditSettings(settings);
  }

  /** Returns a deeply frozen report. Bad input throws before anything changes. */
  audit(sessionId: string, { outbound = [], inbound = [], asOfNs }: AuditLog = {}): AuditReport {
    checkName('sessionId', sessionId);
    if (asOfNs !== undefined) checkTime('asOfNs', asOfNs);
    outbound.forEach(checkOutbound);
    inbound.forEach(checkInbound);

    const sent = outbound.filter((record) => record.sessionId === sessionId);
    const received = inbound.filter((record) => record.sessionId === sessionId);
    const rates = ratesOf(sent, asOfNs ?? newestNs([...sent, ...received]), this.settings);
    const walk = this.walkOf(sessionId);
    const regressions: Regression[] = [];
    for (const record of received) {
      const { expectedSeq } = walk;
      if (walk.accept(record) !== 'regression') continue;
      regressions.push({ expectedSeq, receivedSeq: record.seq, messageType: record.messageType, atNs: record.atNs });
    }
    const { peakPerSecond } = rates;
    const hasRegression = regressions.length > 0;
    const findings = { peakPerSecond, gaps: walk.gaps(), hasOverflow: walk.hasOverflow, hasRegression };
    return deepFreeze({
      sessionId,
      ...auditVerdict(findings, this.settings),
      ...rates,
      expectedSeq: walk.expectedSeq,
      regressions,
      inboundCounts: walk.takeCounts(),
      hasEnded: walk.hasEnded,
      otherSessionCount: outbound.length - sent.length + inbound.length - received.length,
      settings: this.settings,
    });
  }

  /** Call this when the session layer signals a new numbering, or to join a session part-way. None is ever inferred. */
  resetSession(sessionId: string, nextSeq = 1): void {
    checkName('sessionId', sessionId);
    this.walkOf(sessionId).reset(nextSeq);
  }

  /** Drops all that is held for a session. */
  forgetSession(sessionId: string): void {
    this.walks.delete(sessionId);
  }

  private walkOf(sessionId: string): InboundWalk {
    const walk = this.walks.get(sessionId) ?? new InboundWalk(1, this.settings.bufferMax);
    this.walks.set(sessionId, walk);
    return walk;
  }
}

function ratesOf(sent: readonly OutboundRecord[], asOfNs: number | null, { windowNs, windowKind }: AuditSettings) {
  const peak = new PeakWindow(windowNs, windowKind);
  // It is null only when nothing was sent.
  const endNs = asOfNs ?? 0;
  let trailingCount = 0;
  let futureDatedCount = 0;
  for (const atNs of Float64Array.from(sent, (record) => record.atNs).sort()) {
    peak.add(atNs);
    if (atNs > endNs) futureDatedCount++;
    else if (endNs - atNs < windowNs) trailingCount++;
  }
  return {
    /** Null if none was given and the session has no record in this log. */
    asOfNs,
    peakPerSecond: peak.peakPerSecond,
    peakCount: peak.peakCount,
    peakAtNs: peak.peakAtNs ?? null,
    /** The rate in the window that ends at `asOfNs`. For display only. */
    trailingPerSecond: (trailingCount * SECOND_NS) / windowNs,
    outboundCount: sent.length,
    /** Outbound records after `asOfNs`. They count toward the peak. */
    futureDatedCount,
    newestOutboundAgeNs: peak.newestNs === undefined ? null : endNs - peak.newestNs,
  } as const;
}

function newestNs(records: readonly { readonly atNs: number }[]): number | null {
  return records.reduce<number | null>((newest, { atNs }) => Math.max(newest ?? atNs, atNs), null);
}

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}
