import type { OrderFilter } from '../../src/protocol/intents.js';
import { orderName } from '../record/trace.js';
import type { Invariant } from './invariant.js';

/** Every cancel that the gateway takes on or sends ends with the order closed. */
export const cancelAbandoned: Invariant = {
  name: 'cancel-abandoned',
  watch({ ledger }) {
    const oweAll = (filter: OrderFilter): void => {
      for (const order of ledger.activeIn(filter)) order.mustClose = true;
    };
    return {
      decided: (intent, result, order) => {
        if (result !== 'sent') return;
        if (intent.kind === 'cancelAll') oweAll(intent);
        else if (intent.kind === 'cancel' && order !== undefined) order.mustClose = true;
      },
      sent: (request, order) => {
        if (request.kind === 'cancel' && order !== undefined) order.mustClose = true;
      },
      changed: (order, report) => {
        if (report?.status !== 'open') order.mustClose = false;
      },
      unsettled: () => {
        // An order that a bust reopened had been closed, which was all that the cancel asked.
        const open = ledger.active.find(
          (order) => order.mustClose && order.openQty > 0 && !order.venueOrder?.wasReopened,
        );
        return open && { message: `${orderName(open.key)} was to be cancelled, and is still working`, order: open.key };
      },
    };
  },
};
