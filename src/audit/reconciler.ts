import { Queue } from '../collections/queue.js';
import type { Execution, Order } from '../orders/order.js';
import type { Copy } from '../protocol/reports.js';
import type { Break, Breaks } from './breaks.js';

/** One execution, or one order's cancellation, on which the two records differ. */
interface Difference {
  readonly order: Order;
  readonly execution: Execution | null;
  readonly sinceNs: number;
  isResolved: boolean;
  found: Break | null;
}

/** Compares the gateway's record with the drop copy, in both directions, as either changes. It changes neither. */
export class Reconciler {
  /** Differences that have become breaks, and are still open. */
  openCount = 0;
  duplicates = 0;
  /** Differences that are still within the lag, oldest first. */
  private readonly waiting = new Queue<Difference>();

  constructor(
    private readonly lagNs: number,
    private readonly breaks: Breaks,
  ) {}

  get nextDueNs(): number {
    const first = this.waiting.at(0);
    return first === undefined ? Number.POSITIVE_INFINITY : first.sinceNs + this.lagNs;
  }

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
    this.compareExecution(order, execution, nowNs);
    if (report.kind === 'fill' || execution.qty !== execution.copyQty) return;
    // A fill and its bust that were both lost leave the quantity right, and the order wrong.
    order.copyRevision = Math.max(order.copyRevision, report.revision);
    this.compareOrder(order, nowNs);
  }

  compareExecution(order: Order, execution: Execution, nowNs: number): void {
    this.note(order, execution, execution.qty !== execution.copyQty, nowNs);
  }

  compareOrder(order: Order, nowNs: number): void {
    const isBehind = order.status !== 'cancelled' && order.copyRevision > order.revision;
    this.note(order, null, isBehind || order.copyCancelled !== (order.status === 'cancelled'), nowNs);
  }

  /** Turns the differences that have outlasted the lag into breaks. */
  expire(nowNs: number): void {
    while (this.nextDueNs <= nowNs) {
      const difference = this.waiting.shift() as Difference;
      if (difference.isResolved) continue;
      this.openCount++;
      difference.found = this.breaks.open('difference', describe(difference), nowNs);
    }
  }

  private note(order: Order, execution: Execution | null, differs: boolean, nowNs: number): void {
    const subject = execution ?? order;
    const known = subject.difference as Difference | null;
    if (differs === (known !== null)) return;
    if (known === null) {
      const difference: Difference = { order, execution, sinceNs: nowNs, isResolved: false, found: null };
      subject.difference = difference;
      this.waiting.push(difference);
      return;
    }
    subject.difference = null;
    known.isResolved = true;
    while (this.waiting.at(0)?.isResolved) this.waiting.shift();
    if (known.found === null) return;
    this.openCount--;
    this.breaks.close(known.found, nowNs);
  }
}

function describe({ order, execution }: Difference): string {
  if (execution !== null) {
    return `order ${order.key}, execution ${execution.execId}: booked ${execution.qty}, drop copy ${execution.copyQty}`;
  }
  const copied = order.copyCancelled ? 'cancelled' : order.copyRevision > order.revision ? 'changed' : 'not cancelled';
  return `order ${order.key}: ${order.state} here, ${copied} on the drop copy`;
}
