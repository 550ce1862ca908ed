import type { OrderKey } from '../../src/protocol/basics.js';
import type { ClientFrame, VenueFrame } from '../../src/protocol/frames.js';
import type { Intent, IntentResult } from '../../src/protocol/intents.js';
import type { Alert, Gateway, Inbound } from '../../src/protocol/port.js';
import type { OrderReport, VenueMessage } from '../../src/protocol/reports.js';
import { isQuery, type Request } from '../../src/protocol/requests.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import type { WireFields, WireFrame, WireMessage, WireRequest } from '../../src/wire/messages.js';
import { DeliveredView } from '../facts/delivered-view.js';
import { type Observer, Observers } from '../facts/events.js';
import type { Facts, VenueView } from '../facts/facts.js';
import { Ledger } from '../facts/ledger.js';
import type { OrderRecord } from '../facts/order-record.js';
import type { Invariant, Violation } from '../invariants/invariant.js';
import { isPending } from '../invariants/state-mismatch.js';
import { addCounts, type Counts, noCounts } from '../invariants/tally.js';
import { RunningHash } from '../kernel/hash.js';
import { MetricsRecorder } from '../metrics/metrics.js';
import { Tally } from '../metrics/venue-metrics.js';
import type { Action, MessageFault } from '../scenario/action.js';
import type { Metrics } from '../scenario/metric-names.js';
import type { Latencies, ScenarioSettings } from '../scenario/resolve.js';
import type { Expectation } from '../scenario/scenario.js';
import { type TraceEntry, tracer } from '../trace/trace.js';
import { traceHasher } from '../trace/trace-hash.js';
import type { VenueOrder } from '../venue/venue-order.js';
import { checkExpectation } from './expectations.js';
import { Judge, type NotChecked } from './judge.js';
import { livenessBoundNs } from './liveness-bound.js';
import { Referee, UNSEEN_GATEWAY } from './referee.js';

export type { NotChecked };

export interface ChecksSetup {
  readonly clock: Facts['clock'];
  readonly venue: VenueView;
  readonly rules: VenueRules;
  readonly settings: ScenarioSettings;
  /** The network's latencies now. A step can change them. */
  latencies(): Latencies;
  /** Set if the client is a real program, of which only its messages can be seen, each up to `jitterNs` late. */
  readonly wireOnly?: { readonly jitterNs: number } | undefined;
  /** In place of all of them. */
  readonly invariants?: readonly Invariant[] | undefined;
  /** Recompute the running sums, and throw if one is wrong. */
  readonly assertsSums?: boolean | undefined;
  readonly trace?: ((entry: TraceEntry) => void) | undefined;
  readonly observe?: ((facts: Facts) => Observer) | undefined;
}

/** Is told of all that happens in a run. It keeps the facts, and passes each event to the invariants and the metrics. */
export class Checks {
  readonly facts: Facts & { gateway: Gateway | null };
  /** When an order last changed at the venue. */
  changedAtNs = 0;
  private readonly observers: Observers;
  private readonly judge: Judge;
  private readonly referee: Referee | null;
  private readonly recorder: MetricsRecorder;
  private readonly venueTally: Tally;
  private readonly hash = new RunningHash();
  private currentOrder: OrderRecord | undefined;

  constructor(private readonly setup: ChecksSetup) {
    const { clock, venue, rules, settings, wireOnly } = setup;
    const ledger = new Ledger(rules, clock);
    const facts = { clock, venue, rules, settings, ledger, gateway: wireOnly ? UNSEEN_GATEWAY : null } as Facts;
    this.facts = facts;
    this.referee = wireOnly === undefined ? null : new Referee(facts, wireOnly.jitterNs);
    this.observers = this.referee?.observers ?? new Observers();
    this.judge = this.referee?.judge ?? new Judge(facts, this.observers);
    Object.assign(facts, { delivered: new DeliveredView(ledger, clock, this.observers.notify) });
    this.recorder = new MetricsRecorder(facts);
    this.venueTally = new Tally(facts);
    if (this.referee === null) return;
    this.observers.add(this.venueTally.observer());
    if (setup.observe !== undefined) this.observers.add(setup.observe(facts));
    this.referee.start();
  }

  // What happens at the gateway's port.

  gatewayStarted(gateway: Gateway, isRestart: boolean): void {
    const { facts, observers, setup } = this;
    facts.gateway = gateway;
    if (isRestart) {
      observers.notify.restarted();
      return;
    }
    if (setup.trace !== undefined) observers.add(tracer(facts, setup.trace));
    observers.add(traceHasher(this.hash, facts.clock), ...this.recorder.observers());
    this.judge.watch(gateway, setup.invariants);
    if (setup.observe !== undefined) observers.add(setup.observe(facts));
  }

