import type { WireId } from '../../src/protocol/basics.js';
import type { Intent, IntentResult } from '../../src/protocol/intents.js';
import type { Notice } from '../../src/protocol/notices.js';
import type { Alert, Declaration, Gateway, Inbound } from '../../src/protocol/port.js';
import type { Answer, Copy, OrderReport, RejectReport } from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
import type { MessageFault } from '../scenario/action.js';
import type { VenueOrder } from '../venue/venue-order.js';
import { AlertDeadlines } from './alert-deadlines.js';
import { BelievedExposure } from './believed-exposure.js';
import { BudgetUse } from './budget-use.js';
import { CancelDeadlines } from './cancel-deadlines.js';
import { Conditions } from './conditions.js';
import { DeliveredView } from './delivered-view.js';
import type { Events, Findings } from './events.js';
import type { Facts, FixedFacts } from './facts.js';
import { Intents } from './intents.js';
import { Ledger } from './ledger.js';
import { isRateReject } from './messages.js';
import type { OrderEntry, TakenIntent } from './order-record.js';
import { QueuedIntents } from './queued-intents.js';
import { type OrderIntent, RefusalGrounds } from './refusal-grounds.js';
import { RetryAfters } from './retry-afters.js';
import { UnaskedCancels } from './unasked-cancels.js';

/**
 * Owns the facts, and passes each event to the keepers that need it. The listener is told once the ledger has the
 * event, and before the other keepers do. So it sees the conditions in which the gateway acted.
 */
export class FactKeeper<Listener extends Events & Findings = Events & Findings> implements Facts {
  readonly clock: FixedFacts['clock'];
  readonly venue: FixedFacts['venue'];
  readonly rules: FixedFacts['rules'];
  readonly settings: FixedFacts['settings'];
  readonly wireOnly: FixedFacts['wireOnly'];
  readonly overBytes: FixedFacts['overBytes'];
  gateway: Gateway | null = null;
  declares: Declaration = {};
  readonly listener: Listener;
  readonly ledger: Ledger;
  readonly budget: BudgetUse;
  readonly conditions: Conditions;
  readonly intents: Intents = new Intents(this);
  readonly delivered: DeliveredView = new DeliveredView(this);
  readonly believed: BelievedExposure = new BelievedExposure(this);
  readonly refusals: RefusalGrounds = new RefusalGrounds(this);
  readonly cancels: CancelDeadlines = new CancelDeadlines(this);
  readonly unaskedCancels: UnaskedCancels = new UnaskedCancels(this);
  readonly queue: QueuedIntents = new QueuedIntents(this);
  readonly alerts: AlertDeadlines = new AlertDeadlines(this);
  readonly retryAfters = new RetryAfters();
  /** The order that the gateway's current turn is about. */
  private turnOrder: OrderEntry | undefined = undefined;
  private turnNews: 'latestChange' | 'listOfOrders' | null = null;

  constructor(fixed: FixedFacts, assertsSums: boolean, listenTo: (facts: Facts) => Listener) {
    this.clock = fixed.clock;
    this.venue = fixed.venue;
    this.rules = fixed.rules;
    this.settings = fixed.settings;
    this.wireOnly = fixed.wireOnly;
    this.overBytes = fixed.overBytes;
    this.ledger = new Ledger(this, assertsSums);
    this.budget = new BudgetUse(this);
    this.conditions = new Conditions(this);
    this.listener = listenTo(this);
  }

  /** Deals with what has fallen due since the last event. Nothing here sets a timer, so call it before each event. */
  passTime(): void {
    const { nowNs } = this.clock;
    if (nowNs > this.ledger.expiresAtNs) this.ledger.expire();
    if (nowNs >= this.alerts.nextAtNs) this.alerts.passTime();
  }

  started(gateway: Gateway, isRestart: boolean): void {
    this.gateway = gateway;
    if (isRestart) this.conditions.restarted();
    else {
      this.declares = gateway.declares;
      if (gateway.declares.budget !== undefined) this.budget.setBucket(gateway.declares.budget);
    }
  }

  crashed(): void {
    this.gateway = null;
    this.conditions.recordTime();
    this.delivered.crashed();
    this.alerts.crashed();
    this.queue.excuse('dropped after an outage');
  }

  intended(intent: Intent): void {
    const order = this.ledger.intended(intent);
    this.turnOrder = order;
    this.refusals.hasReplaceQueued = order?.hasUnsentReplace === true;
    this.intents.intended(intent, order);
    this.queue.intended(order);
    this.listener.intended(intent, order);
  }

