import type { SequenceRange } from '../session/sequence-tracker.js';
import type { AuditSettings } from './audit-input.js';

export type ThrottleStatus = 'EXCHANGE_RATE_LIMIT_THROTTLED' | 'THROTTLE_WARNING_SLOW_DOWN' | 'MATCHING_ENGINE_NORMAL';

export type SequenceStatus =
  'SEQUENCE_REGRESSION_SESSION_UNRECOVERABLE' | 'MESSAGE_SEQUENCE_GAP_DETECTED' | 'SEQUENCE_CONTIGUOUS';

export type AuditStatus = ThrottleStatus | Exclude<SequenceStatus, 'SEQUENCE_CONTIGUOUS'>;

export type Directive =
  | 'BLOCK_OUTBOUND_ORDER_SUBMISSION'
  | 'REDUCE_OUTBOUND_MESSAGE_RATE'
  | 'REQUEST_RETRANSMIT'
  | 'SESSION_RESYNC_REQUIRED'
  | 'TERMINATE_SESSION_AND_RESYNC';

export interface SizedGap extends SequenceRange {
  readonly size: number;
  /** How many retransmit requests it takes. */
  readonly requests: number;
  readonly exceedsOneRequest: boolean;
}

export interface Regression {
  readonly expectedSeq: number;
  readonly receivedSeq: number;
  readonly messageType: string;
  readonly atNs: number;
}

/** What a pass over a session's log found. */
export interface Findings {
  readonly peakPerSecond: number;
  readonly gaps: readonly SequenceRange[];
  readonly hasOverflow: boolean;
  readonly hasRegression: boolean;
}

/** The flags are independent of each other. Act on `directives`: `status` names only the most severe finding. */
export type AuditVerdict = ReturnType<typeof auditVerdict>;

/** Turns findings into flags and directives. */
export function auditVerdict(findings: Findings, settings: AuditSettings) {
  const { peakPerSecond, hasOverflow, hasRegression } = findings;
  const { maxPerSecond, warningPercent, requestMax } = settings;
  const isThrottled = peakPerSecond >= maxPerSecond;
  const isWarned = !isThrottled && peakPerSecond * 100 >= maxPerSecond * warningPercent;
  const gaps: readonly SizedGap[] = findings.gaps.map((gap) => sized(gap, requestMax));
  const hasGap = gaps.length > 0;
  // After an overflow retransmission is not converging, and asking again is how a resend loop starts.
  const wanted = hasOverflow ? undefined : gaps[0];
  const nextRequest: SequenceRange | null = wanted
    ? { fromSeq: wanted.fromSeq, toSeq: Math.min(wanted.toSeq, wanted.fromSeq + requestMax - 1) }
    : null;

  const reasons = new Map<Directive, string>();
  const peak = `The peak of ${peakPerSecond} messages a second reaches`;
  if (isThrottled) reasons.set('BLOCK_OUTBOUND_ORDER_SUBMISSION', `${peak} the limit of ${maxPerSecond}`);
  if (isWarned) reasons.set('REDUCE_OUTBOUND_MESSAGE_RATE', `${peak} ${warningPercent}% of ${maxPerSecond}`);
  if (wanted) reasons.set('REQUEST_RETRANSMIT', `The first open gap is ${wanted.fromSeq} to ${wanted.toSeq}`);
  if (hasOverflow) reasons.set('SESSION_RESYNC_REQUIRED', `Over ${settings.bufferMax} messages came behind a gap`);
  if (hasRegression) reasons.set('TERMINATE_SESSION_AND_RESYNC', 'A low number came, not marked a possible duplicate');

  let throttleStatus: ThrottleStatus = isWarned ? 'THROTTLE_WARNING_SLOW_DOWN' : 'MATCHING_ENGINE_NORMAL';
  if (isThrottled) throttleStatus = 'EXCHANGE_RATE_LIMIT_THROTTLED';
  let sequenceStatus: SequenceStatus = hasGap ? 'MESSAGE_SEQUENCE_GAP_DETECTED' : 'SEQUENCE_CONTIGUOUS';
  if (hasRegression) sequenceStatus = 'SEQUENCE_REGRESSION_SESSION_UNRECOVERABLE';
  return {
    status:
      sequenceStatus === 'SEQUENCE_CONTIGUOUS' || (isThrottled && !hasRegression) ? throttleStatus : sequenceStatus,
    throttleStatus,
    sequenceStatus,
    isThrottled,
    hasGap,
    hasOverflow,
    hasRegression,
    peakPerSecond,
    gaps,
    /** The one request to make now, since a venue may allow only one at a time. Null without `REQUEST_RETRANSMIT`. */
    nextRequest,
    directives: [...reasons.keys()],
    /** The reason for each directive, in the same order. */
    notes: [...reasons.values()],
  } as const;
}

function sized({ fromSeq, toSeq }: SequenceRange, requestMax: number): SizedGap {
  const size = toSeq - fromSeq + 1;
  return { fromSeq, toSeq, size, requests: Math.ceil(size / requestMax), exceedsOneRequest: size > requestMax };
}
