import type { GatewayState } from '../gateway/state.js';
import type { Order } from '../orders/order.js';
import type { OrderStore } from '../orders/order-store.js';
import type { WireId } from '../protocol/basics.js';
import type { OrderView } from '../protocol/reports.js';
import { NO_ORDER_ID } from '../wire/fix/context.js';
import type { FixFacts, WireFields } from '../wire/messages.js';

type Identity = Pick<OrderView, 'venueId' | 'symbol' | 'side'>;

/** OrdStatus done for day, and calculated, which follows it. */
const DAY_IS_OVER = new Set<string | undefined>(['3', 'B']);
/** OrdStatus stopped and suspended. */
const PAUSED = new Set<string | undefined>(['7', '9']);
const PENDING_REPLACE = 'E';
/** An unknown id this close to the gateway's counter is taken for one of its own, from a lost part of the journal. */
const OWN_IDS_AHEAD = 1000;

/** Works out which order a FIX report is about, and what its OrdStatus means for that order. */
export class ViewCompleter {
  private readonly store: OrderStore;
  /** Few reports need it, so it is built on demand. It is good for one message. */
  private ordersByVenueId: Map<WireId | null, Order[]> | null = null;

  constructor(private readonly state: GatewayState) {
    this.store = state.store;
  }

  /** Call it before each message, since the orders may have changed. */
  refresh(): void {
    this.ordersByVenueId = null;
  }

  /** The view under an id that the gateway knows, if it is about one of the gateway's orders. */
  complete<View extends OrderView & WireFields>(given: View): View {
    const { fix, ...view } = given;
    if (fix === undefined) return given;
    const id = this.knownId(given, fix);
    const order = this.store.byId.get(id);
    if (order === undefined) return view as View;
    // While a replace is pending, ClOrdID may be the new id already, and the quantities are still the old ones.
    const isEarly = id === order.replace?.newId && fix.ordStatus === PENDING_REPLACE && !('previousId' in view);
    const isOfRefusedReplace = id !== order.replace?.newId && Number(id) > Number(order.id);
    return { ...view, id: isEarly || isOfRefusedReplace ? order.id : id, ...remainder(order, given, fix) } as View;
  }

  /** The gateway's order that the venue knows by this OrderID. */
  byVenueId({ venueId, symbol, side }: Identity): Order | undefined {
    if (venueId === NO_ORDER_ID) return undefined;
    const isIt = (order: Order): boolean =>
      order.venueId === venueId && order.side === side && order.exposure.symbol === symbol;
    if (this.ordersByVenueId === null) {
      const open = this.store.open.find(isIt);
      if (open !== undefined) return open;
      this.ordersByVenueId = new Map();
      for (const [, order] of this.store.byKey.entries()) {
        const sharers = this.ordersByVenueId.get(order.venueId);
        if (sharers === undefined) this.ordersByVenueId.set(order.venueId, [order]);
        else sharers.push(order);
      }
    }
    return this.ordersByVenueId.get(venueId)?.findLast(isIt);
  }

  /** Whether an OrderID that is not known could belong to an order that the venue has yet to acknowledge. */
  mayBeUnacknowledged({ symbol, side }: Identity): boolean {
    return this.store.open.some(
      (order) =>
        (order.venueId === null || order.replace !== null) && order.side === side && order.exposure.symbol === symbol,
    );
  }

  private knownId(view: OrderView, { origClOrdId }: FixFacts): WireId {
    const { store } = this;
    if (typeof view.id === 'number' && view.id <= this.state.sendCount + OWN_IDS_AHEAD) return view.id;
    if (origClOrdId !== undefined && store.byId.get(origClOrdId) !== undefined) return origClOrdId;
    return this.byVenueId(view)?.id ?? view.id;
  }
}

/**
 * What is left of an order that is paused or done for the day. Its LeavesQty may be 0 or not, whether or not it can
 * work again. The end of the day closes every order but one that is good till cancelled.
 */
function remainder(order: Order, view: OrderView, { ordStatus, orderQty }: FixFacts): Partial<OrderView> {
  const isDayOver = DAY_IS_OVER.has(ordStatus);
  if (!isDayOver && !PAUSED.has(ordStatus)) return {};
  if (order.status === 'cancelled' || order.status === 'rejected') return { status: order.status, openQty: 0 };
  const totalQty = (order.status === 'open' ? orderQty : undefined) ?? order.cumQty + order.openQty;
  const openQty = view.openQty > 0 ? view.openQty : totalQty - view.cumQty;
  if (openQty <= 0) return { status: view.cumQty > 0 ? 'filled' : 'cancelled', openQty: 0 };
  return isDayOver && order.tif !== 'gtc' ? { status: 'cancelled', openQty: 0 } : { status: 'open', openQty };
}
