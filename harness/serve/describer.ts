import { MILLISECOND_NS, type WireId } from '../../src/protocol/basics.js';
import {
  type ExecutionReport,
  isExecution,
  type OrderReport,
  type OrderView,
  type VenueMessage,
} from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
import type { Echo, OrderFacts, WireFields } from '../../src/wire/messages.js';
import type { Protocol } from '../../src/wire/protocols.js';
import type { VenueOrder } from '../venue/venue-order.js';
import type { RealTime } from './real-time.js';

interface Totals {
  orderQty: number;
  value: number;
  readonly echo: Echo | undefined;
}

/** Adds to the venue's messages what a wire wants, as it was when they were made. A resend then says the same. */
export class Describer {
  executionCount = 0;
  /** The request that the venue is dealing with, if any. */
  inHand: (Request & WireFields) | null = null;
  private readonly totals = new WeakMap<VenueOrder, Totals>();
  private readonly described = new WeakMap<OrderReport, OrderReport & WireFields>();

  constructor(
    private readonly protocol: Protocol,
    private readonly time: Pick<RealTime, 'clock' | 'originEpochMs'>,
    private readonly find: (id: WireId) => VenueOrder | undefined,
  ) {}

  /** Is told of each change before anything is said of it. */
  changed(order: VenueOrder, report: OrderReport): void {
    const totals = this.totals.get(order) ?? { orderQty: 0, value: 0, echo: this.inHand?.echo };
    this.totals.set(order, totals);
    if (report.status !== 'cancelled') totals.orderQty = report.cumQty + report.openQty;
    if (report.kind === 'fill') {
      this.executionCount++;
      totals.value += report.execQty * report.execPrice;
    } else if (isExecution(report)) {
      totals.value = (order.executions ?? []).reduce((sum, { qty, price }) => sum + qty * price, 0);
    }
    const epochMs = this.time.originEpochMs + Math.floor(this.time.clock.nowNs / MILLISECOND_NS);
    const ids = isExecution(report) ? { execId: this.execIdOf(report) } : {};
    this.described.set(report, { ...this.withTotals(report, order), ...ids, epochMs });
  }

  report<Kind extends OrderReport>(report: Kind): Kind & WireFields {
    return (this.described.get(report) as Kind | undefined) ?? this.withTotals(report);
  }

  describe(message: VenueMessage, request = this.inHand): VenueMessage & WireFields {
    const requestId = request?.requestId;
    switch (message.kind) {
      case 'reject':
        return { ...message, requestId, subject: this.subjectOf(request), unsupported: request?.unsupported };
      case 'status':
        return { ...message, requestId, order: message.order && this.withTotals(message.order) };
      case 'openOrders':
        return { ...message, requestId, orders: message.orders.map((view) => this.withTotals(view)) };
      case 'fills': {
        const all = message.executions.map((report) => this.report(report));
        return {
          ...message,
          requestId,
          executions: all.filter(({ epochMs = 0 }) => epochMs >= (request?.epochMs ?? 0)),
        };
      }
      default:
        return { ...this.report(message), requestId };
    }
  }

  readonly factsOf: (id: WireId) => (OrderFacts & WireFields) | undefined = (id) => {
    const order = this.find(id);
    return order && { ...this.withTotals(order.view(), order), tif: order.tif };
  };

  private subjectOf(request: Request | null): (OrderFacts & WireFields) | undefined {
    if (request?.kind !== 'new') return request !== null && 'id' in request ? this.factsOf(request.id) : undefined;
    return { ...request, venueId: null, status: 'rejected', cumQty: 0, openQty: 0, orderQty: request.qty };
  }

  private withTotals<View extends OrderView>(view: View, order = this.find(view.id)): View & WireFields {
    const totals = order && this.totals.get(order);
    if (order === undefined || totals === undefined) return view;
    const averagePrice = order.cumQty > 0 ? Math.round(totals.value / order.cumQty) : 0;
    return { ...view, tif: order.tif, orderQty: totals.orderQty, averagePrice, echo: totals.echo };
  }

  /** The two sides of a trade share OUCH's match number, and may not share an ExecID. */
  private execIdOf({ execId, side }: ExecutionReport): WireId {
    return this.protocol === 'ouch' ? execId : 2 * Number(execId) - (side === 'buy' ? 1 : 0);
  }
}
