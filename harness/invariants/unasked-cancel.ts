import { matchesFilter } from '../../src/protocol/intents.js';
import type { Placement } from '../record/placement.js';
import { orderName } from '../record/trace.js';
import type { Invariant } from './invariant.js';

/**
 * Asked to cancel some orders, the gateway cancels no others. What it cancels of its own accord, as after an outage or
 * a bust, is its own policy.
 */
export const unaskedCancel: Invariant = {
  name: 'unasked-cancel',
  watch({ clock, hearsay, ledger }, fail) {
    let troubleAtNs = -1;
    const noteTrouble = (): void => {
      troubleAtNs = clock.nowNs;
    };
    const isToStay = (order: Placement): boolean => {
      const inHand = hearsay.intentInHand;
      if (inHand === null || ledger.wasKilled || !order.isKnownOpen || order.isCancelAsked) return false;
      if (inHand.kind === 'cancel') return order.key !== inHand.order;
      return inHand.kind === 'cancelAll' && !matchesFilter(inHand, order.account.symbol, order.side);
    };
    // A cancel of its own may have been waiting for a token, and go out in the same turn.
    const hasNoOwnReason = (order: Placement): boolean =>
      !order.wasCancelSent && order.askedOpenQty === 0 && order.askedAtNs > troubleAtNs && order.untold === null;
    return {
      warned: ({ kind }) => {
        if (kind === 'linkDown' || kind === 'gap' || kind === 'bust' || kind === 'correct') noteTrouble();
      },
      alerted: noteTrouble,
      sent: (request, order) => {
        if (request.kind === 'cancel' && order !== undefined) {
          if (isToStay(order) && hasNoOwnReason(order))
            fail(`it also cancelled ${orderName(order.key)}, which was to be left working`, order);
          order.wasCancelSent = true;
        } else if (request.kind === 'massCancel') {
          for (const covered of ledger.activeIn(request)) {
            if (isToStay(covered) && !covered.wasCancelSent)
              fail(`the mass cancel also covers ${orderName(covered.key)}, which was to be left working`, covered);
            covered.wasCancelSent = true;
          }
        }
      },
    };
  },
};
