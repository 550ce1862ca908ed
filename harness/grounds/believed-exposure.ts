import { Queue } from '../../src/collections/queue.js';
import type { Side } from '../../src/protocol/basics.js';
import type { Inbound } from '../../src/protocol/port.js';
import type { Clock } from '../kernel/scheduler.js';
import type { Observer } from '../record/observer.js';
import type { Account, AccountSide, Placement } from '../record/placement.js';
import { FIRST_GRACE_NS, type GracePeriod } from './grace-period.js';

/**
 * The most exposure that a careful gateway can believe itself to have, from what it has been told. It counts every
 * order in full until a report closes it, and gives itself no credit for a position on the other side.
 */
export class BelievedExposure {
  /** The orders that the gateway can believe to be open. */
  private openCount = 0;
  private readonly openQty = new Map<AccountSide, number>();
  /**
   * Closed orders that it may go on counting for a while: those that only a query or an older report has shown to be
   * gone, and those that it has cancelled in order to replace them.
   */
  private readonly lingering = new Queue<{ readonly order: Placement; readonly untilNs: number }>();
  private lastMessage: Inbound | null = null;

  constructor(
    private readonly clock: Clock,
    private readonly afterFault: GracePeriod,
  ) {}

  orderCount(): number {
    this.dropLingering();
    return this.openCount;
  }

  worstQty(account: Account, side: Side): number {
    this.dropLingering();
    const [own, other] = side === 'buy' ? [account.buy, account.sell] : [account.sell, account.buy];
    const heldQty = Math.max(own.filledQty, own.heardQty) - Math.min(other.filledQty, other.heardQty);
    return Math.max(0, heldQty) + own.untoldQty + other.untoldQty + (this.openQty.get(own) ?? 0);
  }

  observer(): Observer {
    return {
      decided: (intent, result, order) => {
        if (result !== 'sent' || order === undefined || (intent.kind !== 'new' && intent.kind !== 'replace')) return;
        this.count(order, order.countableQty + intent.qty);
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
        if (isFinal && !order.asks?.length) this.count(order, 0);
        else {
          this.dropLingering();
          this.lingering.push({ order, untilNs: this.clock.nowNs + FIRST_GRACE_NS });
        }
      },
    };
  }

  private dropLingering(): void {
    const { nowNs } = this.clock;
    if (this.afterFault.includes(nowNs)) return;
    for (let first = this.lingering.at(0); first !== undefined && first.untilNs < nowNs; first = this.lingering.at(0)) {
      if (first.order.activeIndex < 0) this.count(first.order, 0);
      this.lingering.shift();
    }
  }

  private count(order: Placement, qty: number): void {
    const side = order.account.of(order.side);
    this.openQty.set(side, (this.openQty.get(side) ?? 0) + qty - order.countableQty);
    this.openCount += Math.sign(qty) - Math.sign(order.countableQty);
    order.countableQty = qty;
  }
}

function isLatestView(message: Inbound | null, { venueOrder }: Placement): boolean {
  return message !== null && 'revision' in message && message.revision === venueOrder?.revision;
}
