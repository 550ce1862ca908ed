import { MICROSECOND_NS, type Side } from '../../../src/protocol/basics.js';
import type { Step } from '../../scenario/scenario.js';
import type { Draft, DraftOrder } from './draft.js';
import { byWeight, type Draw, pick } from './draw.js';

/** Adds a step or a few to the scenario. */
export type Move = (draft: Draft, draw: Draw) => void;

export function place(draft: Draft, draw: Draw): DraftOrder {
  const side = draft.sideOf(draw);
  // At the middle price the gateway's own orders trade with each other, and both sides share a match number.
  const price = draft.price(side, pick(draw.subVariant, [1, 1, 1, 2, 2, 1, 0, 1, 1, 2, 3 + (draw.variant % 97)]));
  return draft.place(side, draft.orderQty(draw, side), price, pick(draw.subVariant, [{}, {}, {}, { tif: 'gtc' }]));
}

export function cancel(draft: Draft, draw: Draw, order = draft.working(draw)): void {
  draft.add({ cancel: order.id });
  draft.closed(order);
}

export function replace(draft: Draft, draw: Draw, order = draft.working(draw)): DraftOrder {
  const changes = [0, 0, 1 - order.qty, 1, draft.orderQty(draw, order.side), -1, draft.room(order.side)];
  const qty = Math.max(1, order.qty + pick(draw.subVariant, changes));
  const price = draft.price(order.side, pick(draw.subVariant, [1, 2, 1, 2, 1, 2, 1, 2, 0]));
  const addedQty = draft.profile.replaceQty === 'total' ? qty - order.qty : qty;
  if (!draft.add({ replace: { id: order.id, qty, price } }) || addedQty > draft.room(order.side)) return order;
  order.qty = qty;
  order.answeredAtNs = draft.nowNs + draft.untilAnsweredNs;
  return order;
}

export function fill(draft: Draft, draw: Draw, order = draft.working(draw), afterNs = 0): void {
  const qty = draft.partOf(draw, order);
  const side = order.side === 'buy' ? 'sell' : 'buy';
  const betterPrice = draw.detail % 8 === 0 ? { price: draft.price(order.side, 101) } : {};
  if (draw.recency === 1) draft.add({ trade: { side, qty, ...draft.inSymbol } }, afterNs);
  else draft.add({ fill: { id: order.id, qty, ...betterPrice } }, afterNs);
  draft.filled(order, qty);
}

/** A fill lands just inside a cancel or a replace. Then the strategy may quote again, and the market take that too. */
function race(change: typeof cancel): Move {
  return (draft, draw) => {
    const order = draft.working(draw);
    const { side, qty } = order;
    draft.wait(draft.fromVenueNs);
    fill(draft, draw, order, draft.crossingNs(draw));
    change(draft, draw, { ...order, qty });
    if (draw.variant % 3 === 0) draft.place(side, Math.max(1, qty), draft.price(side, 2));
    if (change === cancel) draft.closed(order);
    else if (order.qty > 0) order.answeredAtNs = draft.nowNs + draft.untilAnsweredNs;
    if (draw.variant % 2 === 1) return;
    draft.wait(draft.toVenueNs + MICROSECOND_NS);
    sweep(draft, { ...draw, side });
  };
}

/** The market takes everything on one side. `Terms` cuts the quantity down to the largest that is allowed. */
function sweep(draft: Draft, { side }: Draw): void {
  draft.add({ trade: { side: side === 'buy' ? 'sell' : 'buy', qty: Number.POSITIVE_INFINITY, ...draft.inSymbol } });
  for (const order of draft.openOn(side)) draft.filled(order, order.qty);
}

/** Two intents on one order, the second before the first is answered. */
function overlap(first: (draft: Draft, draw: Draw) => DraftOrder, second: typeof cancel): Move {
  return (draft, draw) => {
    const order = first(draft, draw);
    draft.wait(draw.within * draft.toVenueNs);
    second(draft, draw, order);
  };
}

/** One order is replaced again and again, with fills between, and then cancelled. */
function requote(draft: Draft, draw: Draw): void {
  const order = draft.working(draw);
  for (let count = pick(draw.variant, [2, 3, 5]); count > 0 && order.qty > 0; count--) {
    replace(draft, { ...draw, subVariant: draw.subVariant + count }, order);
    draft.wait(draft.untilAnsweredNs);
    draft.recover();
    if (draw.variant % 4 === 0 && order.qty > 1) fill(draft, { ...draw, size: 'one' }, order);
  }
  cancel(draft, draw, order);
}

/** Cancels the oldest order on a side that is full. */
export function makeRoom(draft: Draft, draw: Draw): void {
  const [oldest] = draft.openOn(draw.side);
  if (oldest === undefined || draft.room(draw.side) > 0) return;
  cancel(draft, draw, oldest);
  draft.wait(draft.untilAnsweredNs);
}

/** An order that takes from a counterparty's quote, or finds less than it wants. */
export function take(draft: Draft, draw: Draw): void {
  const side = draft.sideOf(draw);
  const qty = draft.orderQty(draw, side);
  const price = draft.price(side, 0);
  const quotedQty = pick(draw.variant, [qty, Math.ceil(qty / 2)]);
  draft.add({ quote: { side: side === 'buy' ? 'sell' : 'buy', qty: quotedQty, price, ...draft.inSymbol } });
  const tif = pick(draw.subVariant, [{}, { tif: 'ioc' }, {}, { tif: 'ioc' }, { tif: 'gtc' }]);
  draft.filled(draft.place(side, qty, pick(draw.variant, [price, price, null]), tif), qty);
}

