import type { GatewayState } from '../gateway/state.js';
import type { Order } from '../orders/order.js';
import type { WireId } from '../protocol/basics.js';
import type { Alert, Inbound } from '../protocol/port.js';
import { isOverRate, type RejectReport } from '../protocol/reports.js';
import type { RequestKind } from '../protocol/requests.js';
import type { FixFacts, MessageReject, WireFields } from '../wire/messages.js';
import { unaskedStatus } from './restatements.js';
import { heldView } from './reviser.js';
import { type RequestName, SentRequests } from './sent-requests.js';

const ORDER_REQUESTS: readonly RequestKind[] = ['new', 'cancel', 'replace'];
const REJECTED = '8';
const PENDING_REPLACE = 'E';

/**
 * Works out which request a FIX reject refuses, and whether it ends the order. A reject of a second copy says nothing
 * of the first, and its code and text do not show reliably which copy it answers. What was sent shows that.
 */
export class RejectResolver {
  readonly sent = new SentRequests();
  /** Orders that a reject may have ended. Each still counts, until the venue also refuses its cancel as unknown. */
  private readonly doubted = new WeakSet<Order>();

  constructor(
    private readonly state: GatewayState,
    private readonly alert: (alert: Alert) => void,
  ) {}

  messageRejected(message: MessageReject): Inbound[] {
    const { refSeq, refType, request, reason, retryAfterNs, text } = message;
    const name = this.refusedBy(message);
    const about = `message ${refSeq ?? message.refId ?? '?'}${refType === undefined ? '' : ` (35=${refType})`}`;
    const said = `the venue refused ${about}: ${text || 'no reason given'}`;
    if (name === undefined) {
      this.alert({ cause: 'break', message: `${said}; it matches no request, so every order still counts` });
      if (request !== 'new') return [];
      for (const order of this.state.store.open) if (order.revision === 0) this.doubted.add(order);
      return [];
    }
    const reject: RejectReport = { kind: 'reject', request: name.request, id: name.id, reason, retryAfterNs };
    // The gateway raises its own alert for a throttle.
    if (!isOverRate(reject)) this.alert({ cause: 'link', message: said });
    return this.rejected(reject);
  }

  rejected({ fix = {}, requestId, ...given }: RejectReport & WireFields): Inbound[] {
    const { byId } = this.state.store;
    // OrigClOrdID may be NONE when the venue does not know the order.
    const isUnnamed = given.request === 'cancel' && byId.get(given.id) === undefined;
    const reject = { ...given, id: (isUnnamed ? this.sent.cancelByClOrdId(requestId)?.id : undefined) ?? given.id };
    const order = byId.get(reject.id);
    if (order === undefined || !ORDER_REQUESTS.includes(reject.request)) return [reject];
    if (reject.request === 'cancel') return this.cancelRejected(order, reject, fix);
    if (reject.id === order.replace?.newId)
      return [this.replaceRejected(order, { ...reject, request: 'replace' }, fix)];
    if (reject.request === 'new') return [this.newRejected(order, reject, fix)];
    // It answers an earlier replace, and must not end the one that is pending now.
    return [order.replace === null ? reject : this.ofCopy(reject)];
  }

  /** A venue may answer a copy of an order that it has rejected with a status that says "unknown order". */
  saidUnknown(id: WireId): void {
    const order = this.state.store.byId.get(id);
    if (order?.resentId === id && order.revision === 0) this.doubted.add(order);
  }

  private refusedBy({ refSeq, refType, request, refId }: MessageReject): RequestName | undefined {
    const numbered = this.sent.bySeq(refSeq);
    if (numbered !== undefined && (refType === undefined || numbered.request === request)) return numbered;
    if (request === 'cancel') return this.sent.cancelByClOrdId(refId);
    // The gateway needs no id to act on a refused mass cancel or query.
    const id = refId ?? (request === 'new' || request === 'replace' ? undefined : 0);
    return request === undefined || id === undefined ? undefined : { request, id };
  }

  private newRejected(order: Order, reject: RejectReport, { ordStatus, orderId }: FixFacts): Inbound {
    if (order.status !== 'open') return order.status === 'rejected' ? reject : this.ofCopy(reject);
    const looksDuplicate = reject.reason === 'duplicateId';
    const leavesOrderWorking = ordStatus !== undefined && ordStatus !== REJECTED;
    if (order.resentId !== reject.id && !leavesOrderWorking) {
      if (order.revision === 0 && !(looksDuplicate && this.mayHaveMissedAnswer)) return ofOnlyCopy(reject);
      const isOfOrder =
        ordStatus === REJECTED && reject.id === order.id && (!looksDuplicate || orderId === order.venueId);
      if (order.revision > 0 && isOfOrder) return endOf(order);
    }
    if (!looksDuplicate && !leavesOrderWorking) this.doubted.add(order);
    if (order.resentId !== reject.id) {
      const message = `the venue refused order ${order.key} (${reject.reason}), which may be working; it still counts`;
      this.alert({ cause: 'break', message });
    }
    return this.ofCopy(reject);
  }

  private replaceRejected(order: Order, reject: RejectReport, { ordStatus }: FixFacts): RejectReport {
    const looksDuplicate = reject.reason === 'duplicateId';
    if (order.resentId !== reject.id) return looksDuplicate && this.mayHaveMissedAnswer ? reject : ofOnlyCopy(reject);
    // Only an OrdStatus other than pending replace shows that no earlier copy is still being worked on.
    return ordStatus === undefined || ordStatus === PENDING_REPLACE ? this.ofCopy(reject) : reject;
  }

  private cancelRejected(order: Order, reject: RejectReport, { ordStatus }: FixFacts): Inbound[] {
    const isUnknown = ordStatus === REJECTED && (reject.reason === 'unknownOrder' || reject.reason === 'tooLate');
    const isAimedRight = order.status === 'open' && reject.id === order.id && order.replace === null;
    const endsOrder = isUnknown && isAimedRight && this.doubted.has(order) && !this.state.blind;
    return endsOrder ? [reject, endOf(order)] : [ofOnlyCopy(reject)];
  }

  /** Reports may be lost, and a query is about to say what became of the request. */
  private get mayHaveMissedAnswer(): boolean {
    return this.state.blind && this.state.rules.queries !== null;
  }

  /** The reject as one that changes no order. */
  private ofCopy(reject: RejectReport): RejectReport {
    if (isOverRate(reject)) {
      this.alert({ cause: 'throttle', message: `the venue refused a repeated ${reject.request} (${reject.reason})` });
    }
    return { ...reject, reason: 'duplicateId' };
  }
}

/** The reject as final, whatever it says about duplicates. */
function ofOnlyCopy(reject: RejectReport): RejectReport {
  return reject.reason === 'duplicateId' ? { ...reject, reason: 'other' } : reject;
}

/** At the port a rejected order never traded, so one that has is cancelled. */
function endOf(order: Order): Inbound {
  return unaskedStatus(order, {
    ...heldView(order, 0),
    status: order.cumQty > 0 ? 'cancelled' : 'rejected',
    openQty: 0,
  });
}
