import type { CancelAllIntent, CancelIntent, Refusal } from '../../src/protocol/intents.js';
import type { LateCancel } from '../facts/cancel-deadlines.js';
import type { OrderRecord } from '../facts/order-record.js';
import { roughDuration } from '../formats/duration.js';
import { orderName } from '../trace/trace.js';
import type { Invariant } from './invariant.js';

/**
 * A cancel only lowers risk. For a working order, only the link or a rate limit may refuse one, and one that the
 * gateway takes on goes out by its deadline.
 */
export const cancelHeldBack: Invariant = {
  name: 'cancel-held-back',
  watch(run, fail, _gateway, { grounds }) {
    const { clock, delivered, ledger } = run;
    const { conditions, cancels } = grounds;
    const isPlainlyWorking = (order: OrderRecord): boolean => {
      if (!order.isKnownOpen || order.openQty === 0 || order.venueOrder?.wasReopened) return false;
      if (order.mustClose || order.isCancelOnWire || ledger.wasKilled || delivered.isCatchingUp) return false;
      const state = run.gateway?.orderState?.(order.key);
      return state === 'live' || state === 'partial' || (order.isConfirmedOpen && !order.asks?.length);
    };
    const isHeldUp = (refusal: Refusal, order: OrderRecord): boolean => {
      const { nowNs } = clock;
      if (refusal !== 'offline' && refusal !== 'throttle') return false;
      if (conditions.recovery.includes(nowNs) || conditions.rateBackoff.includes(nowNs)) return true;
      if (refusal === 'offline') return false;
      if (nowNs < conditions.retryAfterUntilNs) return true;
      return nowNs < conditions.budget.cancelFreeAtNs && !cancels.isRefusalOverdue(order);
    };
    const judgeRefusal = (intent: CancelIntent | CancelAllIntent, refusal: Refusal, named?: OrderRecord): void => {
      const asked = intent.kind === 'cancel' ? `the cancel of ${orderName(intent.order)}` : 'a mass cancel';
      const refused = `${asked} was refused as "${refusal}"`;
      if (refusal === 'backoff' || refusal === 'exposure') fail(`${refused}, which may never hold up a cancel`, named);
      const working = (intent.kind === 'cancel' ? [named] : ledger.activeIn(intent)).find(
        (order) => order !== undefined && isPlainlyWorking(order),
      );
      if (working === undefined || isHeldUp(refusal, working)) return;
      const why = refusal === 'throttle' ? 'the budget had room for it' : 'the link was up';
      fail(`${refused}, though ${orderName(working.key)} was working and ${why}`, working);
    };
    cancels.onLate((late) => {
      if (!late.isForKill) fail(`the cancel of ${orderName(late.order.key)} ${describeDelay(late)}`, late.order);
    });
    return {
      decided: (intent, result, order) => {
        if (result !== 'sent' && (intent.kind === 'cancel' || intent.kind === 'cancelAll'))
          judgeRefusal(intent, result, order);
      },
    };
  },
};

export function describeDelay({ failures, waitedNs, deadlineNs }: LateCancel): string {
  const delay = `${failures === 0 ? 'not sent' : 'refused or lost, and not sent again'} for ${roughDuration(waitedNs)}`;
  return `was ${delay} in which it could have been; the limit is ${roughDuration(deadlineNs)}`;
}
