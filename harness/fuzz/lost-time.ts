import { GatewayError, type Subject } from '../nodes/subject.js';

/** The real time that `keepGoing` may lose to hangs and restarts before it ends the campaign. */
export const CAMPAIGN_LOST_MS_MAX = 60_000;

/**
 * The same gateway, with a sum of the real time lost to its hangs and restarts. The sum comes from `errorCostMs` and
 * not from a clock, so a limit on it ends the work at the same run on any machine.
 */
export function countingLostTime(subject: Subject): { readonly gateway: Subject; lostMs(): number } {
  let lostMs = 0;
  const supervise = async (play: () => Promise<void>): Promise<void> => {
    try {
      await subject.supervise?.(play);
    } catch (error) {
      if (error instanceof GatewayError) lostMs += subject.errorCostMs?.(error) ?? 0;
      throw error;
    }
  };
  const isCounted = subject.supervise !== undefined && subject.errorCostMs !== undefined;
  return { gateway: isCounted ? { ...subject, supervise } : subject, lostMs: () => lostMs };
}
