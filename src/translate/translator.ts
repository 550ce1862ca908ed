import type { GatewayState } from '../gateway/state.js';
import type { Order } from '../orders/order.js';
import type { WireId } from '../protocol/basics.js';
import type { ClientFrame } from '../protocol/frames.js';
import type { Notice } from '../protocol/notices.js';
import type { Alert, Inbound } from '../protocol/port.js';
import {
  isExecution,
  type OrderReport,
  type OrderView,
  type RejectReport,
  type StatusAnswer,
} from '../protocol/reports.js';
import { isQuery, type Request } from '../protocol/requests.js';
import { lacksClOrdId } from '../wire/fix/read-fields.js';
import type { FixFacts, OrderFacts, ReadMessage, Restated, WireFields } from '../wire/messages.js';
import { AnswerJoiner, type List } from './answer-joiner.js';
import { completeReport } from './complete-report.js';
import { LaggingAnswers } from './lagging-answers.js';
import { RejectResolver } from './reject-resolver.js';
import { asCancellation, Restatements, unaskedStatus } from './restatements.js';
import { type Amendments, heldView, Reviser } from './reviser.js';
import { TradeMatcher } from './trade-matcher.js';
import { ViewCompleter } from './view-completer.js';

/** Between the gateway's port and a real wire: supplies from the gateway's own orders what either side leaves out. */
export class Translator {
  private readonly reviser: Reviser;
  private readonly joiner: AnswerJoiner;
  private readonly views: ViewCompleter;
  private readonly rejects: RejectResolver;
  private readonly trades: TradeMatcher;
  private readonly restatements: Restatements;
  private readonly lagging: LaggingAnswers;
  private readonly isFix: boolean;
  private isCaughtUp = false;
  private hasLostReport = false;

  constructor(
    private readonly state: GatewayState,
    amendments: Amendments,
    private readonly alert: (alert: Alert) => void,
  ) {
    this.reviser = new Reviser((id) => state.store.byId.get(id), amendments, state.rules.twoLegReplace);
    // A list must end before the gateway takes its query for unanswered.
    this.joiner = new AnswerJoiner(Math.ceil(state.settings.answerTimeoutNs / 2));
    this.views = new ViewCompleter(state);
    this.rejects = new RejectResolver(state, alert);
    this.trades = new TradeMatcher(state, this.views, this.reviser);
    this.restatements = new Restatements(state.nowNs, (order) => this.reviser.isAmended(order), alert);
    this.lagging = new LaggingAnswers(state.rules.queries?.lagNs ?? 0);
    this.isFix = state.rules.session.kind === 'fix';
  }

  /** When `due` next has something to give. */
  get nextDueNs(): number {
    return this.joiner.nextDueNs;
  }

  readonly findOrder = (id: WireId): OrderFacts | undefined => {
    const order = this.state.store.byId.get(id);
    return order && { ...heldView(order, 0), venueId: order.venueId, tif: order.tif };
  };

  /** A cancel's id comes from the same stored counter as an order's. A cursor is the time of the last fill. */
  outbound(request: Request): Request & WireFields {
    if (isQuery(request)) this.lagging.asked(request.queryId, this.state.nowNs);
    switch (request.kind) {
      case 'cancel':
        return { ...request, requestId: `C${this.state.sendCount}` };
      case 'queryFills':
        return { ...request, epochMs: this.trades.asksForAll(request.queryId) ? 0 : request.cursor };
      case 'new':
      case 'replace': {
        const ownId = request.kind === 'new' ? request.id : request.newId;
        return { ...request, isCopy: this.state.store.byId.get(ownId)?.resentId === ownId };
      }
      default:
        return request;
    }
  }

  /** Is told of every frame that the trading session writes, since a FIX reject may name one by its number alone. */
  wrote(frame: ClientFrame): void {
    if (this.isFix) this.rejects.sent.wrote(frame);
  }

  /** What the gateway should receive now for this. */
  inbound(given: ReadMessage | Notice, nowNs: number): Inbound[] {
    const order = !this.isFix && 'id' in given && this.state.store.byId.get(given.id);
    const message = order ? completeReport(given, order) : given;
    this.views.refresh();
    switch (message.kind) {
      case 'linkDown':
      case 'linkUp':
      case 'gap':
        this.isCaughtUp = false;
        this.joiner.suspend();
        return [message];
      case 'caughtUp': {
        const complete = message.complete && !this.hasLostReport;
        this.isCaughtUp = true;
        this.hasLostReport = false;
        return [{ kind: 'caughtUp', complete }];
      }
      case 'unreadable':
        if (!message.isUnsupported) return this.lost(message.text);
        this.alert({ cause: 'break', message: `the venue sent a message of type ${message.type}, which is not read` });
        return [];
      case 'aside':
      case 'massCancelled':
        return [];
      case 'messageReject':
        return this.rejects.messageRejected(message);
      case 'reject':
        return this.reject(message);
      case 'status':
        return this.lagging.isRepeat(message.queryId) ? [] : [this.status(message)];
      case 'openOrders':
      case 'fills':
        return this.list(this.joiner.add(message, nowNs));
      default:
        return this.report(this.views.complete(message), message.fix ?? {}, nowNs);
    }
  }