  gatewayCrashed(): void {
    this.facts.gateway = null;
    this.facts.delivered.crashed();
    this.observers.notify.crashed();
  }

  /** The gateway has thrown, hung or died, so its views are not read again. */
  gatewayFailed(message: string): void {
    this.facts.gateway = null;
    this.judge.fail('gateway-error', message);
  }

  /** A step is about to make this intent, and expects the gateway to refuse it. */
  expectsRefusal(intent: Intent): void {
    this.observers.notify.expectsRefusal(intent);
  }

  /** An intent is about to reach the gateway, or to be refused for it because it is down. */
  intended(intent: Intent): void {
    this.currentOrder = this.facts.ledger.intended(intent);
    this.facts.delivered.intentInHand = intent;
    this.observers.notify.intended(intent, this.currentOrder);
  }

  decided(intent: Intent, result: IntentResult): void {
    const order = this.currentOrder;
    this.facts.delivered.intentInHand = null;
    this.observers.notify.decided(intent, result, order);
    if (result !== 'sent' && order?.intent === intent) this.facts.ledger.refused(order);
    this.reacted();
  }

  /** A message is about to reach the gateway. */
  delivering(message: Inbound): void {
    const { ledger, venue, delivered } = this.facts;
    if ((message.kind === 'linkDown' || message.kind === 'linkUp') && venue.profile.ordered) ledger.connectionLost();
    this.currentOrder = delivered.hear(message);
  }

  /** The gateway's `receive` or `timer` has returned. */
  reacted(): void {
    const order = this.currentOrder;
    this.currentOrder = undefined;
    this.observers.notify.reacted(order);
  }

  sent(request: Request): void {
    const order = this.orderOf(request);
    this.observers.notify.sent(request, order, order !== undefined && this.facts.ledger.sent(request, order));
  }

  alerted(alert: Alert): void {
    this.observers.notify.alerted(alert);
  }

  /**
   * Whether a request, which has yet to be passed to `sent`, is the first to carry out an intent: the current one, or in
   * a timer one that the gateway queued. A retry can go out in the same turn, and must not set off a mid-send crash.
   */
  carriesOutIntent(request: Request, isInTimer: boolean): boolean {
    const order = this.orderOf(request);
    if (isInTimer) {
      if (order === undefined) return false;
      if (request.kind === 'cancel') return !order.wasCancelSent;
      const hasReplaces = Boolean(order.asks?.length);
      return request.kind === 'new' ? order.firstId === null || hasReplaces : request.kind === 'replace' && hasReplaces;
    }
    const intent = this.facts.delivered.intentInHand;
    if (intent === null || isQuery(request)) return false;
    if (intent.kind !== 'cancelAll' && intent.kind !== 'kill') return order?.key === intent.order;
    return request.kind === 'massCancel' || (request.kind === 'cancel' && order?.mustClose === false);
  }

  // What the gateway's session writes, and is about to read.

  wrote(frame: ClientFrame): void {
    this.observers.notify.wrote(frame);
  }

  read(frame: VenueFrame): void {
    this.observers.notify.read(frame);
  }

  // What crosses the venue's socket. Only for `wireOnly`.

  arrived(frame: WireFrame<WireRequest>): void {
    this.referee?.arrived(frame);
    this.venueTally.arrived(frame);
  }

  /** `isStillConnected` tells whether the connection that the frame was written to is still the client's. */
  written(frame: WireFrame<WireMessage>, isStillConnected: () => boolean): void {
    this.referee?.written(frame, isStillConnected);
  }

  // What happens inside the venue.

  /** The venue is about to deal with a request. */
  handling(request: Request & WireFields): void {
    this.referee?.handling(request);
  }

  handled(request: Request, arrivedAtNs: number): void {
    // With only the wire in sight, the ledger learns of a request as the venue takes it, so nothing is in flight after.
    if (this.referee !== null) this.facts.ledger.connectionLost();
    else {
      this.facts.ledger.handled(request);
      this.observers.notify.handled(request, arrivedAtNs);
    }
  }

  /** `report` is `null` if the order was rejected. */
  changed(venueOrder: VenueOrder, report: OrderReport | null, addedOpenQty: number, addedFilledQty: number): void {
    if (this.referee !== null) {
      this.referee.changed(venueOrder, report, addedOpenQty, addedFilledQty);
      return;
    }
    const order = this.facts.ledger.changed(venueOrder, report, addedOpenQty, addedFilledQty);
    if (order === undefined) return;
    this.observers.notify.changed(order, report, addedFilledQty);
    this.changedAtNs = this.facts.clock.nowNs;
  }

