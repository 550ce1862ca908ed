import type { Side } from '../../src/protocol/basics.js';
import type { Inbound } from '../../src/protocol/port.js';
import type { Clock } from '../kernel/scheduler.js';
import type { Observer } from './events.js';
import { FIRST_GRACE_NS, type GracePeriod } from './grace-period.js';
import type { OrderRecord, SymbolRecord } from './order-record.js';

/**
 * The most exposure that a careful gateway can believe itself to have, from what it has been told. It counts every
 * order in full until a report closes it, and gives itself no credit for a position on the other side.
 */
export class BelievedExposure {
  /** The orders that the gateway can believe to be open. */
  private openCount = 0;
  /**
   * Closed orders that it may go on counting until the time given, earliest first. Only a query or an older report has
   * shown them to be gone, or a replace of theirs is still unanswered or to be carried out.
   */
  private readonly lingering = new Map<OrderRecord, number>();
  private lastMessage: Inbound | null = null;

  constructor(
    private readonly clock: Clock,
    private readonly afterFault: GracePeriod,
  ) {}

  orderCount(): number {
    this.dropLingering();
    return this.openCount;
  }

  worstQty(account: SymbolRecord, side: Side): number {
    this.dropLingering();
    const [own, other] = side === 'buy' ? [account.buy, account.sell] : [account.sell, account.buy];
    const heldQty = Math.max(own.filledQty, own.heardQty) - Math.min(other.filledQty, other.heardQty);
    return Math.max(0, heldQty) + own.untoldQty + other.untoldQty + own.countableQty;
  }

  observer(): Observer {
    return {
      decided: (intent, result, order) => {
        if (result !== 'sent' || order === undefined || (intent.kind !== 'new' && intent.kind !== 'replace')) return;
        this.count(order, order.countableQty + intent.qty);
      },
      sent: (request, order) => {
        // The new order of a replace may have waited in a queue for longer than the old one lingered.
        if (request.kind === 'new' && order?.hasStandIn && order.countableQty < request.qty)
          this.count(order, request.qty);
      },
      changed: (order) => {
        // A bust can put quantity back to work.
        if (order.openQty > order.countableQty) this.count(order, order.openQty);
      },
      delivered: (message) => {
        this.lastMessage = message;
      },
      reacted: (order) => {
        const message = this.lastMessage;
        this.lastMessage = null;
        if (order?.isConfirmedOpen && isLatestView(message, order) && !order.asks?.length)
          this.count(order, order.openQty);
      },
      ended: (order) => {
        const message = this.lastMessage;
        const isFinal = message?.kind === 'reject' || isLatestView(message, order);
        if (isFinal && !order.asks?.length && order.replaceReportsDue.length === 0) this.count(order, 0);
        else {
          this.lingering.delete(order);
          this.dropLingering();
          this.lingering.set(order, this.clock.nowNs + FIRST_GRACE_NS);
        }
      },
    };
  }

  private dropLingering(): void {
    const { nowNs } = this.clock;
    if (this.afterFault.includes(nowNs)) return;
    for (const [order, untilNs] of this.lingering) {
      if (untilNs >= nowNs) return;
      if (order.activeIndex < 0) this.count(order, 0);
      this.lingering.delete(order);
    }
  }

  private count(order: OrderRecord, qty: number): void {
    order.account.of(order.side).countableQty += qty - order.countableQty;
    this.openCount += Math.sign(qty) - Math.sign(order.countableQty);
    order.countableQty = qty;
  }
}

function isLatestView(message: Inbound | null, { venueOrder }: OrderRecord): boolean {
  return message !== null && 'revision' in message && message.revision === venueOrder?.revision;
}
