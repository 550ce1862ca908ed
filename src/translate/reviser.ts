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
import { isStandInId } from '../wire/fix/read-fields.js';
import type { WireFields } from '../wire/messages.js';

type Execution = ExecutionReport & WireFields;

/** The busts and corrections heard, oldest first: each one's name, and the fill that it changed. */
export type Amendments = [name: string, execId: WireId][];

/** What a list of trades says of one order. */
interface Story {
  readonly lastWords: Map<WireId, ExecutionReport>;
  newAmendmentCount: number;
  /** By how much corrections that are news raised fills. */
  raisedQty: number;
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

  revise(message: VenueMessage & WireFields): VenueMessage {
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
        const order = this.orderOf(message);
        if (order === undefined) return message;
        return isExecution(message)
          ? this.executed(order, { ...message, execId: this.bookedIdOf(order, message) })
          : placed(order, message, this.isNews(order, message));
      }
    }
  }

  /** The drop copy is compared with the gateway's record, so its revisions only order each execution's own changes. */
  reviseCopy(report: Copy['report'] & WireFields): Copy {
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

  /** The id of the booked fill that this ExecID stands for: its own, or that of the fill which it corrected. */
  knownExecId(order: Order, execId: WireId): WireId | undefined {
    return order.booked(execId)?.execId ?? this.aliasOf(nameOf('report', order, execId));
  }

  /** Whether any of the order's fills has been busted or corrected. */
  isAmended(order: Order): boolean {
    return this.amendments.some(([, execId]) => order.booked(execId) !== undefined);
  }

  /**
   * The order that a report is about. A report with another symbol has its numbers in another scale, and one with
   * another side is another order's. Both are passed on unchanged, for the gateway to refuse.
   */
  private orderOf({ id, symbol, side }: OrderView): Order | undefined {
    const order = this.findOrder(id);
    return order?.exposure.symbol === symbol && order.side === side ? order : undefined;
  }

  /** A report may name by its ExecID a fill that is booked under a stand-in id. The quantities show which one. */
  private bookedIdOf(order: Order, report: Execution): WireId {
    const { kind, execId, execQty, cumQty } = report;
    const knownId = this.knownExecId(order, execId);
    if (knownId !== undefined || (kind === 'fill' && cumQty > order.filledQty)) return knownId ?? execId;
    const standIns = [...(order.executions?.values() ?? [])].filter((one) => isStandInId(one.execId) && one.qty > 0);
    const bookedQty = kind === 'fill' ? execQty : order.filledQty - cumQty + execQty;
    const matches = standIns.filter(({ qty }) => qty === bookedQty);
    const match = matches.find((one) => this.amendments.every(([, id]) => id !== one.execId)) ?? matches[0];
    if (match !== undefined) this.remember(nameOf('report', order, execId), match.execId);
    // One trade report may sum up several fills.
    return (match ?? (kind === 'fill' ? standIns[0] : undefined))?.execId ?? execId;
  }

  private isNews(order: Order, report: Exclude<OrderReport, ExecutionReport>): boolean {
    if (order.revision === 0 || report.id === order.replace?.newId) return true;
    if (report.kind !== 'cancelled' || report.id !== order.id || order.status !== 'open') return false;
    if (this.isTwoLeg && report.venueId !== order.venueId) return false;
    return report.status !== 'open' || report.cumQty + report.openQty < order.cumQty + order.openQty;
  }

  private executed(order: Order, report: Execution): ExecutionReport {
    const { execId, isRepeat } = this.trace('report', report);
    const known = order.booked(execId);
    // A trade capture report books a fill, and leaves the order's own quantities for this report to bring.
    const bringsView = report.kind === 'fill' && order.cumQty < report.cumQty && report.cumQty <= order.filledQty;
    // A bust is final.
    if (known !== undefined && !bringsView && (report.kind === 'fill' || isRepeat || known.qty === 0))
      return { ...report, execId, revision: known.revision };
    if (report.kind !== 'fill') {
      const isBehind = !isCurrent(order, report) || (order.status === 'cancelled' && report.status === 'open');
      // If the fill itself was lost, that was a change too. The drop copy counts both.
      const revision = order.revision + (known === undefined ? 2 : 1);
      return { ...report, ...(isBehind ? heldView(order, report.venueId) : {}), execId, revision };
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
      const order = this.orderOf(report);
      if (order === undefined) {
        strays.push(report);
        continue;
      }
      const story = stories.get(order) ?? { lastWords: new Map(), newAmendmentCount: 0, raisedQty: 0 };
      const { execId, isRepeat } = this.trace('report', report);
      stories.set(order, story);
      if (report.kind !== 'fill' && !isRepeat) {
        const before = story.lastWords.get(execId)?.execQty ?? order.booked(execId)?.qty ?? report.execQty;
        story.newAmendmentCount++;
        story.raisedQty += Math.max(0, report.execQty - before);
      }
      story.lastWords.set(execId, { ...report, execId });
    }
    return [...strays, ...[...stories].flatMap(([order, story]) => retold(order, story))];
  }

  /** Follows a chain of corrections back to the fill. */
  private trace(channel: 'report' | 'copy', report: Execution): { execId: WireId; isRepeat: boolean } {
    if (report.amendmentId === undefined) return { execId: report.execId, isRepeat: false };
    const order = this.findOrder(report.id);
    const own = nameOf(channel, order, report.amendmentId);
    const execId = this.aliasOf(nameOf(channel, order, report.execId)) ?? report.execId;
    const isRepeat = this.aliasOf(own) !== undefined;
    if (!isRepeat) this.remember(own, execId);
    return { execId, isRepeat };
  }

  private aliasOf(wanted: string): WireId | undefined {
    return this.amendments.find(([name]) => name === wanted)?.[1];
  }

  private remember(name: string, execId: WireId): void {
    if (this.amendments.push([name, execId]) > AMENDMENTS_KEPT) this.amendments.shift();
  }
}

function nameOf(channel: 'report' | 'copy', order: Order | undefined, execId: WireId): string {
  return JSON.stringify([channel, order?.key, execId]);
}

function isCurrent(order: Order, view: OrderView): boolean {
  return view.id === order.id || view.id === order.replace?.newId;
}

function placed<View extends OrderView>(order: Order, view: View, isNews: boolean): View {
  return { ...view, revision: order.revision + (isNews ? 1 : 0) };
}

/** The executions that are to be booked, under the safest view of the order that they allow. */
function retold(order: Order, { lastWords, newAmendmentCount, raisedQty }: Story): ExecutionReport[] {
  const bookedQty = ({ execId }: ExecutionReport): number | undefined => order.booked(execId)?.qty;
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
  // A fill that was raised and then taken back may work again in full. That counts as unbooked, so the gateway asks.
  if (newAmendmentCount > 1 && view.status === 'open') view.cumQty += raisedQty;
  // Each amendment was a change of its own, and so was its fill. The drop copy counts them too.
  const changeCount = Math.max(2 * newAmendmentCount, amended.length, order.revision === 0 ? 1 : 0);
  return words.map((word) => ({ ...word, ...view, revision: order.revision + changeCount }));
}
