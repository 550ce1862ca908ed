import type { Intent } from '../../src/protocol/intents.js';
import type { Gateway } from '../../src/protocol/port.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import { Checks, type ChecksSetup } from '../checks/checks.js';
import { type Chooser, seededChooser } from '../kernel/chooser.js';
import { Scheduler } from '../kernel/scheduler.js';
import { FaultInjector } from '../network/fault-injector.js';
import { Network } from '../network/network.js';
import { Activity } from '../nodes/activity.js';
import { type Asker, GatewayHost } from '../nodes/gateway-host.js';
import { startMarket, startTape } from '../nodes/market.js';
import { Script, type ScriptStage } from '../nodes/script.js';
import type { Stage } from '../nodes/stage.js';
import { startFlood } from '../nodes/strategies/flood.js';
import { startQuoter } from '../nodes/strategies/quoter.js';
import type { Subject } from '../nodes/subject.js';
import { actionOf, type MessageFault } from '../scenario/action.js';
import { latenciesOf, profileOf, rulesOf, type ScenarioSettings, settingsOf } from '../scenario/resolve.js';
import { type Expectation, impliedSymbol, listOf, type Scenario, tradedSymbols } from '../scenario/scenario.js';
import { Venue, type VenueWatcher } from '../venue/venue.js';
import type { VenueOrder } from '../venue/venue-order.js';
import { Settling } from './settling.js';

export interface WorldOptions extends Pick<ChecksSetup, 'trace' | 'observe' | 'invariants' | 'assertsSums'> {
  readonly subject: Subject;
  readonly seed: number;
  readonly chooser?: Chooser | undefined;
  readonly keepsStore: boolean;
  settled(isSettled: boolean): void;
}

/** Wires the parts of one run together. */
export class World implements Stage, ScriptStage {
  readonly clock = new Scheduler();
  readonly checks: Checks;
  readonly chooser: Chooser;
  readonly script: Script = new Script(this);
  readonly seed: number;
  readonly rules: VenueRules;
  readonly settings: ScenarioSettings;
  readonly symbols: ReadonlySet<string>;
  readonly impliedSymbol: string;
  readonly planted: FaultInjector;
  readonly network: Network;
  readonly venue: Venue;
  readonly host: GatewayHost;
  readonly activity: Activity;
  readonly settling: Settling;
  private lastOrderKey = 0;

  constructor(
    private readonly scenario: Scenario,
    { subject, seed, keepsStore, settled, chooser = seededChooser(seed), ...watching }: WorldOptions,
  ) {
    const { clock } = this;
    this.chooser = chooser;
    const profile = profileOf(scenario.venue);
    this.seed = seed;
    this.rules = rulesOf(scenario, profile);
    this.settings = settingsOf(scenario);
    this.symbols = tradedSymbols(scenario);
    this.impliedSymbol = impliedSymbol(this.symbols);
    this.planted = new FaultInjector(chooser, {
      triggered: (step) => this.script.triggered(step),
      sprang: (step, _how, message) => {
        this.script.sprang(step);
        this.settling.faultStruck(step.reject?.retryAfter ?? step.duplicate?.after ?? 0);
        this.checks.faultInjected(actionOf(step) as MessageFault, message);
      },
    });
    this.network = new Network(clock, latenciesOf(scenario), chooser, profile.ordered, this.planted);
    this.venue = new Venue(profile, clock, this.network, this.planted, this.venueWatcher());
    const { venue, rules, settings } = this;
    this.checks = new Checks({ ...watching, clock, venue, rules, settings, latencies: () => this.network.latencies });
    this.host = new GatewayHost(this, this.network, this.checks, {
      rejected: (reject) => this.settling.warned(reject),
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
    this.checks.expect(expectation, this.findOrder);
  }

  readonly findOrder = (id: string): VenueOrder | undefined => this.checks.venueOrderOf(id);

  nextOrderKey(): number {
    return ++this.lastOrderKey;
  }

  private venueWatcher(): VenueWatcher {
    return {
      changed: (order, report, addedOpenQty, addedFilledQty) =>
        this.checks.changed(order, report, addedOpenQty, addedFilledQty),
      handled: (request, arrivedAtNs) => this.checks.handled(request, arrivedAtNs),
      said: (message) => this.checks.said(message),
      sequenced: (message) => this.checks.sequenced(message),
      forgot: (keptCount) => this.checks.forgot(keptCount),
    };
  }
}