  /** The venue has made a report or an answer. A stall may hold it before it is `sequenced`. */
  said(message: VenueMessage): void {
    this.observers.notify.said(message);
  }

  sequenced(message: VenueMessage): void {
    if (this.referee === null) this.observers.notify.sequenced(message);
  }

  /** Of what the venue has sequenced, it can now be sure to replay only the last `keptCount`. */
  forgot(keptCount: number): void {
    if (this.referee === null) this.observers.notify.forgot(keptCount);
  }

  // What the scenario does.

  /** An action other than an intent takes effect. */
  stepped(action: Action): void {
    this.observers.notify.stepped(action);
  }

  faultInjected(fault: MessageFault, message: { readonly kind: string }): void {
    this.observers.notify.faultInjected(fault, message);
  }

  /** With only the wire in sight, `findOrder` says which of the client's orders a name stands for. */
  expect(expectation: Expectation, findOrder: (id: string) => VenueOrder | undefined): void {
    if (this.referee === null) {
      checkExpectation({ ...this.facts, judge: this.judge }, this.recorder, expectation);
      return;
    }
    const { states = {}, ...metrics } = expectation;
    for (const [id, expected] of Object.entries(states)) {
      const order = findOrder(id);
      const state = order?.status === 'open' ? (order.cumQty > 0 ? 'partial' : 'live') : order?.status;
      if (isPending(expected)) this.skip('expect.states', 'a venue cannot see a pending state');
      else if (state !== expected)
        this.fail('expect', `expected ${id} ${expected}, and it ${state ? `is ${state}` : 'never came'}`, id);
    }
    checkExpectation({ ...this.facts, judge: this.judge }, this.venueTally, metrics);
  }

  fail(check: string, message: string, order?: OrderKey): void {
    this.judge.fail(check, message, order);
  }

  skip(check: string, reason: string): void {
    this.judge.skip(check, reason);
  }

  // What the run reads in order to go on. None of it may depend on which invariants there are.

  /** The venue's order for the strategy's name. */
  venueOrderOf(key: OrderKey): VenueOrder | undefined {
    return this.facts.ledger.withKey(key)?.venueOrder ?? undefined;
  }

  /** Calls the listener whenever the gateway is about to be told that an order is closed. */
  onOrderEnded(listener: (key: OrderKey) => void): void {
    this.observers.add({ ended: ({ key }) => listener(key) });
  }

  get wasKilled(): boolean {
    return this.facts.ledger.wasKilled;
  }

  /** Whether the gateway has nothing left to do or to learn. */
  get isAtRest(): boolean {
    return this.judge.isSettled;
  }

  /** The longest that the venue's time-outs, backoffs and bans can keep a right gateway waiting. */
  livenessBoundNs(): number {
    // The gateway may ask after each order that only a list of open orders has shown to be gone.
    const believedCount = this.judge.grounds?.refusals.believed.orderCount() ?? 0;
    return livenessBoundNs(
      this.facts,
      this.setup.latencies(),
      Math.max(this.facts.ledger.active.length, believedCount),
    );
  }

  // The end, and the outcome.

  /** Settling is over. Unless the run `isSettled`, it ran out of time, and whatever is outstanding is a violation. */
  finish(isSettled: boolean): void {
    if (this.referee !== null) {
      this.referee.finish();
      return;
    }
    if (!isSettled && this.judge.isSettled)
      this.fail('stuck-pending', 'orders were still going back and forth when settling ran out of time');
    else if (!isSettled) this.judge.failUnsettled();
    this.judge.settled();
  }

  get violations(): Violation[] {
    return this.referee?.violations ?? this.judge.violations;
  }

  get notChecked(): NotChecked[] {
    return this.judge.notChecked;
  }

  get traceHash(): string {
    return this.hash.toString();
  }

  /** The orders that the venue did not reject. Only for `wireOnly`. */
  get acceptedCount(): number {
    return this.venueTally.acceptedCount;
  }

  /** With only the wire in sight, just the metrics that a venue can see are there. */
  metrics(): Metrics {
    return this.referee === null ? this.recorder.read() : (this.venueTally.read() as Metrics);
  }

  /** A copy of the counts of refusals and exemptions so far. */
  counts(): Counts {
    return addCounts(noCounts(), this.judge.tally.counts);
  }

  private orderOf(request: Request): OrderRecord | undefined {
    const { ledger } = this.facts;
    if (request.kind === 'new') return ledger.withKey(request.order);
    const isAboutOrder = request.kind === 'cancel' || request.kind === 'replace' || request.kind === 'queryStatus';
    return isAboutOrder ? ledger.withId(request.id) : undefined;
  }
}
