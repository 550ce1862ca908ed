import type { Order } from '../orders/order.js';
import { SECOND_NS } from '../protocol/basics.js';
import type { OrderView } from '../protocol/reports.js';
import { heldView } from './reviser.js';

interface EarlierState {
  readonly name: string;
  readonly leftAtNs: number;
}

/** How long an answer may be on its way, and still be checked. */
const KEPT_NS = 60 * SECOND_NS;

const ANSWERED_KEPT = 10_000;

/** Keeps a query's answer that lags, or comes a second time, from undoing the reports that came since it was made. */
export class LaggingAnswers {
  private readonly earlierStates = new WeakMap<Order, EarlierState[]>();
  private readonly answeredIds = new Set<number>();
  private readonly askedAtNs = new Map<number, number>();

  /** An answer may describe the venue as it was `lagNs` before the query. */
  constructor(private readonly lagNs: number) {}

  asked(queryId: number, nowNs: number): void {
    if (this.lagNs === 0) return;
    for (const [oldId, atNs] of this.askedAtNs) {
      if (atNs >= nowNs - KEPT_NS) break;
      this.askedAtNs.delete(oldId);
    }
    this.askedAtNs.set(queryId, nowNs);
  }

  /** Notes a whole answer, and returns whether its query has had one before. */
  isRepeat(queryId: number): boolean {
    if (this.answeredIds.has(queryId)) return true;
    if (queryId !== 0) this.answeredIds.add(queryId);
    if (this.answeredIds.size > ANSWERED_KEPT)
      this.answeredIds.delete(this.answeredIds.values().next().value as number);
    return false;
  }

  /** Call it before a report changes the order. */
  reporting(order: Order, nowNs: number): void {
    if (this.lagNs === 0 || order.revision === 0) return;
    const states = this.earlierStates.get(order) ?? [];
    while ((states[0]?.leftAtNs ?? nowNs) < nowNs - this.lagNs - KEPT_NS) states.shift();
    states.push({ name: nameOf(order), leftAtNs: nowNs });
    this.earlierStates.set(order, states);
  }

  /** The answer's view, or the gateway's own if the answer gives a state that the order had left within the lag. */
  current(order: Order | undefined, view: OrderView, queryId: number): OrderView {
    const askedAtNs = this.askedAtNs.get(queryId);
    if (order === undefined || askedAtNs === undefined) return view;
    const name = nameOf(view);
    const isEarlier = (state: EarlierState): boolean => state.name === name && state.leftAtNs >= askedAtNs - this.lagNs;
    return this.earlierStates.get(order)?.some(isEarlier) ? heldView(order, view.venueId) : view;
  }
}

function nameOf({ id, status, cumQty, openQty }: Order | OrderView): string {
  return `${id} ${status} ${cumQty} ${openQty}`;
}
