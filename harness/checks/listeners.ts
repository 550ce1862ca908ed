import type { OrderKey } from '../../src/protocol/basics.js';
import type { ClientFrame, VenueFrame } from '../../src/protocol/frames.js';
import type { Intent, IntentResult } from '../../src/protocol/intents.js';
import type { Alert, Inbound } from '../../src/protocol/port.js';
import type { ExecutionReport, OrderReport } from '../../src/protocol/reports.js';
import type { Request, RequestKind } from '../../src/protocol/requests.js';
import type { DueCause, Events, Excuse, Findings, LateCancel, Observer, UnaskedHow } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import type { OrderRecord, SymbolRecord } from '../facts/order-record.js';
import { IntentCounter } from '../metrics/intent-counter.js';
import { MetricsRecorder } from '../metrics/metrics.js';
import { TraceHash } from '../trace/trace-hash.js';
import { type Checkers, NO_CHECKERS } from './all-invariants.js';
import { Verdict } from './verdict.js';

/**
 * Passes each event to the trace, the metrics and the invariants. Each call is written out, so that the engine can
 * inline it: a loop over listeners, or an event object sent to all, makes a long run up to three times slower. Of two
 * violations at one moment, the one that names the cause comes first.
 */
export class Listeners implements Events, Findings {
  /** The tracer, the caller's observer, or both. */
  observer: Observer | undefined = undefined;
  readonly endListeners: ((key: OrderKey) => void)[] = [];
  readonly verdict = new Verdict(({ invariant, message, order, atNs }) => {
    this.observer?.violated?.(invariant, message, order, atNs);
  });
  readonly hash: TraceHash;
  readonly metrics: MetricsRecorder;
  readonly counter: IntentCounter;
  checkers: Checkers = NO_CHECKERS;
  /** The symbol whose views were last inspected in rotation. */
  private rotationIndex = 0;

  constructor(private readonly facts: Facts) {
    this.hash = new TraceHash(facts.clock);
    this.metrics = new MetricsRecorder(facts);
    this.counter = new IntentCounter(facts);
  }

  intended(intent: Intent, order: OrderRecord | undefined): void {
    this.observer?.intended?.(intent, order);
    this.checkers.unfaithfulRequest?.intended(intent, order);
  }

  decided(intent: Intent, result: IntentResult, order: OrderRecord | undefined): void {
    const { checkers } = this;
    this.observer?.decided?.(intent, result, order);
    this.hash.decided(intent, result);
    this.metrics.decided(intent, result);
    this.counter.decided(intent, result, order);
    checkers.unfaithfulRequest?.decided(result, order);
    if (result === 'sent') {
      if (intent.kind === 'replace' && order !== undefined) checkers.overfill?.replaceTaken(order, intent.qty);
    } else if (intent.kind === 'new' || intent.kind === 'replace')
      checkers.groundlessRefusal?.refused(intent, result, order);
    else if (intent.kind === 'kill') checkers.killSwitch?.killRefused(result);
    else checkers.cancelHeldBack?.refused(intent, result, order);
  }

  sent(request: Request, order: OrderRecord | undefined, isRepeat: boolean): void {
    const { checkers } = this;
    const { kind } = request;
    this.observer?.sent?.(request, order, isRepeat);
    this.hash.sent(request);
    this.counter.sent(kind, order, isRepeat);
    if (kind !== 'new' && kind !== 'replace') return;
    if (order !== undefined) checkers.worstCaseLimit?.orderSent(request, order);
    checkers.unfaithfulRequest?.orderSent(request, order, isRepeat);
    if (isRepeat) return;
    if (order !== undefined) checkers.wrongTerms?.orderSent(request, order);
    if (kind === 'new') checkers.orderWhileBlind?.newSent(order);
    if (kind === 'new' && order !== undefined) checkers.staleOrder?.newSent(order);
    checkers.killSwitch?.orderSent(kind, order);
  }

  /** A request counts against the rate limits. For a real client that is as it arrives, and `sent` comes later. */
  transmitted(kind: RequestKind, order: OrderRecord | undefined): void {
    this.checkers.ownBudget?.transmitted(kind, order);
    this.checkers.publishedLimit?.transmitted(kind, order);
    this.checkers.retryAfter?.transmitted(kind, order);
  }

  wrote(frame: ClientFrame): void {
    this.observer?.wrote?.(frame);
    if (frame.kind === 'data') this.checkers.staleOrder?.wrote(frame);
    else if (frame.kind === 'resendRequest') {
      this.metrics.counts.resendRequests++;
      this.checkers.resendStorm?.resendRequested(frame);
      // The answer to the venue's own reset is no new login.
    } else if (frame.kind === 'login' && !frame.reset) this.checkers.retryAfter?.transmitted('login', undefined);
  }

