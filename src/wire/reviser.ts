import type { Order } from '../orders/order.js';
import type { WireId } from '../protocol/basics.js';
import {
  type Copy,
  type ExecutionReport,
  isExecution,
  type OrderReport,
  type OrderView,
  type VenueMessage,
} from '../protocol/reports.js';
import type { Particulars } from './messages.js';

type Execution = ExecutionReport & Particulars;

/** The busts and corrections heard, oldest first: each one's name, and the fill that it changed. */
export type Amendments = [name: string, execId: WireId][];

/** What a list of trades says of one order. */
interface Story {
  readonly lastWords: Map<WireId, ExecutionReport>;
  newAmendmentCount: number;
}

const AMENDMENTS_KEPT = 2000;

/** The order as the gateway has it, for a report whose own view is missing or out of date. */
export function heldView(order: Order, venueId: WireId): OrderView {
  const { id, revision, side, price, status, cumQty, openQty } = order;
  return {
    id,
    venueId: order.venueId ?? venueId,
    revision,
    symbol: order.exposure.symbol,
    side,
    price,
    status,
    cumQty,
    openQty,
  };
}

/**
 * No real venue numbers an order's changes, so this does, from what a report says and what the gateway knows: news
 * gets a revision above the order's, and a repeat or a straggler gets the order's own. Call it just before the gateway
 * receives the message.
 */
export class Reviser {
  /** `amendments` is updated in place, and must survive a crash. */
  constructor(
    private readonly findOrder: (id: WireId) => Order | undefined,
    private readonly amendments: Amendments,
    private readonly isTwoLeg: boolean,
  ) {}

  revise(message: VenueMessage & Particulars): VenueMessage {
    switch (message.kind) {
      case 'reject':
        return message;
      case 'status':
        return { ...message, order: message.order && this.answered(message.order) };
      case 'openOrders':
        return { ...message, orders: message.orders.map((view) => this.answered(view)) };
      case 'fills':
        return { ...message, executions: this.history(message.executions) };
      default: {
        const order = this.findOrder(message.id);
        if (order === undefined) return message;
        return isExecution(message)
          ? this.executed(order, message)
          : placed(order, message, this.isNews(order, message));
      }
    }
  }

  /** The drop copy is compared with the gateway's record, so its revisions only order each execution's own changes. */
  reviseCopy(report: Copy['report'] & Particulars): Copy {
    const order = this.findOrder(report.id);
    if (order === undefined) return { kind: 'copy', report };
    if (report.kind === 'cancelled') {
      const isAhead = order.revision === 0 || report.id === order.replace?.newId || this.isNews(order, report);
      return { kind: 'copy', report: { ...report, revision: Math.max(1, order.revision + (isAhead ? 1 : 0)) } };
    }
    const { execId, isRepeat } = this.trace('copy', report);
    const { copyRevision = 0, copyQty } = order.executions?.get(execId) ?? {};
    const isStale = copyRevision > 0 && (report.kind === 'fill' || isRepeat || copyQty === 0);
    return { kind: 'copy', report: { ...report, execId, revision: copyRevision + (isStale ? 0 : 1) } };
  }

  private isNews(order: Order, report: Exclude<OrderReport, ExecutionReport>): boolean {
    if (order.revision === 0 || report.id === order.replace?.newId) return true;
    if (report.kind !== 'cancelled' || report.id !== order.id || order.status !== 'open') return false;
    if (this.isTwoLeg && report.venueId !== order.venueId) return false;
    return report.status !== 'open' || report.cumQty + report.openQty < order.cumQty + order.openQty;
  }

  private executed(order: Order, report: Execution): ExecutionReport {
    const { execId, isRepeat } = this.trace('report', report);
    const known = order.executions?.get(execId);
    const isBooked = known !== undefined && known.revision > 0;
    // A bust is final.
    if (isBooked && (report.kind === 'fill' || isRepeat || known.qty === 0))
      return { ...report, execId, revision: known.revision };
    if (report.kind !== 'fill') {
      const isBehind = !isCurrent(order, report) || (order.status === 'cancelled' && report.status === 'open');
      return placed(order, { ...report, ...(isBehind ? heldView(order, report.venueId) : {}), execId }, true);
    }
    const isNews = order.revision === 0 || (isCurrent(order, report) && report.cumQty > order.cumQty);
    const isNext = order.revision > 0 && report.id === order.id && report.cumQty - report.execQty === order.cumQty;
    return { ...report, revision: order.revision + (isNews ? (isNext ? 1 : 2) : 0) };
  }

