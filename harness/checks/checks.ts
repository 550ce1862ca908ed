import type { OrderKey } from '../../src/protocol/basics.js';
import type { ClientFrame, VenueFrame } from '../../src/protocol/frames.js';
import type { Intent, IntentResult } from '../../src/protocol/intents.js';
import type { Alert, Gateway, Inbound } from '../../src/protocol/port.js';
import type { OrderReport, VenueMessage } from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
import {
  isMisnamed,
  type WireFields,
  type WireFrame,
  type WireMessage,
  type WireRequest,
} from '../../src/wire/messages.js';
import { inTurn, type Observer } from '../facts/events.js';
import { FactKeeper } from '../facts/fact-keeper.js';
import type { Facts, FixedFacts } from '../facts/facts.js';
import { isAtRest } from '../facts/outstanding.js';
import type { Invariant, Violation } from '../invariants/invariant.js';
import type { Clock } from '../kernel/scheduler.js';
import type { Counts } from '../metrics/counts.js';
import { DetectorScore } from '../metrics/detector-score.js';
import type { Action, MessageFault } from '../scenario/action.js';
import type { Metrics } from '../scenario/metric-names.js';
import type { Latencies } from '../scenario/resolve.js';
import type { Expectation } from '../scenario/scenario.js';
import { type TraceEntry, tracer } from '../trace/trace.js';
import type { VenueOrder } from '../venue/venue-order.js';
import { makeCheckers } from './all-invariants.js';
import { expectMetrics, expectShownState, expectVenueState } from './expectations.js';
import { Listeners } from './listeners.js';
import { livenessBoundNs } from './liveness-bound.js';
import type { NotChecked } from './verdict.js';

export type { NotChecked };

export interface ChecksSetup extends FixedFacts {
  readonly clock: Clock & FixedFacts['clock'];
  /** The network's latencies now. A step can change them. */
  latencies(): Latencies;
  /** Some of `INVARIANTS`, in place of all of them. */
  readonly invariants?: readonly Invariant[] | undefined;
  /** Recompute the running sums, and throw if one is wrong. */
  readonly assertsSums?: boolean | undefined;
  readonly trace?: ((entry: TraceEntry) => void) | undefined;
  readonly observe?: ((facts: Facts) => Observer) | undefined;
}

/** Is told of all that happens in a run. It has the facts kept, and each event passed to the invariants and the metrics. */
export class Checks {
  readonly facts: Facts;
  /** When an order last changed at the venue. */
  changedAtNs = 0;
  /** The orders that the venue did not reject. Only for `wireOnly`. */
  acceptedCount = 0;
  private readonly keeper: FactKeeper<Listeners>;
  private readonly listeners: Listeners;

  constructor(private readonly setup: ChecksSetup) {
    this.keeper = new FactKeeper(setup, setup.assertsSums === true, (facts) => new Listeners(facts));
    this.facts = this.keeper;
    this.listeners = this.keeper.listener;
    if (setup.wireOnly !== undefined) this.start();
  }

  // What happens at the gateway's port.

  gatewayStarted(gateway: Gateway, isRestart: boolean): void {
    this.keeper.passTime();
    this.keeper.started(gateway, isRestart);
    if (isRestart) this.listeners.observer?.restarted?.();
    else this.start();
  }

  gatewayCrashed(): void {
    this.keeper.passTime();
    this.keeper.crashed();
    this.listeners.crashed();
  }

  /** The gateway has thrown, hung or died, so its views are not read again. */
  gatewayFailed(message: string): void {
    this.keeper.gateway = null;
    this.fail('gateway-error', message);
  }

  /** A step is about to make this intent, and expects the gateway to refuse it. */
  expectsRefusal(intent: Intent): void {
    this.keeper.refusals.expect(intent);
  }

  /** An intent is about to reach the gateway, or to be refused for it because it is down. */
  intended(intent: Intent): void {
    this.keeper.passTime();
    this.keeper.intended(intent);
  }

  decided(intent: Intent, result: IntentResult): void {
    this.keeper.decided(intent, result);
    this.keeper.reacted();
  }

  /** A message is about to reach the gateway. */
  delivering(message: Inbound): void {
    this.keeper.passTime();
    this.keeper.delivering(message);
  }

  /** The gateway's `receive` or `timer` has returned. */
  reacted(): void {
    this.keeper.passTime();
    this.keeper.reacted();
  }

  sent(request: Request): void {
    const order = this.keeper.ledger.orderOf(request);
    this.keeper.passTime();
    this.keeper.sent(request, order);
    this.listeners.metrics.transmitted(request.kind);
    this.listeners.transmitted(request.kind, order);
  }

  alerted(alert: Alert): void {
    this.keeper.passTime();
    this.listeners.alerted(alert);
    this.keeper.alerted(alert);
  }