  decided(intent: Intent, result: IntentResult): void {
    const order = this.turnOrder;
    this.intents.current = null;
    if (intent.kind === 'new' || intent.kind === 'replace') this.orderDecided(intent, result, order);
    else {
      const taken = result === 'sent' ? { atNs: this.clock.nowNs } : null;
      const isKill = intent.kind === 'kill';
      this.listener.decided(intent, result, order);
      if (order !== undefined) this.cancelDecided(order, taken, false);
      else if (intent.kind !== 'cancel')
        for (const each of this.ledger.activeIn(isKill ? {} : intent)) this.cancelDecided(each, taken, isKill);
      this.queue.decided(intent, taken !== null, order);
    }
  }

  sent(request: Request, order: OrderEntry | undefined): void {
    const { kind } = request;
    const placed = order !== undefined && (kind === 'new' || kind === 'replace') ? request : null;
    const isRepeat = placed !== null && this.ledger.sent(placed, order as OrderEntry);
    if (placed !== null && !isRepeat) this.intents.match(placed, order as OrderEntry);
    this.listener.sent(request, order, isRepeat);
    this.conditions.sent(kind, isRepeat);
    if (kind === 'massCancel') {
      this.cancels.massCancelSent(request);
      for (const covered of this.ledger.activeIn(request)) this.cancelSent(covered, kind);
    } else if (kind !== 'cancel') this.cancels.otherSent(kind, order);
    if (kind === 'new') this.refusals.lastOrderAtNs = this.clock.nowNs;
    if (order === undefined) return;
    if (kind === 'cancel') this.cancelSent(order, kind);
    if (placed === null) return;
    this.intents.orderSent(placed, order, isRepeat);
    this.queue.orderSent(order);
    if (placed.kind !== 'new') return;
    this.unaskedCancels.newSent(order, isRepeat);
    if (order.hasSecondOrder) this.believed.countAtLeast(order, placed.qty);
  }

  delivering(message: Inbound): void {
    // The gateway's blindness may end with this message.
    if (this.delivered.blindness !== null) this.conditions.recordTime();
    switch (message.kind) {
      case 'ack':
      case 'cancelled':
      case 'fill':
      case 'replaced':
      case 'bust':
      case 'correct':
        this.reported(message);
        break;
      case 'copy':
        this.copied(message);
        break;
      case 'reject':
        this.rejected(message);
        break;
      case 'status':
      case 'openOrders':
      case 'fills':
        this.answered(message);
        break;
      default:
        this.noticed(message);
    }
    this.delivered.reviewBlindness();
  }

  reacted(): void {
    const { turnOrder: order, turnNews: news } = this;
    this.turnOrder = undefined;
    this.turnNews = null;
    this.conditions.reviewRebuilding();
    this.listener.reacted(order);
    this.cancels.reacted(order, news === 'listOfOrders');
    this.queue.reacted();
    this.alerts.reacted();
    if (order !== undefined && news === 'latestChange') this.believed.upToDate(order);
  }

  alerted(alert: Alert): void {
    this.alerts.alerted(alert.cause);
    this.queue.alerted(alert);
  }

  handled(request: Request, arrivedAtNs: number): void {
    if (request.kind === 'replace') this.ledger.replaceHandled(request);
    // With only the wire in sight, the ledger learns of a request as the venue takes it, so nothing is in flight after.
    const order = this.wireOnly === undefined ? undefined : this.ledger.orderOf(request);
    if (order !== undefined) this.ledger.giveUp(order);
    if (arrivedAtNs < this.clock.nowNs) this.conditions.prolong();
  }

  changed(
    venueOrder: VenueOrder,
    report: OrderReport | null,
    addedOpenQty: number,
    addedFilledQty: number,
  ): OrderEntry | undefined {
    const order = this.ledger.changed(venueOrder, report, addedOpenQty, addedFilledQty);
    if (order === undefined) return undefined;
    const kind = order.wasAmended ? report?.kind : undefined;
    this.conditions.reviewRebuilding();
    this.listener.changed(order, report, addedFilledQty);
    if (kind === 'bust' || kind === 'correct') this.conditions.amended();
    this.intents.changed(order, report, addedFilledQty);
    this.cancels.changed(order, kind === 'bust');
    this.queue.changed(order, report);
    this.believed.countAtLeast(order, order.openQty);
    if (order.openQty <= 0) this.alerts.closed(order);
    return order;
  }

  faultInjected(fault: MessageFault, message: { readonly kind: string; readonly id?: WireId }): void {
    if (fault.verb === 'delay') this.conditions.fault(fault.by);
    if (fault.verb !== 'drop') return;
    const { kind, id } = message;
    this.conditions.fault(0);
    if ((kind === 'cancel' || kind === 'massCancel') && id !== undefined) this.cancels.failed(kind, id);
  }

