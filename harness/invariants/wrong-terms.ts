import type { NewRequest, ReplaceRequest } from '../../src/protocol/requests.js';
import type { Ask, Placement } from '../record/placement.js';
import { orderName } from '../record/trace.js';
import type { Invariant } from './invariant.js';

/** Far more replaces of one order than a gateway would hold in a queue. */
const ASKS_KEPT = 64;

/** An order or a replace goes out at the price and for the quantity that was asked, whether at once or from a queue. */
export const wrongTerms: Invariant = {
  name: 'wrong-terms',
  watch({ rules }, fail) {
    let inHand: Ask | null = null;
    const fits = (request: NewRequest | ReplaceRequest, order: Placement, ask: Ask): boolean => {
      if (request.price !== ask.price) return false;
      // After a bust there is no saying what the gateway takes to have filled.
      if (order.untold !== null) return true;
      if (request.kind === 'replace' && rules.replaceQty === 'total')
        return request.qty >= ask.qty + ask.heardQty && request.qty <= ask.qty + order.filledQty;
      // It may take off what has filled unknown to the strategy.
      return request.qty <= ask.qty && request.qty >= ask.qty - (order.filledQty - ask.heardQty);
    };
    return {
      intended: (intent, order) => {
        if (intent.kind !== 'replace' || order === undefined) return;
        inHand = { qty: intent.qty, price: intent.price, heardQty: order.heardQty };
        order.asks ??= [];
        if (order.asks.push(inHand) > ASKS_KEPT) order.asks.shift();
      },
      decided: (_intent, result, order) => {
        if (result !== 'sent' && order?.asks?.at(-1) === inHand) order.asks.pop();
        inHand = null;
      },
      heardFill: (order, { execQty }) => {
        order.heardQty += execQty;
      },
      sent: (request, order, isRepeat) => {
        if (order === undefined || isRepeat || (request.kind !== 'new' && request.kind !== 'replace')) return;
        // A second order in its place counts its fills from 0, which leaves no floor under later quantities.
        if (request.kind === 'new' && request.id !== order.firstId) order.heardQty = Number.NEGATIVE_INFINITY;
        const { asks, intent } = order;
        const index = asks?.findIndex((ask) => fits(request, order, ask)) ?? -1;
        if (index >= 0) {
          order.sentAsk = asks?.splice(0, index + 1)[index] ?? null;
          return;
        }
        const isForAsk = request.kind === 'replace' && asks?.at(-1) === inHand;
        const standing = order.sentAsk ?? { qty: intent.qty, price: intent.price, heardQty: 0 };
        if (!isForAsk && (fits(request, order, standing) || isOwnReduction(request, order, standing))) return;
        const asked = asks?.at(-1) ?? standing;
        const name = `${request.kind === 'new' ? '' : 'the replace of '}${orderName(order.key)}`;
        const filled =
          request.kind === 'replace' && rules.replaceQty === 'total' ? `, with ${order.filledQty} filled` : '';
        if (request.price !== asked.price) fail(`${name} went out at another price`, order);
        else fail(`${name} went out for ${request.qty}, and ${asked.qty} was to be open${filled}`, order);
      },
    };
  },
};

/** With no replace waiting, a gateway may make an order smaller of its own accord, as after a bust. */
function isOwnReduction(request: NewRequest | ReplaceRequest, order: Placement, standing: Ask): boolean {
  return (
    request.kind === 'replace' &&
    !order.asks?.length &&
    request.price === standing.price &&
    request.qty <= order.largestTotalQty
  );
}