/** More orders at once, or close together, than any budget allows. */
function burst(draft: Draft, draw: Draw): void {
  const side = draft.sideOf(draw);
  const every = pick(draw.variant, [0, 0, draft.untilAnsweredNs]);
  const times = every === 0 ? draft.burstSize : Math.min(draft.burstSize, 30);
  const order = draft.newOrder(side, 3, pick(draw.subVariant, [{}, { tif: 'ioc' }]));
  draft.add({ times, ...(every === 0 ? {} : { every }), new: order });
  draft.wait(every * times);
  // Some are left to crowd the rest of the run.
  if (draw.subVariant % 6 === 0) {
    draft.recover();
    if (draft.add({ cancelAll: { side } })) for (const each of draft.openOn(side)) draft.closed(each);
  }
}

/** A burst of immediate-or-cancel orders, all at once. It uses up the budget and leaves nothing working. */
export function spendBudget(draft: Draft, draw: Draw): void {
  burst(draft, { ...draw, variant: 0, subVariant: 1 });
}

/** A change to an order is asked for just when the budget is spent, and then nothing happens for a while. */
function onEmptyBudget(draft: Draft, draw: Draw): void {
  const order = draft.working(draw);
  spendBudget(draft, draw);
  const change = pick(draw.detail, [cancel, replace, replace, cancelAll]);
  change(draft, draw, order);
  // A gateway that replaces by a cancel and a new order is then between the two, waiting for a token.
  const afterNs = draft.tokenNs * (1 + (draw.variant % 3)) + draft.untilAnsweredNs;
  if (change === replace && draw.subVariant % 2 === 0)
    draft.add(pick(draw.move, [{ cancelAll: true }, { cancel: order.id }]), afterNs);
  draft.recover();
  draft.wait(draft.gapNs({ ...draw, gap: 'quiet' }));
}

/** The strategy asks again, or asks about an order that has closed. */
function askTwice(draft: Draft, draw: Draw): void {
  const order = draft.working(draw);
  pick(draw.variant, [cancel, cancel, fill])(draft, { ...draw, size: 'all' }, order);
  draft.wait(draw.within * 2 * draft.roundTripNs);
  pick(draw.detail, [cancel, replace])(draft, draw, order);
}

/** What a faulty strategy might ask: an order with a used id, or with an impossible quantity. */
function askInvalid(draft: Draft, draw: Draw): void {
  const { id, side, qty } = place(draft, draw);
  const price = draft.price(side, 1);
  // A file cannot hold a fraction of the last decimal.
  const fraction = draft.terms.of(draft.symbol).instrument.qtyDecimals === 0 ? 1.5 : -1;
  if (draw.variant % 3 === 0) draft.add({ new: { id, side, qty: 1, price, ...draft.inSymbol } });
  else askWithTerms(draft, draw, side, { qty: pick(draw.subVariant, [-qty, 0, fraction]), price });
}

/**
 * An order or a replace that misses its instrument's lot or tick by the least that the scale can hold. A gateway may
 * refuse it, or leave the venue to reject it, but may not round it.
 */
export function askOffLotOrTick(draft: Draft, draw: Draw): void {
  const { lot, tick } = draft.terms.of(draft.symbol).instrument;
  const price = draft.price(draw.side, 1);
  const miss = pick(draw.detail, [1, -1]);
  const misfits = [
    ...(lot > 1 ? [{ qty: lot + miss, price }] : []),
    ...(tick > 1 ? [{ qty: lot, price: price + miss }] : []),
  ];
  if (misfits.length > 0) askWithTerms(draft, draw, draw.side, pick(draw.subVariant, misfits), 'any');
}

/** Asks for a new order or a replace. The quantity is in the symbol's scale, and not in lots. */
function askWithTerms(
  draft: Draft,
  draw: Draw,
  side: Side,
  terms: { qty: number; price: number },
  result: Step['result'] = 'refused',
): void {
  if (draw.variant % 3 === 1) draft.add({ new: draft.newOrder(side, 1, terms), result });
  else draft.add({ replace: { id: draft.working(draw).id, ...terms }, result });
}

export function cancelAll(draft: Draft, draw: Draw): void {
  const order = pick(draw.subVariant, [place, replace, draft.working.bind(draft, draw)])(draft, draw);
  const { side, symbol } = order;
  const filter = pick(draw.variant, [true, { side }, { symbol }, { side, symbol }]);
  if (!draft.add({ cancelAll: filter })) return;
  fill(draft, draw, order, Math.max(0, draft.crossingNs(draw)));
  if (filter === true) draft.closed();
  else for (const each of draft.openOn('side' in filter ? side : undefined)) draft.closed(each);
}

/** The moves that follow trade another symbol, and leave this one's orders working. */
export function otherSymbol(draft: Draft, draw: Draw): void {
  draft.working(draw);
  const { symbols } = draft.terms;
  draft.symbol = pick(symbols.indexOf(draft.symbol) + 1, symbols);
  draft.working(draw);
}

/** Each with how often it is drawn. */
export const TRADING_MOVES = byWeight<Move>([
  [12, place],
  [4, cancel],
  [5, replace],
  [7, fill],
  [1, sweep],
  [4, race(cancel)],
  [4, race(replace)],
  [2, overlap(place, cancel)],
  [2, overlap(replace, cancel)],
  [1, overlap(replace, replace)],
  [1, requote],
  [2, take],
  [1, burst],
  [1, onEmptyBudget],
  [1, askTwice],
  [1, askInvalid],
  [2, cancelAll],
  [2, otherSymbol],
]);
