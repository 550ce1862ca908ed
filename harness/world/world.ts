import type { Intent } from '../../src/protocol/intents.js';
import type { Gateway } from '../../src/protocol/port.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import { Judge } from '../invariants/judge.js';
import { Scheduler } from '../kernel/scheduler.js';
import { Hearsay } from '../record/hearsay.js';
import { Ledger } from '../record/ledger.js';
import { MetricsRecorder } from '../record/metrics.js';
import { Observers } from '../record/observer.js';
import { latenciesOf, profileOf, type ScenarioSettings, settingsOf } from '../scenario/resolve.js';
import { type Expectation, impliedSymbol, listOf, type Scenario, tradedSymbols } from '../scenario/scenario.js';
import { publishedRules } from '../venue/profiles/profile.js';
import { Venue, type VenueWatcher } from '../venue/venue.js';
import type { VenueOrder } from '../venue/venue-order.js';
import { Activity } from './activity.js';
import { checkExpectation } from './expectations.js';
import { type Asker, GatewayHost } from './gateway-host.js';
import { startMarket, startTape } from './market.js';
import { Network } from './network.js';
import { patienceNs } from './patience.js';
import { Planted } from './planted.js';
import { Script, type ScriptStage } from './script.js';
import { Settling } from './settling.js';
import type { Stage } from './stage.js';
import { startFlood } from './strategies/flood.js';
import { startQuoter } from './strategies/quoter.js';
import type { Subject } from './subject.js';

export interface WorldOptions {
  readonly subject: Subject;
  readonly seed: number;
  readonly keepsStore: boolean;
  settled(isSettled: boolean): void;
}

/** Wires the parts of one run together. */
export class World implements Stage, ScriptStage {
  readonly clock = new Scheduler();
  readonly observers = new Observers();
  readonly judge: Judge = new Judge(this, this.observers);
  readonly metrics: MetricsRecorder = new MetricsRecorder(this);
  readonly script: Script = new Script(this);
  readonly seed: number;
  readonly rules: VenueRules;
  readonly settings: ScenarioSettings;
  readonly symbols: ReadonlySet<string>;
  readonly impliedSymbol: string;
  readonly ledger: Ledger;
  readonly hearsay: Hearsay;
  readonly planted: Planted;
  readonly network: Network;
  readonly venue: Venue;
  readonly host: GatewayHost;
  readonly activity: Activity;
  readonly settling: Settling;
  private lastOrderKey = 0;

  constructor(
    private readonly scenario: Scenario,
    { subject, seed, keepsStore, settled }: WorldOptions,
  ) {
    const { clock } = this;
    const { notify } = this.observers;
    const profile = profileOf(scenario.venue);
    this.seed = seed;
    this.rules = publishedRules(profile);
    this.settings = settingsOf(scenario);
    this.symbols = tradedSymbols(scenario);
    this.impliedSymbol = impliedSymbol(this.symbols);
    this.ledger = new Ledger(this.rules, clock, (order) => this.venue.engine.release(order));
    this.hearsay = new Hearsay(this.ledger, clock, notify);
    this.planted = new Planted(seed, {
      triggered: (step) => this.script.triggered(step),
      sprang: (step, how, message) => {
        this.script.sprang(step);
        this.settling.faultStruck(step.reject?.retryAfter ?? step.duplicate?.after ?? 0);
        notify.tampered(how, message, step);
      },
    });
    this.network = new Network(clock, latenciesOf(scenario), seed, profile.ordered, this.planted);
    this.venue = new Venue(profile, clock, this.network, this.planted, this.venueWatcher());
    this.host = new GatewayHost(this, this.network, notify, {
      subject,
      options: scenario.gateway?.options ?? {},
      keepsStore,
    });
    this.network.join(this.host.session, this.venue);
    this.settling = new Settling(this, this.network, settled);
    this.activity = new Activity(clock, () => {
      this.planted.stopChance();
      this.settling.start();
    });
  }

  get gateway(): Gateway | null {
    return this.host.gateway;
  }

  /** Sets the steps, the strategies and the counterparty going. */
  start(): void {
    const { steps = [], strategy, market, duration } = this.scenario;
    this.observers.add({ warned: (message) => this.settling.warned(message) });
    this.venue.session.assumeLoggedIn();
    this.script.start(steps);
    for (const [index, spec] of listOf(strategy).entries()) {
      const untilNs = duration ?? Number.POSITIVE_INFINITY;
      if (spec.kind === 'flood') startFlood(this, spec, untilNs);
      else startQuoter(this, spec, `strategy.${index}`, untilNs);
    }
    for (const [index, spec] of listOf(market).entries()) {
      if (spec.tape === undefined) startMarket(this, spec, `market.${index}`);
      else startTape(this, spec, this.symbols, duration ?? Number.POSITIVE_INFINITY);
    }
    this.activity.begin();
    this.clock.at(listOf(strategy).length === 0 ? (duration ?? 0) : 0, this.activity.end);
  }

  ask(intent: Intent, asker: Asker): void {
    this.host.ask(intent, asker);
  }

  expect(expectation: Expectation): void {
    checkExpectation(this, this.metrics, expectation);
  }

  readonly findOrder = (id: string): VenueOrder | null | undefined => this.ledger.withKey(id)?.venueOrder;

  nextOrderKey(): number {
    return ++this.lastOrderKey;
  }

  patienceNs(): number {
    // The gateway may ask after each order that only a list of open orders has shown to be gone.
    const believedCount = this.judge.grounds?.refusals.believed.orderCount() ?? 0;
    return patienceNs(this, this.network.latencies, Math.max(this.ledger.active.length, believedCount));
  }

  private venueWatcher(): VenueWatcher {
    const { ledger } = this;
    const { notify } = this.observers;
    return {
      changed: (venueOrder, report, addedOpenQty, addedFilledQty) => {
        const order = ledger.changed(venueOrder, report, addedOpenQty, addedFilledQty);
        if (order !== undefined) notify.changed(order, report, addedFilledQty);
      },
      handled: (request, arrivedAtNs) => {
        ledger.handled(request);
        notify.handled(request, arrivedAtNs);
      },
      said: (message) => notify.said(message),
      sequenced: (message) => notify.sequenced(message),
      forgot: (keptCount) => notify.forgot(keptCount),
    };
  }
}