  read(frame: VenueFrame): void {
    const { checkers } = this;
    this.observer?.read?.(frame);
    checkers.resendStorm?.read(frame);
    if (frame.kind === 'login') checkers.outOfSequence?.loggedIn(frame);
    else if (frame.kind === 'loginRejected') {
      checkers.publishedLimit?.loginRejected();
      checkers.retryAfter?.toldToWait(frame.retryAfterNs);
    }
  }

  changed(order: OrderRecord, report: OrderReport | null, addedFilledQty: number): void {
    const { checkers } = this;
    this.observer?.changed?.(order, report, addedFilledQty);
    this.hash.changed(order);
    if (addedFilledQty > 0) checkers.positionLimit?.filled(order);
    if (addedFilledQty !== 0) checkers.fillBookedOnce?.executed(order, addedFilledQty);
    checkers.exposureUnderstated?.inspect(order.account, order.side, order);
    if (report !== null) checkers.overfill?.changed(order, report, addedFilledQty);
    if (addedFilledQty > 0 && report?.kind === 'fill') checkers.stateMismatch?.filled(order);
  }

  delivered(message: Inbound, order: OrderRecord | undefined, isNews: boolean): void {
    this.observer?.delivered?.(message, order, isNews);
    this.hash.delivered(message);
    if (message.kind === 'linkDown') this.metrics.counts.disconnects++;
    this.metrics.detectorScore?.delivered(message, order);
    this.checkers.fillBookedOnce?.delivered(message, order);
    this.checkers.outOfSequence?.delivered(message, order);
  }

  fillReported(order: OrderRecord, report: ExecutionReport): void {
    this.observer?.fillReported?.(order, report);
    this.metrics.fillReported(order, report);
  }

  ended(order: OrderRecord): void {
    this.observer?.ended?.(order);
    this.metrics.ended(order);
    for (const listener of this.endListeners) listener(order.key);
  }

  /** Inspects the symbol concerned and one other in rotation, so that a turn costs the same however many there are. */
  reacted(order: OrderRecord | undefined): void {
    const { accounts } = this.facts.ledger;
    this.observer?.reacted?.(order);
    this.metrics.detectorScore?.reacted();
    this.rotationIndex = this.rotationIndex + 1 < accounts.length ? this.rotationIndex + 1 : 0;
    const other = accounts[this.rotationIndex];
    if (order !== undefined) this.inspect(order.account, order);
    if (other !== undefined && other !== order?.account) this.inspect(other, undefined);
    this.checkers.fillBookedOnce?.reacted();
  }

  alerted(alert: Alert): void {
    this.observer?.alerted?.(alert);
    this.hash.alerted(alert.cause);
    this.metrics.alerted(alert.cause);
    this.checkers.openBreak?.alerted(alert);
  }

  crashed(): void {
    this.observer?.crashed?.();
    this.metrics.detectorScore?.readVerdict();
    this.checkers.fillBookedOnce?.crashed();
  }

  firstAnswered(order: OrderRecord): void {
    this.metrics.firstAnswered(order);
  }

  toldToWait(forNs: number): void {
    this.checkers.retryAfter?.toldToWait(forNs);
  }

  cancelWasLate(late: LateCancel): void {
    (late.isForKill ? this.checkers.killSwitch : this.checkers.cancelHeldBack)?.cancelWasLate(late);
  }

  cancelledUnasked(order: OrderRecord, how: UnaskedHow, excuse: Excuse | undefined): void {
    this.checkers.unaskedCancel?.cancelledUnasked(order, how, excuse);
  }

  queueStoodStill(order: OrderRecord, kind: RequestKind, waitedNs: number): void {
    this.checkers.intentDropped?.queueStoodStill(order, kind, waitedNs);
  }

  alertWasLate(cause: DueCause, order: OrderRecord | undefined, atNs: number): void {
    this.checkers.lateAlert?.alertWasLate(cause, order, atNs);
  }

  private inspect(account: SymbolRecord, order: OrderRecord | undefined): void {
    const { fillBookedOnce, exposureUnderstated } = this.checkers;
    // A fill booked twice also understates the other side's exposure.
    fillBookedOnce?.inspect(account, order);
    exposureUnderstated?.inspect(account, 'buy', order);
    exposureUnderstated?.inspect(account, 'sell', order);
  }
}
