import type { WireId } from '../../src/protocol/basics.js';
import type { Request } from '../../src/protocol/requests.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import { idFromText } from '../../src/wire/messages.js';
import { type Protocol, rulesOn } from '../../src/wire/protocols.js';
import { Checks } from '../checks/checks.js';
import { type Chooser, seededChooser } from '../kernel/chooser.js';
import type { Scheduler } from '../kernel/scheduler.js';
import { FaultInjector } from '../network/fault-injector.js';
import { Network } from '../network/network.js';
import { Activity } from '../nodes/activity.js';
import { startMarket, startTape } from '../nodes/market.js';
import { Script } from '../nodes/script.js';
import { latenciesOf, rulesOf, type ScenarioSettings, settingsOf } from '../scenario/resolve.js';
import {
  type Expectation,
  impliedSymbol,
  listOf,
  type Scenario,
  type Step,
  tradedSymbols,
} from '../scenario/scenario.js';
import type { VenueOrder } from '../venue/venue-order.js';
import { Describer } from './describer.js';
import { isClientStep, wireProfileOf } from './live-scenario.js';
import type { RealTime } from './real-time.js';
import { WireVenue } from './wire-venue.js';

export interface LiveWorldOptions {
  readonly protocol: Protocol;
  readonly seed: number;
  readonly jitterNs: number;
}

/** The simulated world without its gateway and strategy, whose places a real client takes. */
export class LiveWorld {
  readonly clock: Scheduler;
  readonly seed: number;
  readonly rules: VenueRules;
  readonly settings: ScenarioSettings;
  readonly checks: Checks;
  readonly chooser: Chooser;
  readonly script: Script = new Script(this);
  readonly planted: FaultInjector;
  readonly network: Network;
  readonly describer: Describer;
  readonly venue: WireVenue;
  readonly activity: Activity;
  /** The scenario's steps that are played. */
  readonly steps: readonly Step[];
  /** A scenario's expectations are about its own orders, if it has any. */
  private readonly hasOwnOrders: boolean;
  /** The ids of the scenario's `new` steps stand for the client's orders, in order of arrival. */
  private readonly unusedNames: string[];
  private readonly namedIds = new Map<string, WireId>();

  constructor(
    private readonly scenario: Scenario,
    time: RealTime,
    { protocol, seed, jitterNs }: LiveWorldOptions,
  ) {
    const { clock } = time;
    const { steps = [], network } = scenario;
    const profile = wireProfileOf(scenario, protocol);
    this.clock = clock;
    this.seed = seed;
    this.rules = rulesOn(protocol, rulesOf(scenario, profile));
    this.settings = settingsOf(scenario);
    this.steps = steps.filter((step) => !isClientStep(step));
    this.hasOwnOrders = this.steps.length < steps.length || scenario.strategy !== undefined;
    this.unusedNames = [...new Set(steps.flatMap((step) => step.new?.id ?? []))];
    this.chooser = seededChooser(seed);
    this.activity = new Activity(clock, () => {});
    this.planted = new FaultInjector(this.chooser, {
      triggered: (step) => this.script.triggered(step),
      sprang: (step) => this.script.sprang(step),
    });
    // The real network has its own latency, so only what the scenario asks for is added.
    const latencies = latenciesOf({
      network: { ...network, toVenue: network?.toVenue ?? 0, fromVenue: network?.fromVenue ?? 0 },
    });
    this.network = new Network(clock, latencies, this.chooser, true, this.planted);
    this.describer = new Describer(protocol, time, (id) => this.venue.engine.find(id));
    const wire = { protocol, clock, describer: this.describer, handling: (request: Request) => this.handling(request) };
    this.venue = new WireVenue(wire, profile, clock, this.network, this.planted, {
      changed: (order, report, addedOpenQty, addedFilledQty) => {
        if (report !== null) this.describer.changed(order, report);
        this.checks.changed(order, report, addedOpenQty, addedFilledQty);
      },
      handled: (request, arrivedAtNs) => this.checks.handled(request, arrivedAtNs),
      said: (message) => this.checks.said(message),
      sequenced: () => {},
      forgot: () => {},
    });
    for (const symbol of tradedSymbols(scenario)) this.venue.symbols.add(symbol);
    const { venue, rules, settings } = this;
    this.checks = new Checks({ clock, venue, rules, settings, latencies: () => latencies, wireOnly: { jitterNs } });
    if (protocol === 'ouch') this.venue.sayOnWire({ kind: 'aside' });
  }

  get symbols(): ReadonlySet<string> {
    return this.venue.symbols.size === 0 ? new Set([this.impliedSymbol]) : this.venue.symbols;
  }

  /** The first symbol that the client has traded. */
  get impliedSymbol(): string {
    return this.checks.facts.ledger.accounts[0]?.symbol ?? impliedSymbol(this.venue.symbols);
  }

  /** Sets the steps and the counterparty going. Their times count from now, and they go on until the run is stopped. */
  start(): void {
    this.activity.begin();
    this.script.start(this.steps.map((step) => ({ ...step, at: this.clock.nowNs + (step.at ?? 0) })));
  }

  readonly findOrder = (id: string): VenueOrder | undefined =>
    this.venue.engine.find(this.namedIds.get(id) ?? idFromText(id));

  expect(expectation: Expectation): void {
    if (this.hasOwnOrders) this.checks.skip('expect', "it was written for the scenario's own orders");
    else this.checks.expect(expectation, this.findOrder);
  }

  private handling(request: Request): void {
    const isFirstOrder = request.kind === 'new' && this.checks.facts.ledger.accounts.length === 0;
    if (request.kind === 'new' && !this.venue.desk.reusesId(request)) {
      const name = this.unusedNames.shift();
      if (name !== undefined) this.namedIds.set(name, request.id);
    }
    this.checks.handling(request);
    // Only now is it known what a counterparty that names no symbol should trade. Before, it had no one to trade with.
    if (isFirstOrder) this.startMarkets();
  }

  private startMarkets(): void {
    for (const [index, spec] of listOf(this.scenario.market).entries()) {
      const tape = spec.tape?.map((trade) => ({ ...trade, at: this.clock.nowNs + trade.at }));
      if (tape === undefined) startMarket(this, spec, `market.${index}`);
      else startTape(this, { ...spec, tape }, new Set(tape.flatMap(({ symbol }) => symbol ?? [])), Infinity);
    }
  }
}
