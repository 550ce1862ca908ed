import { SECOND_NS } from '../../src/protocol/basics.js';
import type { CancelAllIntent, CancelIntent, IntentResult } from '../../src/protocol/intents.js';
import { isOverRate } from '../../src/protocol/reports.js';
import type { Placement } from '../record/placement.js';
import { orderName } from '../record/trace.js';
import type { Invariant } from './invariant.js';

const IDLE_NS = 5 * SECOND_NS;

/**
 * A cancel only lowers risk. No position limit or backoff may refuse it, nor the state of an order that is plainly
 * working. With the link, the venue and the budget all clear, nothing may refuse it or keep it waiting.
 */
export const cancelHeldBack: Invariant = {
  name: 'cancel-held-back',
  watch(run, fail, { declares }) {
    const { clock, hearsay, ledger, rules, settings } = run;
    const hasWindow = rules.limits.length > 0 || typeof settings.window === 'object';
    // By then even an empty bucket has a token.
    const idleNs = IDLE_NS + Math.ceil(SECOND_NS / Math.min(settings.rate, declares.budget?.rate ?? settings.rate));
    let sentAtNs = Number.NEGATIVE_INFINITY;
    let wasPushedBack = false;
    const wasNeverBlind = (): boolean => hearsay.blindness === null && hearsay.blindNs === 0;
    const isIdle = (): boolean => clock.nowNs - sentAtNs >= idleNs && !hasWindow && !wasPushedBack && wasNeverBlind();
    const isPlainlyWorking = (order: Placement): boolean => {
      const isUnasked = !order.mustClose && !ledger.wasKilled && !order.venueOrder?.wasReopened;
      if (!isUnasked || !order.isKnownOpen || order.openQty === 0 || hearsay.blindness !== null) return false;
      const state = run.gateway?.orderState?.(order.key);
      return state === undefined ? order.replacingId === null : state === 'live' || state === 'partial';
    };
    const isGroundless = (intent: CancelIntent | CancelAllIntent, result: IntentResult, order?: Placement): boolean => {
      if (result === 'backoff' || result === 'exposure') return true;
      if (result === 'offline' ? !wasNeverBlind() : result === 'throttle' && !isIdle()) return false;
      if (intent.kind === 'cancel') return order !== undefined && isPlainlyWorking(order);
      return ledger.activeIn(intent).some(isPlainlyWorking);
    };
    const checkWait = (order: Placement): void => {
      if (order.openQty > 0 && isIdle())
        fail(`${orderName(order.key)} was to be cancelled, and nothing has been sent for 5 s`, order);
    };
    return {
      sent: () => {
        sentAtNs = clock.nowNs;
      },
      warned: (message) => {
        wasPushedBack ||= message.kind === 'reject' && (message.retryAfterNs > 0 || isOverRate(message));
      },
      decided: (intent, result, order) => {
        if (intent.kind === 'new' || intent.kind === 'replace') return;
        if (result !== 'sent') {
          if (intent.kind === 'kill' || !isGroundless(intent, result, order)) return;
          fail(
            `a cancel${order === undefined ? '' : ` of ${orderName(order.key)}`} was refused for "${result}"`,
            order,
          );
        } else if (sentAtNs < clock.nowNs) {
          const covered = intent.kind === 'cancel' ? [order] : ledger.activeIn(intent.kind === 'kill' ? {} : intent);
          // It may wait for the answer to an earlier cancel or replace.
          const due = covered.find((each) => each?.isKnownOpen && !each.wasCancelSent && each.replacingId === null);
          if (due !== undefined) clock.at(clock.nowNs + idleNs, checkWait, due);
        }
      },
    };
  },
};
