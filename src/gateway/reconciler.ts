import { Queue } from '../collections/queue.js';
import type { Execution, Order } from '../orders/order.js';
import { formatQty } from '../protocol/instruments.js';
import type { Copy } from '../protocol/reports.js';
import type { Break, Breaks } from './breaks.js';

/** One execution, or one order's cancellation, on which the two records differ. */
interface Difference {
  order: Order;
  execution: Execution | null;
  dueAtNs: number;
  isResolved: boolean;
  found: Break | null;
}

/** Compares the gateway's record with the drop copy, in both directions, as either changes. It changes neither. */
export class Reconciler {
  /** Differences that have become breaks, and are still open. */
  openCount = 0;
  duplicates = 0;
  /** When the first waiting difference becomes a break. */
  nextDueNs = Number.POSITIVE_INFINITY;
  /** Differences that are still within the lag, oldest first. */
  private readonly waiting = new Queue<Difference>();
  /** Nearly every report differs from the copy for a moment, so those that are done with are used again. */
  private readonly spare: Difference[] = [];

  constructor(
    private readonly lagNs: number,
    private readonly breaks: Breaks,
  ) {}

  applyCopy(order: Order, report: Copy['report'], nowNs: number): void {
    if (report.kind === 'cancelled') {
      if (report.revision <= order.copyRevision) this.duplicates++;
      order.copyRevision = Math.max(order.copyRevision, report.revision);
      order.copyCancelled ||= report.status === 'cancelled';
      this.compareOrder(order, nowNs);
      return;
    }
    const execution = order.execution(report.execId);
    if (execution.copyRevision > 0 && (report.kind === 'fill' || report.revision <= execution.copyRevision)) {
      this.duplicates++;
      return;
    }
    execution.copyQty = report.execQty;
    execution.copyRevision = report.revision;
    execution.copyAmended = report.kind !== 'fill';
    this.compareExecution(order, execution, nowNs);
  }

  compareExecution(order: Order, execution: Execution, nowNs: number): void {
    const agrees = execution.qty === execution.copyQty;
    if (agrees !== (execution.difference === null)) this.toggle(order, execution, nowNs);
    if (!agrees || !execution.copyAmended) return;
    // Lost reports that undo each other, such as a fill and its bust, leave the quantity right and the order wrong.
    order.copyRevision = Math.max(order.copyRevision, execution.copyRevision);
    this.compareOrder(order, nowNs);
  }

  compareOrder(order: Order, nowNs: number): void {
    const agrees =
      order.status === 'cancelled' ? order.copyCancelled : !order.copyCancelled && order.copyRevision <= order.revision;
    if (agrees !== (order.difference === null)) this.toggle(order, null, nowNs);
  }

  /** Turns the differences that have outlasted the lag into breaks. */
  expire(nowNs: number): void {
    while (this.nextDueNs <= nowNs) {
      const difference = this.waiting.shift() as Difference;
      this.skipResolved();
      this.openCount++;
      difference.found = this.breaks.open('difference', describe(difference), nowNs);
    }
  }

  /** A difference has begun, or ended. */
  private toggle(order: Order, execution: Execution | null, nowNs: number): void {
    const subject = execution ?? order;
    const known = subject.difference as Difference | null;
    if (known === null) {
      const difference = this.spare.pop() ?? { order, execution, dueAtNs: 0, isResolved: false, found: null };
      difference.order = order;
      difference.execution = execution;
      difference.dueAtNs = nowNs + this.lagNs;
      difference.isResolved = false;
      subject.difference = difference;
      this.waiting.push(difference);
      if (this.waiting.length === 1) this.nextDueNs = difference.dueAtNs;
      return;
    }
    subject.difference = null;
    known.isResolved = true;
    this.skipResolved();
    if (known.found === null) return;
    this.openCount--;
    this.breaks.close(known.found, nowNs);
  }

  private skipResolved(): void {
    let first = this.waiting.at(0);
    for (; first?.isResolved; first = this.waiting.at(0)) this.spare.push(this.waiting.shift() as Difference);
    this.nextDueNs = first === undefined ? Number.POSITIVE_INFINITY : first.dueAtNs;
  }
}

function describe({ order, execution }: Difference): string {
  if (execution !== null) {
    const [booked, copied] = [execution.qty, execution.copyQty].map((qty) => formatQty(qty, order.exposure.instrument));
    return `order ${order.key}, execution ${execution.execId}: booked ${booked}, drop copy ${copied}`;
  }
  const copied = order.copyCancelled ? 'cancelled' : order.copyRevision > order.revision ? 'changed' : 'not cancelled';
  return `order ${order.key}: ${order.state} here, ${copied} on the drop copy`;
}
