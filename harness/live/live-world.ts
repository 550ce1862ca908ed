import type { WireId } from '../../src/protocol/basics.js';
import type { Request } from '../../src/protocol/requests.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import { idFromText } from '../../src/wire/messages.js';
import { type Protocol, rulesOn } from '../../src/wire/protocols.js';
import type { Judge } from '../invariants/judge.js';
import { isPending } from '../invariants/state-mismatch.js';
import type { Scheduler } from '../kernel/scheduler.js';
import { Hearsay } from '../record/hearsay.js';
import { Ledger } from '../record/ledger.js';
import type { Observers } from '../record/observer.js';
import { latenciesOf, type ScenarioSettings, settingsOf } from '../scenario/resolve.js';
import {
  type Expectation,
  impliedSymbol,
  listOf,
  type Scenario,
  type Step,
  tradedSymbols,
} from '../scenario/scenario.js';
import { publishedRules } from '../venue/profiles/profile.js';
import type { VenueOrder } from '../venue/venue-order.js';
import { Activity } from '../world/activity.js';
import { checkExpectation } from '../world/expectations.js';
import { startMarket, startTape } from '../world/market.js';
import { Network } from '../world/network.js';
import { Planted } from '../world/planted.js';
import { Script } from '../world/script.js';
import { Describer } from './describer.js';
import { isClientStep, wireProfileOf } from './live-scenario.js';
import type { RealTime } from './real-time.js';
import { Referee, UNSEEN_GATEWAY } from './referee.js';
import { Tally } from './tally.js';
import { WireVenue } from './wire-venue.js';

export interface LiveWorldOptions {
  readonly protocol: Protocol;
  readonly seed: number;
  readonly jitterNs: number;
}

/** The simulated world without its gateway and strategy, whose places a real client takes. */
export class LiveWorld {
  readonly gateway = UNSEEN_GATEWAY;
  readonly clock: Scheduler;
  readonly seed: number;
  readonly rules: VenueRules;
  readonly settings: ScenarioSettings;
  readonly referee: Referee;
  readonly judge: Judge;
  readonly observers: Observers;
  readonly tally: Tally = new Tally(this);
  readonly script: Script = new Script(this);
  readonly ledger: Ledger;
  readonly hearsay: Hearsay;
  readonly planted: Planted;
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
    this.rules = rulesOn(protocol, publishedRules(profile));
    this.settings = settingsOf(scenario);
    this.steps = steps.filter((step) => !isClientStep(step));
    this.hasOwnOrders = this.steps.length < steps.length || scenario.strategy !== undefined;
    this.unusedNames = [...new Set(steps.flatMap((step) => step.new?.id ?? []))];
    this.referee = new Referee(this, jitterNs);
    this.judge = this.referee.judge;
    this.observers = this.referee.observers;
    // What the client has been told cannot be seen from here, so the venue is never asked to forget an order early.
    this.ledger = new Ledger(this.rules, clock, () => {});
    this.hearsay = new Hearsay(this.ledger, clock, this.observers.notify);
    this.activity = new Activity(clock, () => {});
    this.planted = new Planted(seed, {
      triggered: (step) => this.script.triggered(step),
      sprang: (step) => this.script.sprang(step),
    });
    // The real network has its own latency, so only what the scenario asks for is added.
    const latencies = latenciesOf({
      network: { ...network, toVenue: network?.toVenue ?? 0, fromVenue: network?.fromVenue ?? 0 },
    });
    this.network = new Network(clock, latencies, seed, true, this.planted);
    this.describer = new Describer(protocol, time, (id) => this.venue.engine.find(id));
    const wire = { protocol, clock, describer: this.describer, handling: (request: Request) => this.handling(request) };
    this.venue = new WireVenue(wire, profile, clock, this.network, this.planted, {
      changed: (order, report, addedOpenQty, addedFilledQty) => {
        if (report !== null) this.describer.changed(order, report);
        this.referee.changed(order, report, addedOpenQty, addedFilledQty);
      },
      // The ledger is told of a request only as the desk takes it, so afterwards nothing is on its way.
      handled: () => this.ledger.connectionLost(),
      said: (message) => this.observers.notify.said(message),
      sequenced: () => {},
      forgot: () => {},
    });
    for (const symbol of tradedSymbols(scenario)) this.venue.symbols.add(symbol);
    this.observers.add(this.tally.observer());
    this.referee.start();
    if (protocol === 'ouch') this.venue.sayOnWire({ kind: 'aside' });
  }

  get symbols(): ReadonlySet<string> {
    return this.venue.symbols.size === 0 ? new Set([this.impliedSymbol]) : this.venue.symbols;
  }

  /** The first symbol that the client has traded. */
  get impliedSymbol(): string {
    return this.ledger.accounts[0]?.symbol ?? impliedSymbol(this.venue.symbols);
  }

  /** Sets the steps and the counterparty going. Their times count from now, and they go on until the run is stopped. */
  start(): void {
    this.activity.begin();
    this.script.start(this.steps.map((step) => ({ ...step, at: this.clock.nowNs + (step.at ?? 0) })));
  }

  readonly findOrder = (id: string): VenueOrder | undefined =>
    this.venue.engine.find(this.namedIds.get(id) ?? idFromText(id));

  expect({ states = {}, ...metrics }: Expectation): void {
    if (this.hasOwnOrders) {
      this.judge.skip('expect', "it was written for the scenario's own orders");
      return;
    }
    for (const [id, expected] of Object.entries(states)) {
      const order = this.findOrder(id);
      const state = order?.status === 'open' ? (order.cumQty > 0 ? 'partial' : 'live') : order?.status;
      if (isPending(expected)) this.judge.skip('expect.states', 'a venue cannot see a pending state');
      else if (state !== expected)
        this.judge.fail('expect', `expected ${id} ${expected}, and it ${state ? `is ${state}` : 'never came'}`, id);
    }
    checkExpectation(this, this.tally, metrics);
  }

  private handling(request: Request): void {
    const isFirstOrder = request.kind === 'new' && this.ledger.accounts.length === 0;
    if (request.kind === 'new' && !this.venue.desk.reusesId(request)) {
      const name = this.unusedNames.shift();
      if (name !== undefined) this.namedIds.set(name, request.id);
    }
    this.referee.handling(request);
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
