import { SECOND_NS } from '../../../src/protocol/basics.js';
import type { Findings } from '../findings.js';
import type { Gap } from './logged-sequence.js';
import type { Sender } from './sender.js';
import type { Session } from './session.js';

const MAY_HIDE_REPORTS =
  'the log leaves out numbers that may be heartbeats, or reports on an order that has no later report';

/**
 * Returns the gaps in one direction that are faults of the session. Many logs leave out heartbeats or all admin
 * messages, and then skip numbers too. Such a gap is a warning, or cannot be judged if it may hide order traffic.
 */
export function realGaps(sender: Sender, session: Session, findings: Findings): Gap[] {
  const { gaps, gapCount } = sender.sequence;
  const lastGap = gaps.at(-1);
  if (lastGap !== undefined && gapCount > gaps.length)
    findings.cannotJudge('too-many-gaps', lastGap, `only the first ${gaps.length} gaps are checked, of ${gapCount}`);
  // A lost fill shows in the CumQty of the order's next report, so it can hide only in an order with no later report.
  let quietSinceNs = Number.POSITIVE_INFINITY;
  for (const { status, lastAtNs } of sender === session.venue ? session.orders.all : [])
    if (status === 'open') quietSinceNs = Math.min(quietSinceNs, lastAtNs);
  const { hasAdmin, heartbeatNs } = session;
  return gaps.filter((gap) => {
    if (gap.wasRequested || gap.missing.length === 0 || sender.hasHeartbeats) return true;
    const count = gap.toSeq - gap.fromSeq + 1 - gap.testRequestCount;
    // Each quiet interval must hold a heartbeat, and can hold a test request too.
    const dueCount = heartbeatNs === 0 ? 0 : Math.floor(gap.silenceNs / heartbeatNs);
    const possibleCount = 2 * Math.floor(gap.silenceNs / (0.8 * (heartbeatNs || SECOND_NS)));
    if (count > possibleCount && hasAdmin) return true;
    if (count > possibleCount)
      findings.cannotJudge('filtered', gap, 'the log leaves out more numbers than heartbeats can explain');
    else if (count > dueCount && quietSinceNs < gap.atNs) findings.cannotJudge('filtered', gap, MAY_HIDE_REPORTS);
    else findings.warn('filtered', gap, 'numbers are skipped where the log seems to leave out heartbeats and the like');
    return false;
  });
}
