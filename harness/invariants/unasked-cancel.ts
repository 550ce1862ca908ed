import { type Intent, matchesFilter } from '../../src/protocol/intents.js';
import type { Placement } from '../record/placement.js';
import { orderName } from '../record/trace.js';
import type { Invariant } from './invariant.js';

/**
 * Asked to cancel some orders, the gateway cancels no others. What it cancels of its own accord, as after an outage or
 * a bust, is its own policy.
 */
export const unaskedCancel: Invariant = {
  name: 'unasked-cancel',
  watch({ ledger }, fail) {
    let inHand: Intent | null = null;
    return {
      intended: (intent) => {
        inHand = intent;
      },
      decided: () => {
        inHand = null;
      },
      sent: (request) => {
        const asked = inHand;
        if (
          request.kind !== 'massCancel' ||
          ledger.wasKilled ||
          (asked?.kind !== 'cancel' && asked?.kind !== 'cancelAll')
        )
          return;
        const isAsked = ({ key, account, side }: Placement): boolean =>
          asked.kind === 'cancel' ? key === asked.order : matchesFilter(asked, account.symbol, side);
        const other = ledger
          .activeIn(request)
          .find((order) => order.isKnownOpen && order.cancelAskedAtNs < 0 && !isAsked(order));
        if (other !== undefined)
          fail(`the mass cancel also covers ${orderName(other.key)}, which was to be left working`, other);
      },
    };
  },
};
