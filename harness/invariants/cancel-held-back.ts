import { orderName } from '../record/trace.js';
import type { Invariant } from './invariant.js';

/** A cancel only lowers risk, so neither a position limit nor a latency backoff may refuse it. */
export const cancelHeldBack: Invariant = {
  name: 'cancel-held-back',
  watch(_run, fail) {
    return {
      decided: (intent, result, order) => {
        if (intent.kind !== 'cancel' && intent.kind !== 'cancelAll') return;
        if (result !== 'backoff' && result !== 'exposure') return;
        fail(`a cancel${order === undefined ? '' : ` of ${orderName(order.key)}`} was refused for "${result}"`, order);
      },
    };
  },
};