  /** What the gateway should receive at the end of a turn, with no message to cause it. */
  *due(nowNs: number): Generator<Inbound> {
    for (const list of this.joiner.due(nowNs)) {
      this.views.refresh();
      yield* this.list(list);
    }
    const { unsentOrderId, blind } = this.state;
    if (unsentOrderId === undefined || blind) return;
    this.alert({
      cause: 'break',
      message:
        `the venue has an order with id ${unsentOrderId} that is not in the journal, so the position is not known ` +
        'and no new order goes out; restore the latest journal and its session file',
    });
    yield { kind: 'gap' };
  }

  /** The session has skipped requests that the venue never got. Without queries, the gateway must send them again. */
  gapFilled(): Inbound[] {
    return this.isCaughtUp && this.state.rules.queries === null ? [{ kind: 'caughtUp', complete: true }] : [];
  }

  fromDropCopy(message: ReadMessage | Notice): Inbound[] {
    if (message.kind === 'cancelled' || message.kind === 'restated' || isExecution(message)) {
      this.views.refresh();
      const report = this.views.complete(message);
      if (report.kind !== 'restated') return [this.reviser.reviseCopy(report)];
      return report.status === 'cancelled' ? [this.reviser.reviseCopy(asCancellation(report))] : [];
    }
    if (message.kind === 'linkDown')
      this.alert({ cause: 'link', message: `the drop copy is down (${message.reason})` });
    if (message.kind === 'messageReject')
      this.alert({ cause: 'link', message: `the drop copy refused a message: ${message.text}` });
    if (message.kind === 'unreadable')
      this.alert({ cause: 'break', message: `a copy cannot be used: ${message.text}` });
    return [];
  }

  /** A message that cannot be used may have been a fill, so the gateway is as blind as if it had been lost. */
  private lost(why: string): Inbound[] {
    this.alert({ cause: 'break', message: `a message from the venue cannot be used: ${why}` });
    this.hasLostReport = !this.isCaughtUp;
    return this.isCaughtUp ? [{ kind: 'gap' }, { kind: 'caughtUp', complete: false }] : [];
  }

  private reject(reject: RejectReport & WireFields): Inbound[] {
    if (reject.reason === 'unsupported' && reject.request !== 'new' && reject.request !== 'replace') {
      this.alert({ cause: 'link', message: `the venue does not support ${reject.request}; take it out of the rules` });
    }
    return this.isFix ? this.rejects.rejected(reject) : [reject];
  }

  private status(answer: StatusAnswer): Inbound {
    if (answer.order === null) {
      this.rejects.saidUnknown(answer.id);
      return answer;
    }
    const order = this.answeredView(answer.order, answer.queryId);
    const id = this.state.store.byId.get(answer.id) === undefined ? order.id : answer.id;
    return this.reviser.revise({ ...answer, id, order });
  }

  private list(list: List | undefined): Inbound[] {
    if (list?.kind === 'openOrders' && this.lagging.isRepeat(list.queryId)) return [];
    const answer =
      list?.kind === 'openOrders'
        ? { ...list, orders: list.orders.map((view) => this.answeredView(view, list.queryId)) }
        : list && this.trades.match(list);
    return answer === undefined ? [] : [this.reviser.revise(answer)];
  }

  private answeredView(given: OrderView, queryId: number): OrderView {
    const view = this.views.complete(given);
    return this.lagging.current(this.state.store.byId.get(view.id), view, queryId);
  }

  private report(report: OrderReport | Restated, facts: FixFacts, nowNs: number): Inbound[] {
    const order = this.state.store.byId.get(report.id);
    if (order === undefined) {
      if (lacksClOrdId(report.id) && this.views.mayBeUnacknowledged(report)) {
        return this.lost(`it names no order but by ${report.id}, which no acknowledgement has given`);
      }
      // The gateway opens a break for a report on an order that it does not know.
      if (report.kind !== 'restated') return [report];
      return [report.status === 'open' ? { ...report, kind: 'ack' } : asCancellation(report)];
    }
    this.lagging.reporting(order, nowNs);
    if (report.kind === 'ack' || isExecution(report)) return [this.reviser.revise(report)];
    const mayUndoLaterChange = report.kind !== 'cancelled' || report.status === 'open';
    if (mayUndoLaterChange && this.restatements.isRepeat(order, report, facts.execId)) return [];
    if (report.kind === 'restated' || (report.kind === 'replaced' && isUnasked(order, report))) {
      if (!this.restatements.isNews(order, report, facts)) return [];
      const isEnd = report.status === 'cancelled' && order.status === 'open';
      return [isEnd ? this.reviser.revise(asCancellation({ ...report, id: order.id })) : unaskedStatus(order, report)];
    }
    const isUnderOldId = report.id !== order.id && report.id !== order.replace?.newId;
    if (isUnderOldId && report.status === 'cancelled' && order.status === 'open' && !this.state.rules.twoLegReplace) {
      const message = `order ${order.key} is reported cancelled under its earlier id ${report.id}; it still counts`;
      this.alert({ cause: 'break', message });
    }
    return [this.reviser.revise(report)];
  }
}

/** Whether a report of a replace is the venue's own doing, and not the answer to a request or a repeat of one. */
function isUnasked(order: Order, report: OrderReport & { kind: 'replaced' }): boolean {
  if (report.id === order.replace?.newId) return false;
  if (report.previousId === report.id) return true;
  // A venue may go on giving the OrigClOrdID of the last request, as a repeat of the answer to it would.
  return report.id === order.id && order.status === 'open' && report.cumQty >= order.cumQty;
}
