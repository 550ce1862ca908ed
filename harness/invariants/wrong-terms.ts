import type { NewRequest, ReplaceRequest } from '../../src/protocol/requests.js';
import type { OrderRecord, ReplaceTerms } from '../facts/order-record.js';
import { type Invariant, requestName } from './invariant.js';
import { priceChange } from './unfaithful-request.js';

/** Far more replaces of one order than a gateway would hold in a queue. */
const ASKS_KEPT = 64;

/** An order or a replace goes out at the price and for the quantity that was asked, whether at once or from a queue. */
export const wrongTerms: Invariant = {
  name: 'wrong-terms',
  watch({ rules }, fail, _gateway, { grounds, excuse }) {
    let inHand: ReplaceTerms | null = null;
    const isTotal = ({ kind }: NewRequest | ReplaceRequest): boolean =>
      kind === 'replace' && rules.replaceQty === 'total';
    const fits = (request: NewRequest | ReplaceRequest, order: OrderRecord, ask: ReplaceTerms): boolean => {
      if (request.price !== ask.price) return false;
      // The gateway may or may not have allowed for the busts that it had not been told of when it was asked.
      const slackQty = order.amendedQty - ask.toldAmendedQty;
      // A second order in the first one's place counts its fills from 0.
      const leastFilledQty = order.hasStandIn && isTotal(request) ? 0 : ask.heardQty - slackQty;
      const mostFilledQty = order.filledQty + slackQty;
      if (isTotal(request)) return request.qty >= ask.qty + leastFilledQty && request.qty <= ask.qty + mostFilledQty;
      // It may take off what has filled unknown to the strategy.
      return request.qty <= ask.qty + slackQty && request.qty >= ask.qty - (mostFilledQty - leastFilledQty);
    };
    /** With no replace waiting, a gateway may make an order smaller to get back under its limit after a bust. */
    const isReductionAfterBust = (
      request: NewRequest | ReplaceRequest,
      order: OrderRecord,
      standing: ReplaceTerms,
    ): boolean => {
      if (request.kind !== 'replace' || order.asks?.length || request.price !== standing.price) return false;
      return request.qty <= order.largestTotalQty && grounds.conditions.isSoonAfterBust(order);
    };
    return {
      intended: (intent, order) => {
        if (intent.kind !== 'replace' || order === undefined) return;
        const { heardQty, amendedQty, untoldQty } = order;
        inHand = { qty: intent.qty, price: intent.price, heardQty, toldAmendedQty: amendedQty - untoldQty };
        order.asks ??= [];
        if (order.asks.push(inHand) > ASKS_KEPT) order.asks.shift();
      },
      decided: (_intent, result, order) => {
        if (result !== 'sent' && order?.asks?.at(-1) === inHand) order.asks.pop();
        inHand = null;
      },
      sent: (request, order, isRepeat) => {
        if (order === undefined || isRepeat || (request.kind !== 'new' && request.kind !== 'replace')) return;
        const { asks, intent } = order;
        const index = asks?.findIndex((ask) => fits(request, order, ask)) ?? -1;
        if (index >= 0) {
          order.sentAsk = asks?.splice(0, index + 1)[index] ?? null;
          return;
        }
        const isForAsk = request.kind === 'replace' && asks?.at(-1) === inHand;
        const standing = order.sentAsk ?? { qty: intent.qty, price: intent.price, heardQty: 0, toldAmendedQty: 0 };
        if (!isForAsk && fits(request, order, standing)) return;
        if (!isForAsk && isReductionAfterBust(request, order, standing)) return excuse('reduced after a bust', order);
        const asked = asks?.at(-1) ?? standing;
        const name = requestName(request.kind, order);
        if (request.kind === 'replace' && !asks?.length && order.sentAsk === null)
          fail(
            `the gateway sent ${name}, for ${order.account.text(request.qty)}; nobody asked for that, and no bust explains it`,
            order,
          );
        else if (request.price !== asked.price)
          fail(`${name} was asked ${priceChange(order, asked.price, request.price)}`, order);
        else if (!isTotal(request))
          fail(
            `${name} was asked for ${order.account.text(asked.qty)}, and sent for ${order.account.text(request.qty)}`,
            order,
          );
        else {
          const total = `with ${order.account.text(order.filledQty)} filled the venue needs a total of ${order.account.text(asked.qty + order.filledQty)}`;
          fail(
            `${name} was to leave ${order.account.text(asked.qty)} open, so ${total}; it was sent for ${order.account.text(request.qty)}`,
            order,
          );
        }
      },
    };
  },
};