  /**
   * An answer is believed even where it has less filled, since a bust may have been lost. If it was only old, the
   * fills no longer add up, and the gateway asks again.
   */
  private answered(view: OrderView): OrderView {
    const order = this.findOrder(view.id);
    if (order === undefined) return view;
    const differs = (['id', 'status', 'cumQty', 'openQty'] as const).some((field) => view[field] !== order[field]);
    const isPossible = isCurrent(order, view) && (order.status !== 'cancelled' || view.status === 'cancelled');
    return placed(order, view, order.revision === 0 || (differs && isPossible));
  }

  /** A list of trades says nothing of any order's state, and only its last word on each execution counts. */
  private history(executions: readonly Execution[]): ExecutionReport[] {
    const strays: ExecutionReport[] = [];
    const stories = new Map<Order, Story>();
    for (const report of executions) {
      const order = this.findOrder(report.id);
      if (order === undefined) {
        strays.push(report);
        continue;
      }
      const story = stories.get(order) ?? { lastWords: new Map(), newAmendmentCount: 0 };
      const { execId, isRepeat } = this.trace('report', report);
      stories.set(order, story);
      story.lastWords.set(execId, { ...report, execId });
      if (report.kind !== 'fill' && !isRepeat) story.newAmendmentCount++;
    }
    return [...strays, ...[...stories].flatMap(([order, story]) => retold(order, story))];
  }

  /** Follows a chain of corrections back to the fill. */
  private trace(channel: 'report' | 'copy', report: Execution): { execId: WireId; isRepeat: boolean } {
    if (report.amendmentId === undefined) return { execId: report.execId, isRepeat: false };
    const nameOf = (id: WireId): string => JSON.stringify([channel, this.findOrder(report.id)?.key, id]);
    const [own, referred] = [nameOf(report.amendmentId), nameOf(report.execId)];
    const execId = this.amendments.find(([name]) => name === referred)?.[1] ?? report.execId;
    const isRepeat = this.amendments.some(([name]) => name === own);
    if (!isRepeat && this.amendments.push([own, execId]) > AMENDMENTS_KEPT) this.amendments.shift();
    return { execId, isRepeat };
  }
}

function isCurrent(order: Order, view: OrderView): boolean {
  return view.id === order.id || view.id === order.replace?.newId;
}

function placed<View extends OrderView>(order: Order, view: View, isNews: boolean): View {
  return { ...view, revision: order.revision + (isNews ? 1 : 0) };
}

/** The executions that are to be booked, under the safest view of the order that they allow. */
function retold(order: Order, { lastWords, newAmendmentCount }: Story): ExecutionReport[] {
  const bookedQty = ({ execId }: ExecutionReport): number | undefined => {
    const known = order.executions?.get(execId);
    return known !== undefined && known.revision > 0 ? known.qty : undefined;
  };
  const words = [...lastWords.values()].filter((word) => {
    const qty = bookedQty(word);
    return qty === undefined || (word.kind !== 'fill' && qty > 0 && (qty !== word.execQty || newAmendmentCount > 0));
  });
  const amended = words.filter((word) => bookedQty(word) !== undefined);
  const takenQty = amended.reduce((sum, word) => sum + (bookedQty(word) ?? 0) - word.execQty, 0);
  const view = { ...heldView(order, words[0]?.venueId ?? 0) };
  // If the fills added up until now, the view is from before these amendments.
  if (takenQty !== 0 && order.cumQty === order.filledQty) {
    if (order.status === 'cancelled') view.cumQty -= takenQty;
    // Busted quantity may be working again. The fills will not add up, so the gateway asks.
    else Object.assign(view, { status: 'open', openQty: view.openQty + Math.max(0, takenQty) });
  }
  // Each amendment was a change of its own, and so was its fill. The drop copy counts them too.
  const changeCount = Math.max(2 * newAmendmentCount, amended.length, order.revision === 0 ? 1 : 0);
  return words.map((word) => ({ ...word, ...view, revision: order.revision + changeCount }));
}
