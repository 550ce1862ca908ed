import { orderName } from '../record/trace.js';
import { DIRECTIONS, type Finding, type Invariant, inSymbol, SIDES } from './invariant.js';
import { isPending } from './state-mismatch.js';

/** After settling nothing is pending: not the recovery, not an order, and not exposure that no order accounts for. */
export const stuckPending: Invariant = {
  name: 'stuck-pending',
  watch(run) {
    const { ledger, hearsay } = run;
    const pendingOrder = (): Finding | undefined => {
      for (const { key } of ledger.all()) {
        const state = run.gateway?.orderState?.(key);
        if (isPending(state)) return { message: `${orderName(key)} is still ${state} after settling`, order: key };
      }
      return undefined;
    };
    const leakedExposure = (): Finding | undefined => {
      for (const account of ledger.accounts) {
        for (const side of SIDES) {
          const shownQty = run.gateway?.exposure?.(account.symbol, side) ?? Number.NEGATIVE_INFINITY;
          // A gateway may choose to give itself no credit for a position on the other side.
          if (shownQty <= Math.max(account.reach(side), account.of(side).fillableQty)) continue;
          const truth = `only ${account.reach(side)} can fill`;
          return {
            message: `after settling, gateway: worst ${DIRECTIONS[side]} ${shownQty}${inSymbol(run, account)}, and ${truth}`,
          };
        }
      }
      return undefined;
    };
    return {
      unsettled: () => {
        ledger.expire();
        if (hearsay.blindness !== null) return { message: 'recovery did not finish in the time allowed for settling' };
        return pendingOrder() ?? leakedExposure();
      },
    };
  },
};
