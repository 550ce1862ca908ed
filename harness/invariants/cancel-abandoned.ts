import type { OrderRecord } from '../facts/order-record.js';
import { orderName } from '../trace/trace.js';
import type { Invariant } from './invariant.js';

/** Every cancel that the gateway takes on or sends ends with the order closed. */
export const cancelAbandoned: Invariant = {
  name: 'cancel-abandoned',
  watch({ ledger }) {
    const owe = (order: OrderRecord): void => {
      order.mustClose ||= !order.isReopenedUnheard;
    };
    return {
      decided: (intent, result, order) => {
        if (result !== 'sent') return;
        if (intent.kind === 'cancelAll') ledger.activeIn(intent).forEach(owe);
        else if (intent.kind === 'cancel' && order !== undefined) owe(order);
      },
      sent: (request, order, isRepeat) => {
        if (order === undefined) return;
        if (request.kind === 'cancel') owe(order);
        // A gateway may replace by a cancel and a new order. Only the strategy's cancel covers the new one too.
        else if (request.kind === 'new' && !isRepeat && order.openQty === 0) order.mustClose = order.isCancelAsked;
      },
      changed: (order, report, addedFilledQty) => {
        // An order that a bust reopens had been closed, which was all that an earlier cancel asked.
        if (report?.status !== 'open' || (order.isReopenedUnheard && addedFilledQty < 0)) order.mustClose = false;
      },
      unsettled: () => {
        const open = ledger.active.find((order) => order.mustClose && order.openQty > 0);
        return (
          open && {
            message: `${orderName(open.key)} was to be cancelled, and is still working after settling`,
            order: open.key,
          }
        );
      },
    };
  },
};
