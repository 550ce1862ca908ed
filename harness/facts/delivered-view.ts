import type { WireId } from '../../src/protocol/basics.js';
import type { Intent } from '../../src/protocol/intents.js';
import type { Inbound } from '../../src/protocol/port.js';
import {
  type Answer,
  type ExecutionReport,
  isAnswer,
  isExecution,
  type OrderReport,
  type OrderView,
} from '../../src/protocol/reports.js';
import type { Clock } from '../kernel/scheduler.js';
import type { Events, Warning } from './events.js';
import type { Ledger } from './ledger.js';
import { NO_REPORTS, type OrderRecord } from './order-record.js';

/** What the gateway has been told. Nothing fails it for news that is still on the wire. */
export class DeliveredView {
  /** Why the gateway cannot know its orders now, or `null` if it can. */
  blindness: 'link' | 'gap' | 'unqueried' | null = null;
  /** The intent that it has been given, and has yet to answer. */
  intentInHand: Intent | null = null;
  private blindSinceNs = 0;
  private earlierBlindNs = 0;
  /** After an outage that the session could not replay: the open orders that the gateway has had no word of since. */
  private readonly unconfirmed = new Set<OrderRecord>();
  private mustQuery = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    private readonly notify: Events,
  ) {}

  get blindNs(): number {
    return this.earlierBlindNs + (this.blindness === null ? 0 : this.clock.nowNs - this.blindSinceNs);
  }

  /** The link is down, or the session is still fetching missed reports. */
  get isCatchingUp(): boolean {
    return this.blindness === 'link' || this.blindness === 'gap';
  }

  /** Notes a message that is about to reach the gateway, and returns the order that it is about. */
  hear(message: Inbound): OrderRecord | undefined {
    const { kind } = message;
    const id = kind === 'copy' ? message.report.id : orderIdIn(message);
    const order = id === undefined ? undefined : this.ledger.withId(id);
    const isNews = kind !== 'fill' || order?.heardExecutions?.has(message.execId) !== true;
    this.notify.delivered(message, order, isNews);
    if (kind === 'copy') {
      if (order !== undefined && message.report.status !== 'open') order.isKnownOpen &&= order.openQty > 0;
      if (order !== undefined) this.unconfirmed.delete(order);
    } else if (kind === 'ack' || kind === 'cancelled' || kind === 'replaced' || kind === 'fill')
      this.noteReport(message, order);
    else if (isAnswer(message)) this.noteAnswer(message, order);
    else this.noteWarning(message, order);
    if (this.blindness === 'unqueried' && !this.hasOrdersToAskAfter()) this.see(null);
    return order;
  }

  crashed(): void {
    this.see('link');
  }

  private noteReport(report: OrderReport, order: OrderRecord | undefined): void {
    if (order === undefined) return;
    if (isExecution(report)) this.noteExecution(order, report);
    else if (report.id === order.replacingId && order.replaceReportsDue.length > 0)
      order.replaceReportsDue = order.replaceReportsDue.filter((kind) => kind !== report.kind);
    this.noteView(order, report);
  }

  private noteWarning(message: Warning, order: OrderRecord | undefined): void {
    this.notify.warned(message);
    switch (message.kind) {
      case 'linkDown':
      case 'gap':
        for (const open of this.ledger.active) if (open.isKnownOpen) this.unconfirmed.add(open);
        this.see(message.kind === 'gap' ? 'gap' : 'link');
        break;
      case 'linkUp':
        break;
      case 'caughtUp':
        this.mustQuery = !message.complete;
        this.see(message.complete ? null : 'unqueried');
        break;
      case 'reject':
        if (order === undefined || message.reason === 'duplicateId') break;
        if (message.request === 'new') this.toldClosed(order);
        else if (message.request === 'replace' && message.id === order.replacingId)
          order.replaceReportsDue = NO_REPORTS;
        break;
      default:
        this.noteReport(message, order);
    }
  }

  private noteAnswer(answer: Answer, asked: OrderRecord | undefined): void {
    this.mustQuery = false;
    if (answer.kind === 'status') {
      this.ledger.expire(asked === undefined ? [] : [asked]);
      if (asked !== undefined && answer.order !== null) this.noteView(asked, answer.order);
      else if (asked?.venueOrder === null) this.toldClosed(asked);
      return;
    }
    const listed = new Set<OrderRecord>();
    for (const view of answer.kind === 'fills' ? answer.executions : answer.orders) {
      const order = this.ledger.withId(view.id);
      if (order === undefined) continue;
      listed.add(order);
      if (answer.kind === 'fills') this.noteExecution(order, view as ExecutionReport);
      this.noteView(order, view);
    }
    if (answer.kind === 'fills') return;
    this.ledger.expire();
    for (const order of [...this.ledger.active])
      if (order.firstId !== null && !listed.has(order)) this.toldClosed(order);
  }

  private noteView(order: OrderRecord, view: OrderView): void {
    if (this.unconfirmed.size > 0) this.unconfirmed.delete(order);
    if (view.status !== 'open') this.toldClosed(order);
    else if (order.activeIndex >= 0 && order.openQty > 0) order.isKnownOpen = true;
  }

  private noteExecution(order: OrderRecord, report: ExecutionReport): void {
    order.heardExecutions ??= new Map();
    const earlier = order.heardExecutions.get(report.execId);
    if (earlier === undefined || earlier.revision < report.revision) {
      const addedQty = report.execQty - (earlier?.execQty ?? 0);
      order.heardExecutions.set(report.execId, report);
      order.heardQty += addedQty;
      order.account.of(order.side).heardQty += addedQty;
    }
    if (earlier === undefined && report.kind === 'fill') this.notify.heardFill(order, report);
    if (order.untold === null) return;
    const isTold = ({ execId, revision }: { execId: unknown; revision: number }): boolean =>
      execId === report.execId && revision <= report.revision;
    for (const { towards, qty } of order.untold.filter(isTold)) towards.untoldQty -= qty;
    order.untold = order.untold.filter((amendment) => !isTold(amendment));
  }

  /** Word that an order is closed can be out of date, or about one leg of it. Then the order goes on. */
  private toldClosed(order: OrderRecord): void {
    order.isKnownOpen &&= order.openQty > 0;
    if (this.unconfirmed.size > 0) this.unconfirmed.delete(order);
    if (order.activeIndex < 0 || order.openQty + order.travellingQty > 0) return;
    this.ledger.end(order);
    this.notify.ended(order);
  }

  /** An order that it has sent a cancel for needs no question of its own, so long as it has asked something. */
  private hasOrdersToAskAfter(): boolean {
    if (this.mustQuery && this.ledger.active.some((order) => order.isKnownOpen)) return true;
    for (const order of this.unconfirmed) if (order.isKnownOpen && !order.wasCancelSent) return true;
    return false;
  }

  private see(blindness: DeliveredView['blindness']): void {
    this.earlierBlindNs = this.blindNs;
    this.blindSinceNs = this.clock.nowNs;
    this.blindness = blindness;
    if (blindness === null) this.unconfirmed.clear();
  }
}

function orderIdIn(message: Inbound): WireId | undefined {
  if (message.kind !== 'reject') return (message as { readonly id?: WireId }).id;
  const { request, id } = message;
  return request === 'new' || request === 'cancel' || request === 'replace' ? id : undefined;
}
