import { isClosed, type OrderState } from '../../src/protocol/basics.js';
import type { OrderRecord } from '../facts/order-record.js';
import { orderName } from '../trace/trace.js';
import type { Invariant } from './invariant.js';

/** An order's state by the venue's book. One that never got there counts as rejected. */
export function venueStateOf({ openQty, filledQty, venueOrder }: OrderRecord): OrderState {
  if (openQty > 0) return filledQty > 0 ? 'partial' : 'live';
  return venueOrder === null || venueOrder.status === 'open' ? 'rejected' : venueOrder.status;
}

export function isPending(state: OrderState | undefined): boolean {
  return state === 'pendingNew' || state === 'pendingCancel' || state === 'pendingReplace';
}

/** After settling, each order is in the same state at both ends. Before that, none fills that is shown as closed. */
export const stateMismatch: Invariant = {
  name: 'state-mismatch',
  watch(run, fail, first) {
    if (first.orderState === undefined) return 'the gateway does not show its order states';
    run.ledger.mayForget = (order) => run.gateway !== null && agree(run.gateway.orderState?.(order.key), order);
    return {
      changed: (order, report) => {
        // A bust can reopen an order before the gateway hears of it.
        if (report?.kind !== 'fill' || order.untoldQty > 0) return;
        const state = run.gateway?.orderState?.(order.key);
        if (state !== undefined && isClosed(state))
          fail(`the gateway shows ${orderName(order.key)} as ${state}, but it has just had a fill at the venue`, order);
      },
      unsettled: () => {
        for (const order of run.ledger.all()) {
          const state = run.gateway?.orderState?.(order.key);
          if (isPending(state) || agree(state, order)) continue;
          const truth =
            order.venueOrder === null ? 'the venue never got it' : `at the venue it is ${venueStateOf(order)}`;
          return {
            message: `after settling, the gateway shows ${orderName(order.key)} as ${state ?? 'unknown'}, but ${truth}`,
            order: order.key,
          };
        }
        return undefined;
      },
    };
  },
};

function agree(state: OrderState | undefined, order: OrderRecord): boolean {
  const truth = venueStateOf(order);
  if (state === undefined) return isClosed(truth);
  if (state === truth) return true;
  // Gateways differ on what to call an order that never worked, and one whose fills were busted.
  if (truth === 'rejected') return state === 'cancelled';
  if (truth === 'cancelled' && state === 'rejected' && isStandInLost(order)) return true;
  return order.untold !== null && isClosed(state) === isClosed(truth) && !isPending(state);
}

/** It was replaced by a cancel and a new order, and the new one never got there. */
function isStandInLost({ laterIds, replacingId, venueOrder }: OrderRecord): boolean {
  return laterIds !== null && replacingId === null && laterIds.at(-1) !== venueOrder?.id;
}
