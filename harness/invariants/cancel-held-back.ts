import type { Placement } from '../record/placement.js';
import { orderName } from '../record/trace.js';
import type { Invariant } from './invariant.js';

/** A cancel only lowers risk. No position limit or backoff may refuse it, nor the state of an order that is plainly working. */
export const cancelHeldBack: Invariant = {
  name: 'cancel-held-back',
  watch(run, fail) {
    const isPlainlyWorking = (order: Placement): boolean => {
      const isUnasked = !order.mustClose && !run.ledger.wasKilled && !order.venueOrder?.wasReopened;
      if (!isUnasked || !order.isKnownOpen || order.openQty === 0 || run.hearsay.blindness !== null) return false;
      const state = run.gateway?.orderState?.(order.key);
      return state === undefined ? order.replacingId === null : state === 'live' || state === 'partial';
    };
    return {
      decided: (intent, result, order) => {
        if (result === 'sent' || (intent.kind !== 'cancel' && intent.kind !== 'cancelAll')) return;
        const blamesOrder =
          (result === 'state' || result === 'invalid') && order !== undefined && isPlainlyWorking(order);
        if (result !== 'backoff' && result !== 'exposure' && !blamesOrder) return;
        fail(`a cancel${order === undefined ? '' : ` of ${orderName(order.key)}`} was refused for "${result}"`, order);
      },
    };
  },
};
