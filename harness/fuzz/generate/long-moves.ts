import { MILLISECOND_NS } from '../../../src/protocol/basics.js';
import type { Draft } from './draft.js';
import { type Draw, pick } from './draw.js';
import { cancel, type Move } from './trading-moves.js';

/** Just past the sizes that people give to tables, rings and counters. The larger cost more, and are rarer. */
const COUNTS = [70, 130, 130, 300, 300, 300, 1100];

/** Orders come and go until ids wrap and tables turn over, while one from before stays working. */
function churn(draft: Draft, draw: Draw): void {
  const order = draft.working(draw);
  const side = draft.sideOf(draw);
  const terms = { id: draft.nextId(), side, qty: 1, price: draft.price(side, 3), ...draft.inSymbol };
  draft.repeat({ new: { ...terms, tif: 'ioc' } }, pick(draw.subVariant, COUNTS), draft.paceNs);
  draft.add({ fill: { id: order.id, qty: 1 } });
  cancel(draft, draw, order);
}

/** More orders are open than one page or one batch holds, and then all must go. */
function crowd(draft: Draft, draw: Draw): void {
  const side = draft.roomierSide;
  const times = Math.max(1, Math.min(draft.room(side), pick(draw.subVariant, [30, 70, 130])));
  const terms = { id: draft.nextId(), side, qty: 1, price: draft.price(side, 3), ...draft.inSymbol };
  draft.repeat({ new: terms }, times, draft.paceNs);
  if (draft.add(pick(draw.subVariant, [{ cancelAll: true }, { kill: true }]))) draft.closed();
  // A later cancel or outage would sweep up what this one missed.
  draft.isOver = true;
}

/** An order fills one lot at a time, and its first fill comes again after the last. */
function trickle(draft: Draft, draw: Draw): void {
  const side = draft.roomierSide;
  const times = Math.max(1, Math.min(draft.room(side), pick(draw.subVariant, COUNTS)));
  const order = draft.place(side, times, draft.price(side, 1));
  draft.wait(draft.untilAnsweredNs);
  draft.add({ duplicate: { report: 'fill', after: draft.roundTripNs + MILLISECOND_NS } });
  draft.add({ times, fill: { id: order.id, qty: 1 } });
  draft.filled(order, times);
  draft.troubled(2 * draft.roundTripNs + MILLISECOND_NS);
}

/** The link drops, or the gateway crashes, more often than any count of retries allows for. */
function flap(draft: Draft, draw: Draw): void {
  const outage = { for: MILLISECOND_NS };
  const times = pick(draw.subVariant, [12, 12, 22]);
  const everyNs = draft.recoveryNs(outage.for);
  draft.working(draw);
  if (draw.subVariant % 2 === 0 || !draft.repeat({ crash: outage }, times, everyNs))
    draft.repeat({ disconnect: outage }, times, everyNs);
  if (draft.profile.cancelOnDisconnect !== false) draft.closed();
}

/** One step many times over, for the faults that only wear brings out. Each shrinks to a step or two. */
export const LONG_MOVES: readonly Move[] = [churn, churn, crowd, crowd, trickle, trickle, trickle, trickle, flap, flap];
