import { MICROSECOND_NS } from '../../../src/protocol/basics.js';
import type { Draft, DraftOrder } from './draft.js';
import { type Draw, pick } from './draw.js';

/** Adds a step or a few to the script. */
export type Move = (draft: Draft, draw: Draw) => void;

export const OTHER_SYMBOL = 'ABC';

export function place(draft: Draft, draw: Draw): DraftOrder {
  const side = draft.sideOf(draw);
  // At the middle price the gateway's own orders trade with each other, and both sides share a match number.
  const price = draft.price(side, pick(draw.subVariant, [1, 1, 1, 2, 2, 1, 0]));
  return draft.place(side, draft.orderQty(draw, side), price, pick(draw.subVariant, [{}, {}, {}, { tif: 'gtc' }]));
}

export function cancel(draft: Draft, draw: Draw, order = draft.working(draw)): void {
  draft.add({ cancel: order.id });
  draft.closed(order);
}

export function replace(draft: Draft, draw: Draw, order = draft.working(draw)): void {
  const qty = Math.max(
    1,
    pick(draw.subVariant, [order.qty, order.qty, 1, order.qty + 1, order.qty + draft.orderQty(draw, order.side)]),
  );
  const price = draft.price(order.side, pick(draw.subVariant, [1, 2]));
  if (draft.add({ replace: { id: order.id, qty, price } })) order.qty = qty;
}

export function fill(draft: Draft, draw: Draw, order = draft.working(draw), afterNs = 0): void {
  const qty = draft.partOf(draw, order);
  const side = order.side === 'buy' ? 'sell' : 'buy';
  draft.add(draw.recency === 1 ? { trade: { side, qty } } : { fill: { id: order.id, qty } }, afterNs);
  draft.filled(order, qty);
}

/** A fill lands just inside a cancel or a replace. Then the strategy may quote again, and the market take that too. */
function race(change: typeof cancel): Move {
  return (draft, draw) => {
    const order = draft.working(draw);
    const { side, qty } = order;
    draft.wait(draft.fromVenueNs);
    change(draft, draw, order);
    if (draw.variant % 3 === 0) draft.place(side, Math.max(1, qty), draft.price(side, 2));
    fill(draft, draw, order, draft.crossingNs(draw));
    if (draw.variant % 2 === 1) return;
    draft.wait(draft.toVenueNs + MICROSECOND_NS);
    sweep(draft, { ...draw, side });
  };
}

/** The market takes everything on one side. */
function sweep(draft: Draft, { side }: Draw): void {
  draft.add({ trade: { side: side === 'buy' ? 'sell' : 'buy', qty: 1_000_000_000 } });
}

/** Two intents on one order, the second before the first is answered. */
function overlap(first: (draft: Draft, draw: Draw) => DraftOrder, second: typeof cancel): Move {
  return (draft, draw) => {
    const order = first(draft, draw);
    draft.wait(draw.within * draft.toVenueNs);
    second(draft, draw, order);
  };
}

function replaced(draft: Draft, draw: Draw): DraftOrder {
  const order = draft.working(draw);
  replace(draft, draw, order);
  return order;
}

/** An order that takes from a counterparty's quote, or finds less than it wants. */
function take(draft: Draft, draw: Draw): void {
  const side = draft.sideOf(draw);
  const qty = draft.orderQty(draw, side);
  const price = draft.price(side, 0);
  draft.add({
    quote: { side: side === 'buy' ? 'sell' : 'buy', qty: pick(draw.variant, [qty, Math.ceil(qty / 2)]), price },
  });
  const order = draft.place(
    side,
    qty,
    pick(draw.variant, [price, price, null]),
    pick(draw.subVariant, [{}, { tif: 'ioc' }]),
  );
  draft.filled(order, qty);
}

/** More orders at once, or close together, than any budget allows. */
function burst(draft: Draft, draw: Draw): void {
  const side = draft.sideOf(draw);
  const every = pick(draw.variant, [0, 0, draft.roundTripNs + MICROSECOND_NS]);
  const times = every === 0 ? draft.burstSize : Math.min(draft.burstSize, 25);
  const order = {
    id: draft.nextId(),
    side,
    qty: 1,
    price: draft.price(side, 3),
    ...pick(draw.subVariant, [{}, { tif: 'ioc' }]),
  };
  draft.add({ times, ...(every === 0 ? {} : { every }), new: order });
  draft.wait(every * times);
}

/** What a strategy with a fault of its own might ask. */
function nonsense(draft: Draft, draw: Draw): void {
  const { id, side, qty } = place(draft, draw);
  const price = draft.price(side, 1);
  if (draw.variant % 2 === 0) draft.add({ new: { id, side, qty: 1, price } });
  else
    draft.add({ new: { id: draft.nextId(), side, qty: pick(draw.subVariant, [-qty, 0]), price }, result: 'refused' });
}

function cancelAll(draft: Draft, draw: Draw): void {
  const order = pick(draw.subVariant, [place, replaced, draft.working.bind(draft, draw)])(draft, draw);
  if (!draft.add({ cancelAll: pick(draw.variant, [true, { side: order.side }]) })) return;
  fill(draft, draw, order, Math.max(0, draft.crossingNs(draw)));
  draft.closed(order);
}

function otherSymbol(draft: Draft, draw: Draw): void {
  // The counterparty's orders name no symbol, so the default one must be traded too.
  draft.working(draw);
  const qty = draft.orderQty(draw, draw.side);
  const order = draft.place(draw.side, qty, draft.price(draw.side, 1), { symbol: OTHER_SYMBOL });
  draft.add({ fill: { id: order.id, qty: draft.partOf(draw, order) } }, draft.roundTripNs);
}

/** Each with how often it is drawn. */
export const TRADING_MOVES: readonly (readonly [weight: number, move: Move])[] = [
  [12, place],
  [4, cancel],
  [5, replace],
  [7, fill],
  [1, sweep],
  [4, race(cancel)],
  [4, race(replace)],
  [2, overlap(place, cancel)],
  [2, overlap(replaced, cancel)],
  [1, overlap(replaced, replace)],
  [2, take],
  [1, burst],
  [1, nonsense],
  [1, cancelAll],
  [1, otherSymbol],
];
