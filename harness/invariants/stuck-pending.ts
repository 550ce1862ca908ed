import { orderName } from '../trace/trace.js';
import { DIRECTIONS, type Finding, type Invariant, inSymbol, SIDES } from './invariant.js';
import { isPending } from './state-mismatch.js';

const UNRECOVERED = {
  link: 'the session has still not logged in again and caught up',
  gap: 'the session has still not filled its gap',
  unqueried: 'the gateway has still not learned what became of each open order in the outage',
} as const;

/** After settling nothing is pending: not the recovery, not an order, and not exposure that no order accounts for. */
export const stuckPending: Invariant = {
  name: 'stuck-pending',
  watch(run) {
    const { ledger, delivered } = run;
    const pendingOrder = (): Finding | undefined => {
      for (const { key } of ledger.all()) {
        const state = run.gateway?.orderState?.(key);
        if (isPending(state))
          return { message: `the gateway still shows ${orderName(key)} as ${state} after settling`, order: key };
      }
      return undefined;
    };
    const leakedExposure = (): Finding | undefined => {
      for (const account of ledger.accounts) {
        for (const side of SIDES) {
          const shownQty = run.gateway?.exposure?.(account.symbol, side) ?? Number.NEGATIVE_INFINITY;
          // A gateway may choose to give itself no credit for a position on the other side.
          if (shownQty <= Math.max(account.reach(side), account.of(side).fillableQty)) continue;
          const truth = `it is only ${account.text(account.reach(side))}`;
          return {
            message: `after settling, the gateway shows a worst case of ${account.text(shownQty)} ${DIRECTIONS[side]}${inSymbol(run, account)}, but ${truth}`,
          };
        }
      }
      return undefined;
    };
    return {
      unsettled: () => {
        ledger.expire();
        if (delivered.blindness !== null) return { message: `after settling, ${UNRECOVERED[delivered.blindness]}` };
        return pendingOrder() ?? leakedExposure();
      },
    };
  },
};
