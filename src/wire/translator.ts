import type { GatewayState } from '../gateway/state.js';
import type { WireId } from '../protocol/basics.js';
import type { Notice } from '../protocol/notices.js';
import type { Alert, Inbound } from '../protocol/port.js';
import { isExecution } from '../protocol/reports.js';
import type { Request } from '../protocol/requests.js';
import { AnswerJoiner } from './answer-joiner.js';
import { MsgType } from './fix/tags.js';
import type { OrderFacts, Particulars, WireMessage } from './messages.js';
import { completeReport } from './ouch/complete-report.js';
import { type Amendments, heldView, Reviser } from './reviser.js';

/** Between the gateway's port and a real wire: supplies from the gateway's own orders what either side leaves out. */
export class Translator {
  private readonly reviser: Reviser;
  private readonly joiner = new AnswerJoiner();
  private isCaughtUp = false;
  private hasLostReport = false;

  constructor(
    private readonly state: GatewayState,
    amendments: Amendments,
    private readonly alert: (alert: Alert) => void,
  ) {
    this.reviser = new Reviser((id) => state.store.byId.get(id), amendments, state.rules.twoLegReplace);
  }

  readonly findOrder = (id: WireId): OrderFacts | undefined => {
    const order = this.state.store.byId.get(id);
    return order && { ...heldView(order, 0), venueId: order.venueId, tif: order.tif };
  };

  /** A cancel's id comes from the same stored counter as an order's. A cursor is the time of the last fill. */
  outbound(request: Request): Request & Particulars {
    if (request.kind === 'cancel') return { ...request, requestId: `C${this.state.sendCount}` };
    return request.kind === 'queryFills' ? { ...request, epochMs: request.cursor } : request;
  }

  /** What the gateway should receive now for this. */
  inbound(message: WireMessage | Notice): Inbound[] {
    switch (message.kind) {
      case 'linkDown':
      case 'linkUp':
      case 'gap':
        this.isCaughtUp = false;
        return [message];
      case 'caughtUp': {
        const complete = message.complete && !this.hasLostReport;
        this.isCaughtUp = true;
        this.hasLostReport = false;
        return [{ kind: 'caughtUp', complete }];
      }
      case 'unreadable':
        this.alert({ cause: 'break', message: `a message from the venue cannot be used: ${message.text}` });
        if (message.type === MsgType.BusinessMessageReject) return [];
        // It may have been a fill, so the gateway is as blind as if it had been lost.
        this.hasLostReport = !this.isCaughtUp;
        return this.isCaughtUp ? [{ kind: 'gap' }, { kind: 'caughtUp', complete: false }] : [];
      case 'openOrders':
      case 'fills': {
        const answer = this.joiner.add(message);
        return answer === undefined ? [] : [this.reviser.revise(answer)];
      }
      default:
        return this.report(message);
    }
  }

  /** The session has skipped requests that the venue never got. Without queries, the gateway must send them again. */
  gapFilled(): Inbound[] {
    return this.isCaughtUp && this.state.rules.queries === null ? [{ kind: 'caughtUp', complete: true }] : [];
  }

  fromDropCopy(message: WireMessage | Notice): Inbound[] {
    if (message.kind === 'cancelled' || isExecution(message)) return [this.reviser.reviseCopy(message)];
    if (message.kind === 'linkDown')
      this.alert({ cause: 'link', message: `the drop copy is down (${message.reason})` });
    if (message.kind === 'unreadable')
      this.alert({ cause: 'break', message: `a copy cannot be used: ${message.text}` });
    return [];
  }

  private report(given: WireMessage): Inbound[] {
    const order = 'id' in given && this.state.rules.session.kind === 'soup' && this.state.store.byId.get(given.id);
    const message = order ? completeReport(given, order) : given;
    if (message.kind === 'aside' || message.kind === 'massCancelled' || message.kind === 'unreadable') return [];
    if (message.kind === 'reject' && message.reason === 'unsupported') {
      this.alert({ cause: 'link', message: `the venue does not support ${message.request}; take it out of the rules` });
    }
    return [this.reviser.revise(message)];
  }
}
