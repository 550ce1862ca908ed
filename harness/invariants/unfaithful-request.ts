import { formatPrice } from '../../src/protocol/instruments.js';
import type { NewRequest } from '../../src/protocol/requests.js';
import type { OrderRecord } from '../facts/order-record.js';
import { orderName } from '../trace/trace.js';
import { type Invariant, requestName } from './invariant.js';

/** The wire carries only what the strategy asked for and was promised, in sane quantities and under ids of its own. */
export const unfaithfulRequest: Invariant = {
  name: 'unfaithful-request',
  watch({ delivered, ledger }, fail) {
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
        const inHand = delivered.intentInHand;
        const isInHand = inHand?.kind === request.kind && inHand.order === order?.key;
        wasSent ||= isInHand && !isRepeat;
        if (order === undefined)
          fail(`the gateway sent ${requestName(request.kind, order)} that no accepted intent asked for`);
        else if (ledger.withId(id) !== order)
          fail(
            `the gateway sent ${orderName(order.key)} under id ${id}, which it has already used for ${orderName(ledger.withId(id)?.key)}`,
            order,
          );
        else if (!Number.isSafeInteger(request.qty) || request.qty <= 0)
          fail(
            `the gateway sent ${requestName(request.kind, order)} for ${order.account.text(request.qty)}; a quantity is a whole number above 0`,
            order,
          );
        else if (request.kind === 'new') {
          const change = changeIn(request, order);
          if (change !== undefined) fail(`${orderName(order.key)} was asked ${change}`, order);
        } else if (isInHand && inHand?.kind === 'replace' && !isRepeat && request.price !== inHand.price) {
          fail(`${requestName('replace', order)} was asked ${priceChange(order, inHand.price, request.price)}`, order);
        }
      },
      decided: (intent, result, order) => {
        if (result !== 'sent' && wasSent)
          fail(`the gateway refused ${orderName(order?.key)} as "${result}", and sent it all the same`, order);
        else if (result === 'sent' && intent.kind === 'new' && wasInUse) {
          fail(`the gateway took a second order called ${orderName(intent.order)} while the first was open`, order);
        }
      },
    };
  },
};

export function priceChange({ account }: OrderRecord, asked: number | null, sent: number | null): string {
  return `at ${formatPrice(asked, account.instrument)}, and sent at ${formatPrice(sent, account.instrument)}`;
}

/** How the request differs from the intent, if it does. */
function changeIn(request: NewRequest, order: OrderRecord): string | undefined {
  const { intent, asks } = order;
  if (request.side !== intent.side) return `as a ${intent.side}, and sent as a ${request.side}`;
  if (request.symbol !== intent.symbol) return `in "${intent.symbol}", and sent in "${request.symbol}"`;
  if (request.tif !== intent.tif) return `as ${intent.tif}, and sent as ${request.tif}`;
  // A new order may carry out a replace: of one that was still queued, or in place of one that was cancelled.
  if (asks !== null) return undefined;
  if (request.qty > intent.qty)
    return `for ${order.account.text(intent.qty)}, and sent for ${order.account.text(request.qty)}`;
  return request.price === intent.price ? undefined : priceChange(order, intent.price, request.price);
}