  /**
   * Whether a request, which has yet to be passed to `sent`, is the first to carry out an intent: the current one, or in
   * a timer one that the gateway queued. A retry can go out in the same turn, and must not set off a mid-send crash.
   */
  carriesOutIntent(request: Request, isInTimer: boolean): boolean {
    const { kind } = request;
    const order = this.keeper.ledger.orderOf(request);
    if (isInTimer) {
      if (order === undefined || kind === 'queryStatus') return false;
      if (kind === 'cancel') return !order.wasCancelSent;
      return order.hasUnsentReplace || order.firstId === null;
    }
    const intent = this.facts.intents.current;
    if (intent === null || kind === 'queryStatus') return false;
    if (intent.kind !== 'cancelAll' && intent.kind !== 'kill') return order?.key === intent.order;
    return kind === 'massCancel' || (kind === 'cancel' && order?.mustClose === false);
  }

  // What the gateway's session writes, and is about to read.

  wrote(frame: ClientFrame): void {
    this.keeper.passTime();
    this.listeners.wrote(frame);
  }

  read(frame: VenueFrame): void {
    this.keeper.passTime();
    if (frame.kind === 'sessionReject' || frame.kind === 'loginRejected') this.listeners.metrics.counts.venueRejects++;
    this.listeners.read(frame);
  }

  // What crosses the venue's socket. Only for `wireOnly`.

  arrived(frame: WireFrame<WireRequest>): void {
    const { listeners } = this;
    if (frame.kind === 'login') listeners.checkers.cancelAbandoned?.heldUp(0);
    if (frame.kind !== 'data') listeners.wrote(frame);
    else {
      listeners.metrics.counts.requests++;
      if (frame.message.kind !== 'unreadable' && !frame.possDup) listeners.transmitted(frame.message.kind, undefined);
    }
  }

  /** `isStillConnected` tells whether the connection that the frame was written to is still the client's. */
  written(frame: WireFrame<WireMessage>, isStillConnected: () => boolean): void {
    const { clock, rules, wireOnly } = this.setup;
    this.listeners.read(frame as VenueFrame);
    // OUCH has no way to give a Retry-After.
    if (frame.kind !== 'data' || frame.message.kind !== 'reject' || rules.session.kind !== 'fix') return;
    if (wireOnly === undefined || !this.keeper.retryAfters.deliver(frame.message)) return;
    const { retryAfterNs } = frame.message;
    const crossingNs = 2 * wireOnly.jitterNs;
    this.listeners.checkers.cancelAbandoned?.heldUp(retryAfterNs);
    // The wait binds the client only once the reject has had time to reach it, and its earlier requests to arrive.
    clock.at(clock.nowNs + crossingNs, () => {
      if (isStillConnected()) this.listeners.toldToWait(retryAfterNs - crossingNs);
    });
  }

  // What happens inside the venue.

  /** The venue is about to deal with a request. With no strategy in sight, it stands for the intent behind it. */
  handling(request: Request & WireFields): void {
    const { keeper, listeners } = this;
    const { ledger, venue, wireOnly } = keeper;
    if (wireOnly === undefined) return;
    if (request.kind === 'new') {
      const isRepeat = venue.reusesId(request);
      // Some venues let the id of a closed order be used again.
      if (!isRepeat && ledger.withKey(request.order) !== undefined) return;
      const order = isRepeat ? ledger.withId(request.id) : ledger.intended(request);
      if (order !== undefined) keeper.sent(request, order);
    } else if (request.kind === 'replace' || request.kind === 'cancel') {
      const order = ledger.withId(request.id);
      if (isMisnamed(request, venue.findOrder(request.id)))
        listeners.checkers.unfaithfulRequest?.misnamed(request.kind, request.id, order);
      if (order === undefined || order.openQty === 0 || request.keptQty !== undefined) return;
      if (request.kind === 'cancel') listeners.checkers.cancelAbandoned?.cancelArrived(order);
      keeper.sent(request, order);
    }
  }

  handled(request: Request, arrivedAtNs: number): void {
    this.listeners.observer?.handled?.(request, arrivedAtNs);
    this.listeners.metrics.detectorScore?.handled(request, arrivedAtNs);
    this.keeper.handled(request, arrivedAtNs);
  }

  /** `report` is `null` if the order was rejected. */
  changed(venueOrder: VenueOrder, report: OrderReport | null, addedOpenQty: number, addedFilledQty: number): void {
    const { keeper } = this;
    keeper.passTime();
    const order = keeper.changed(venueOrder, report, addedOpenQty, addedFilledQty);
    if (order === undefined) return;
    this.changedAtNs = keeper.clock.nowNs;
    if (keeper.wireOnly === undefined) return;
    if (report === null || report.kind === 'ack') this.listeners.metrics.counts.orders++;
    if (report?.kind === 'ack') this.acceptedCount++;
    if (order.openQty === 0 && order.isActive) keeper.ledger.end(order);
  }

