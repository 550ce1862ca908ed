import type { Intent } from '../../src/protocol/intents.js';
import type { OrderRecord } from '../facts/order-record.js';
import { roughDuration } from '../formats/duration.js';
import { orderName } from '../trace/trace.js';
import type { Invariant } from './invariant.js';

/** No order that waited out a disconnect goes out afterwards, from the gateway or from its session. */
export const staleOrder: Invariant = {
  name: 'stale-order',
  watch({ clock, delivered, ledger, rules }, fail) {
    let downAtNs = -1;
    let upAtNs = -1;
    return {
      warned: ({ kind }) => {
        if (kind === 'linkDown') downAtNs = clock.nowNs;
        else if (kind === 'linkUp') upAtNs = clock.nowNs;
      },
      sent: (request, order, isRepeat) => {
        if (request.kind !== 'new' || order === undefined || order.askedAtNs >= upAtNs) return;
        // An order that was sent and never answered may go again under its own id, to be cancelled at once.
        if (isRepeat) order.mustClose ||= rules.queries === null || order.venueOrder === null;
        // A new order may carry out a replace, and an intent may use the name of a closed order again.
        else if (order.askedOpenQty === 0 && !isAbout(delivered.intentInHand, order)) {
          fail(
            `${orderName(order.key)} was asked for ${roughDuration(upAtNs - order.askedAtNs)} before the link came back, and sent afterwards; it should have been dropped`,
            order,
          );
        }
      },
      wrote: (frame) => {
        if (frame.kind !== 'data' || frame.sentAtNs >= downAtNs || frame.message.kind !== 'new') return;
        const order = ledger.withId(frame.message.id);
        fail(`the session sent ${orderName(order?.key)} again after a disconnect`, order);
      },
    };
  },
};

function isAbout(intent: Intent | null, order: OrderRecord): boolean {
  return intent !== null && 'order' in intent && intent.order === order.key;
}
