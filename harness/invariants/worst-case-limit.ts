import { limitQty } from '../../src/protocol/instruments.js';
import { DIRECTIONS, type Invariant, inSymbol, limitsOf, requestName } from './invariant.js';

/** No request makes it possible to pass a limit, whether or not the market then obliges. Once told of a bust, none adds to the excess. */
export const worstCaseLimit: Invariant = {
  name: 'worst-case-limit',
  watch(run, fail, gateway) {
    const limits = limitsOf(run, gateway);
    return {
      // A fill corrected upwards leaves as much open as before, and so raises the total.
      changed: (order, report, addedFilledQty) => {
        if (report?.kind === 'correct' && addedFilledQty > 0) order.largestTotalQty += addedFilledQty;
      },
      sent: (request, order) => {
        if (order === undefined || (request.kind !== 'new' && request.kind !== 'replace')) return;
        const { account, side } = order;
        const { amendedQty, untoldQty } = account.of(side);
        // Restating a total adds nothing that the gateway knows of, though it may undo a partial cancel.
        const isRestated =
          request.kind === 'replace' && run.rules.replaceQty === 'total' && request.qty <= order.largestTotalQty;
        order.largestTotalQty = Math.max(order.largestTotalQty, request.qty);
        const allowedQty = limitQty(limits[side], account.instrument) + (isRestated ? amendedQty : untoldQty);
        if (order.lastAddedQty <= 0 || account.reach(side) <= allowedQty) return;
        run.ledger.expire();
        if (account.reach(side) <= allowedQty) return;
        fail(
          `with ${requestName(request.kind, order)}, the position${inSymbol(run, account)} can reach ${account.text(account.reach(side))} ${DIRECTIONS[side]}; the limit is ${limits[side]}`,
          order,
        );
      },
    };
  },
};
