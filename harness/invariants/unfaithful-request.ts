import type { NewRequest } from '../../src/protocol/requests.js';
import type { Placement } from '../record/placement.js';
import { orderName } from '../record/trace.js';
import type { Invariant } from './invariant.js';

/** The wire carries only what the strategy asked for and was promised, in sane quantities and under ids of its own. */
export const unfaithfulRequest: Invariant = {
  name: 'unfaithful-request',
  watch({ hearsay, ledger }, fail) {
    let wasSent = false;
    let wasInUse = false;
    return {
      intended: (intent, order) => {
        wasInUse = intent.kind === 'new' && order !== undefined && order.fillableQty > 0;
        wasSent = false;
      },
      sent: (request, order, isRepeat) => {
        if (request.kind !== 'new' && request.kind !== 'replace') return;
        const id = request.kind === 'new' ? request.id : request.newId;
        const inHand = hearsay.intentInHand;
        const isInHand = inHand?.kind === request.kind && inHand.order === order?.key;
        wasSent ||= isInHand && !isRepeat;
        if (order === undefined) fail(`sent a ${request.kind} that no accepted intent asked for`);
        else if (ledger.withId(id) !== order)
          fail(`sent ${orderName(order.key)} under id ${id}, which another order has`, order);
        else if (!Number.isSafeInteger(request.qty) || request.qty <= 0)
          fail(`sent a quantity of ${request.qty}`, order);
        else if (request.kind === 'new') {
          if (!isFaithful(request, order)) fail(`${orderName(order.key)} went out changed`, order);
        } else if (isInHand && inHand?.kind === 'replace' && !isRepeat && request.price !== inHand.price) {
          fail(`the replace of ${orderName(order.key)} went out at another price`, order);
        }
      },
      decided: (intent, result, order) => {
        if (result !== 'sent' && wasSent) fail(`answered "${result}", and sent it all the same`, order);
        else if (result === 'sent' && intent.kind === 'new' && wasInUse) {
          fail(`took a second order called ${orderName(intent.order)} while the first was open`, order);
        }
      },
    };
  },
};

function isFaithful(request: NewRequest, { intent, asks }: Placement): boolean {
  const { side, symbol, qty, price, tif } = intent;
  // A new order may carry out a replace: of one that was still queued, or in place of one that was cancelled.
  const hasTerms = asks !== null || (request.qty <= qty && request.price === price);
  return request.side === side && request.symbol === symbol && hasTerms && request.tif === tif;
}
