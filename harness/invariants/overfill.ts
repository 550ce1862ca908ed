import { orderName } from '../trace/trace.js';
import type { Invariant } from './invariant.js';

/** No order fills more than the strategy asked for. Where a replace sets a new remainder, each leg is judged alone. */
export const overfill: Invariant = {
  name: 'overfill',
  watch({ rules }, fail) {
    return {
      decided: (intent, result, order) => {
        if (intent.kind !== 'replace' || result !== 'sent' || order === undefined) return;
        // The gateway may still count a fill whose bust it has not heard of.
        const totalQty = order.filledQty + order.untoldQty + intent.qty;
        order.allowedQty =
          rules.replaceQty === 'total' ? Math.max(order.allowedQty, totalQty) : order.allowedQty + intent.qty;
        order.askedOpenQty = intent.qty;
      },
      changed: (order, report, addedFilledQty) => {
        if (report?.kind === 'correct' && addedFilledQty > 0) order.allowedQty += addedFilledQty;
        else if (report?.kind === 'replaced' && rules.replaceQty === 'remaining' && report.id === order.replacingId) {
          order.allowedQty = order.filledQty + order.askedOpenQty;
        } else if (report?.kind === 'fill' && order.filledQty > order.allowedQty) {
          fail(
            `the strategy asked for ${order.account.text(order.allowedQty)} of ${orderName(order.key)}, and ${order.account.text(order.filledQty)} has filled`,
            order,
          );
        }
      },
    };
  },
};