  /** The venue has made a report or an answer. A stall may hold it before it is `sequenced`. */
  said(message: VenueMessage): void {
    this.listeners.observer?.said?.(message);
    this.listeners.metrics.said(message);
    if (message.kind === 'reject') this.keeper.retryAfters.said(message);
  }

  sequenced(message: VenueMessage): void {
    this.listeners.checkers.outOfSequence?.sequenced(message);
  }

  /** Of what the venue has sequenced, it can now be sure to replay only the last `keptCount`. */
  forgot(keptCount: number): void {
    this.listeners.checkers.outOfSequence?.forgot(keptCount);
  }

  // What the scenario does.

  /** An action other than an intent takes effect. */
  stepped(action: Action): void {
    this.keeper.passTime();
    this.listeners.observer?.stepped?.(action);
    this.keeper.conditions.stepped(action);
  }

  faultInjected(fault: MessageFault, message: { readonly kind: string }): void {
    this.keeper.passTime();
    this.listeners.observer?.faultInjected?.(fault, message);
    this.keeper.faultInjected(fault, message);
  }

  /** With only the wire in sight, `findOrder` says which of the client's orders a name stands for. */
  expect(expectation: Expectation, findOrder: (id: string) => VenueOrder | undefined): void {
    for (const [id, expected] of Object.entries(expectation.states ?? {})) {
      if (this.facts.wireOnly === undefined) expectShownState(this.facts, id, expected, this);
      else expectVenueState(findOrder(id), id, expected, this);
    }
    expectMetrics(this.listeners.metrics.read(expectation.symbol), expectation, this);
  }

  fail(check: string, message: string, order?: OrderKey): void {
    this.keeper.passTime();
    this.listeners.verdict.fail(check, message, order, this.facts.clock.nowNs);
  }

  skip(check: string, reason: string): void {
    this.listeners.verdict.skip(check, reason);
  }

  // What the run reads in order to go on. It comes from the facts alone, so no invariant can change a run.

  /** The venue's order for the strategy's name. */
  venueOrderOf(key: OrderKey): VenueOrder | undefined {
    return this.keeper.ledger.withKey(key)?.venueOrder ?? undefined;
  }

  /** Calls the listener whenever the gateway is about to be told that an order is closed. */
  onOrderEnded(listener: (key: OrderKey) => void): void {
    this.listeners.endListeners.push(listener);
  }

  get wasKilled(): boolean {
    return this.facts.ledger.wasKilled;
  }

  /** Whether the gateway has nothing left to do or to learn. */
  get isAtRest(): boolean {
    this.keeper.passTime();
    return isAtRest(this.facts);
  }

  /** The longest that the venue's time-outs, backoffs and bans can keep a right gateway waiting. */
  livenessBoundNs(): number {
    const { believed, ledger } = this.keeper;
    believed.dropLingering();
    // The gateway may ask after each order that only a list of open orders has shown to be gone.
    return livenessBoundNs(this.facts, this.setup.latencies(), Math.max(ledger.active.length, believed.orderCount));
  }

  // The end, and the outcome.

  /** Settling is over. Unless the run `isSettled`, it ran out of time, and whatever is outstanding is a violation. */
  finish(isSettled: boolean): void {
    const { checkers } = this.listeners;
    this.keeper.passTime();
    this.keeper.ledger.audit?.check();
    if (!isSettled && this.facts.wireOnly === undefined && this.isAtRest)
      this.fail('stuck-pending', 'orders were still going back and forth when settling ran out of time');
    if (!isSettled) for (const checker of Object.values(checkers)) checker?.timedOut();
    checkers.intentDropped?.finished();
  }

  get violations(): Violation[] {
    return this.listeners.verdict.violations;
  }

  get notChecked(): NotChecked[] {
    return this.listeners.verdict.notChecked;
  }

  get traceHash(): string {
    return this.listeners.hash.toString();
  }

  /** With only the wire in sight, just the metrics that a venue can see are there. */
  metrics(): Metrics {
    return this.listeners.metrics.read();
  }

  /** A copy of the counts of refusals and exemptions so far. */
  counts(): Counts {
    return this.listeners.counter.read(this.listeners.verdict.excused);
  }

  private start(): void {
    const { facts, listeners, setup } = this;
    if (facts.gateway?.latencyVerdict?.() !== undefined) listeners.metrics.detectorScore = new DetectorScore(facts);
    listeners.checkers = makeCheckers(facts, listeners.verdict, setup.invariants);
    listeners.observer = inTurn(setup.trace && tracer(facts, setup.trace), setup.observe?.(facts));
  }
}