  /** The gateway has been told that the order is closed. */
  end(order: OrderEntry, isConclusive: boolean): void {
    this.ledger.end(order);
    this.listener.ended(order);
    order.cancelAskedAtNs = -1;
    this.cancels.ended(order);
    this.believed.ended(order, isConclusive);
  }

  private orderDecided(intent: OrderIntent, result: IntentResult, order: OrderEntry | undefined): void {
    const isTaken = result === 'sent';
    if (order !== undefined) {
      if (intent.kind === 'replace') this.intents.replaceDecided(order, intent.qty, isTaken);
      // An intent that waits in a queue is held back as if by a throttle.
      if (!isTaken || !this.intents.hasGoneOut) this.refusals.withheld(intent, isTaken ? 'throttle' : result, order);
    }
    this.listener.decided(intent, result, order);
    this.unaskedCancels.replaceDecided(isTaken);
    this.queue.decided(intent, isTaken, order);
    if (isTaken) this.conditions.isRebuilding = false;
    if (order === undefined) return;
    if (isTaken) this.believed.taken(order, intent.qty);
    else if (order.intent === intent) this.ledger.refused(order);
  }

  private cancelDecided(order: OrderEntry, taken: TakenIntent | null, isKill: boolean): void {
    this.intents.cancelDecided(order, taken, isKill);
    if (taken !== null) this.cancels.taken(order, isKill);
  }

  private cancelSent(order: OrderEntry, how: 'cancel' | 'massCancel'): void {
    this.cancels.cancelSent(order);
    if (this.wireOnly === undefined) this.unaskedCancels.cancelSent(order, how);
    this.intents.cancelSent(order, how === 'cancel');
  }

  /** Starts the gateway's turn for a message. */
  private announce(message: Inbound, order: OrderEntry | undefined, isNews: boolean): void {
    this.turnOrder = order;
    this.listener.delivered(message, order, isNews);
    if (order !== undefined) this.unaskedCancels.delivering(order);
  }

  private reported(report: OrderReport): void {
    const { kind } = report;
    const order = this.ledger.withId(report.id);
    this.announce(report, order, kind !== 'fill' || order?.isReported(report.execId) !== true);
    this.conditions.reported(kind, order);
    if (kind === 'cancelled') this.cancels.answered();
    else if (kind === 'bust' || kind === 'correct') {
      this.alerts.demand('bust');
      // After a bust, what waits may no longer fit under the limit.
      this.queue.excuse('dropped after a bust');
    }
    if (order !== undefined && this.delivered.reported(report, order)) this.turnNews = 'latestChange';
  }

  private copied(copy: Copy): void {
    const { report } = copy;
    const { kind } = report;
    const order = this.ledger.withId(report.id);
    this.announce(copy, order, true);
    if (kind === 'bust' || kind === 'correct') this.conditions.amended();
    if (order === undefined) return;
    if (kind === 'fill') this.alerts.fillCopied(order, report.execId);
    this.delivered.copied(report, order);
  }

  private rejected(reject: RejectReport): void {
    const { request, id } = reject;
    const isAboutOrder = request === 'new' || request === 'cancel' || request === 'replace';
    const order = isAboutOrder ? this.ledger.withId(id) : undefined;
    this.announce(reject, order, true);
    this.cancels.answered();
    if (request === 'cancel' || request === 'massCancel')
      for (const each of this.cancels.failed(request, id)) this.alerts.cancelRefused(each);
    this.conditions.rejected(reject, order);
    if (isRateReject(reject)) this.alerts.demand('throttle');
    if (this.retryAfters.deliver(reject)) this.listener.toldToWait(reject.retryAfterNs);
    if (order === undefined) return;
    if (request === 'cancel') this.queue.cancelRejected(order);
    this.intents.rejected(reject, order);
    this.delivered.rejected(reject, order);
  }

  private answered(answer: Answer): void {
    const order = answer.kind === 'status' ? this.ledger.withId(answer.id) : undefined;
    this.announce(answer, order, true);
    if (answer.kind === 'openOrders') this.turnNews = 'listOfOrders';
    this.conditions.answered(answer);
    this.delivered.answered(answer, order);
  }

  private noticed(notice: Notice): void {
    const { kind } = notice;
    // On an ordered stream, what was on its way has gone with the connection.
    if ((kind === 'linkDown' || kind === 'linkUp') && this.venue.profile.ordered)
      for (const order of this.ledger.active) this.ledger.giveUp(order);
    this.announce(notice, undefined, true);
    if (kind === 'linkDown') this.cancels.linkDown();
    if (kind === 'linkDown' || kind === 'gap') this.queue.excuse('dropped after an outage');
    if (kind === 'gap') this.alerts.demand('gap');
    else if (kind === 'linkDown' && notice.reason !== 'restart') this.alerts.demand('link');
    this.conditions.noticed(notice);
    this.delivered.noticed(notice);
  }
}
