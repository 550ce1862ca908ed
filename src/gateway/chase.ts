import type { Order } from '../orders/order.js';
import type { WireId } from '../protocol/basics.js';

/** What an order can be owed: its unanswered request again, a cancel, or a status query. */
export type Debt = 'resend' | 'cancel' | 'status';

/** An order that awaits something from the venue. One that has ended is used again, so that a message allocates none. */
export class Chase {
  dueAtNs = 0;
  heapIndex = -1;
  timeouts = 0;
  refusals = 0;
  /** The id that the last cancel named, or `null` if one has yet to go or should go again when the order moves. */
  cancelledId: WireId | null = null;
  cancelCount = 0;
  /** The venue's list of open orders left it out. */
  isMissing = false;
  /** Only a query sent after that can say why. */
  missingAfterQueryId = 0;
  /** The next time that it is due is for a refused cancel, not for a time-out. */
  isRetrying = false;
  isThrottled = false;
  resend = false;
  cancel = false;
  status = false;

  constructor(public order: Order) {}

  /** Leaves it as it was made. */
  clear(): void {
    this.timeouts = 0;
    this.refusals = 0;
    this.cancelledId = null;
    this.cancelCount = 0;
    this.isMissing = false;
    this.missingAfterQueryId = 0;
    this.resend = false;
    this.cancel = false;
    this.status = false;
  }
}
