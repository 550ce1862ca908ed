import { MILLISECOND_NS } from '../../../src/protocol/basics.js';
import type { Draft } from './draft.js';
import { byWeight, type Draw, pick } from './draw.js';
import { cancel, fill, type Move } from './trading-moves.js';

/** Orders come and go until ids wrap and tables turn over, while one from before stays working. */
export function churn(draft: Draft, draw: Draw, count: number): void {
  const order = draft.working(draw);
  const terms = draft.newOrder(draft.sideOf(draw), 3);
  draft.repeat({ new: { ...terms, tif: 'ioc' } }, count, draft.paceNs);
  draft.add({ fill: { id: order.id, qty: 1 } });
  cancel(draft, draw, order);
}

/** Orders are asked for at twice the rate that the limits allow, and in half the cases the gateway crashes meanwhile. */
export function saturate(draft: Draft, draw: Draw, count: number): void {
  const terms = draft.newOrder(draft.roomierSide, 3);
  const everyNs = Math.ceil(draft.tokenNs / 2);
  const crashes = pick(draw.variant, [0, 7]);
  const crashEveryNs = Math.ceil((count * everyNs) / (crashes + 1));
  if (crashes > 0) draft.add({ times: crashes, every: crashEveryNs, crash: { for: MILLISECOND_NS } }, crashEveryNs);
  draft.repeat({ new: { ...terms, tif: 'ioc' } }, count, everyNs);
  draft.expectRefusals(draft.recoveryNs(MILLISECOND_NS));
}

/** More orders are open than one page or one batch holds, and then all must go. */
export function manyOpenOrders(draft: Draft, draw: Draw, count: number): void {
  const side = draft.roomierSide;
  const times = Math.max(1, Math.min(draft.room(side), count));
  const terms = draft.newOrder(side, 3);
  draft.repeat({ new: { ...terms, ...pick(draw.variant, [{}, { tif: 'gtc' }]) } }, times, draft.paceNs);
  const outage = { for: MILLISECOND_NS };
  if (draw.variant % 3 === 0 && draft.add(pick(draw.detail, [{ disconnect: outage }, { crash: outage }])))
    draft.wait(draft.recoveryNs(outage.for));
  if (draft.add(pick(draw.subVariant, [{ cancelAll: true }, { kill: true }]))) draft.closed();
  // A later cancel or outage would sweep up what this one missed.
  draft.isOver = true;
}

/** An order fills one lot at a time, and its first fill comes again after the last. */
export function manyFills(draft: Draft, draw: Draw, count: number): void {
  const side = draft.roomierSide;
  const times = Math.max(1, Math.min(draft.room(side), count));
  const order = draft.place(side, times, draft.price(side, 1));
  draft.wait(draft.untilAnsweredNs);
  draft.add({ duplicate: { report: 'fill', after: draft.roundTripNs + MILLISECOND_NS } });
  draft.add({ times, fill: { id: order.id, qty: 1 } });
  draft.filled(order, times);
  draft.expectRefusals(2 * draft.roundTripNs + MILLISECOND_NS);
  if (draw.variant % 2 === 0) draft.add({ bust: { id: order.id, fill: 1 } }, 2 * draft.roundTripNs + MILLISECOND_NS);
}

/** The link drops, or the gateway crashes, more often than any count of retries allows for. */
export function flap(draft: Draft, draw: Draw, count: number): void {
  const outage = { for: MILLISECOND_NS };
  const everyNs = draft.recoveryNs(outage.for);
  draft.working(draw);
  if (draw.subVariant % 2 === 0 || !draft.repeat({ crash: outage }, count, everyNs))
    draft.repeat({ disconnect: outage }, count, everyNs);
  if (draft.profile.cancelOnDisconnect !== false) draft.closed();
}

/** One order moves between two prices until its chain of ids is long, and its first fill is then busted. */
export function replaceOften(draft: Draft, draw: Draw, count: number): void {
  const { id, side } = draft.place(draft.roomierSide, 2, draft.price(draft.roomierSide, 1));
  const [times, everyNs] = [Math.ceil(count / 2), 2 * draft.paceNs];
  draft.wait(draft.paceNs);
  draft.add({ fill: { id, qty: 1 } });
  draft.wait(draft.paceNs);
  draft.add({ times, every: everyNs, replace: { id, qty: 1, price: draft.price(side, 2) } }, draft.paceNs);
  draft.repeat({ replace: { id, qty: 1, price: draft.price(side, 1) } }, times, everyNs);
  draft.add({ bust: { id } });
  draft.wait(draft.paceNs);
  draft.add(pick(draw.variant, [{ cancel: id }, { fill: { id, qty: 1 } }]));
}

/** Many symbols trade once each, and then the first trades again. */
export function manySymbols(draft: Draft, draw: Draw, count: number): void {
  const first = draft.symbol;
  const order = draft.working(draw);
  fill(draft, { ...draw, size: 'one' }, order);
  for (const symbol of draft.terms.otherSymbols(first, count)) {
    draft.symbol = symbol;
    const { id } = draft.place(draw.side, 1, draft.price(draw.side, 1));
    draft.wait(draft.paceNs);
    draft.add({ fill: { id, qty: 1 } });
  }
  draft.symbol = first;
  fill(draft, draw, order);
}

/** Just past the sizes that people give to tables, rings and counters. The larger cost more, and are rarer. */
const COUNTS = [70, 130, 130, 300, 300, 300, 1100];

function withCount(move: typeof churn, counts: readonly number[]): Move {
  return (draft, draw) => move(draft, draw, pick(draw.subVariant, counts));
}

/** One step many times over, for the bugs that show only after many repeats, each with how often it is drawn. */
export const LONG_MOVES = byWeight([
  [2, withCount(churn, COUNTS)],
  [2, withCount(saturate, [130, 300, 700])],
  [2, withCount(manyOpenOrders, [30, 70, 130])],
  [4, withCount(manyFills, COUNTS)],
  [2, withCount(flap, [12, 12, 22])],
  [1, withCount(replaceOften, [12, 40, 130])],
  [1, withCount(manySymbols, [5, 10, 20])],
]);
