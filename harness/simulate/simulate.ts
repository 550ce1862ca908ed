import type { Gateway } from '../../src/protocol/port.js';
import type { NotChecked } from '../checks/checks.js';
import type { Observer } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import { InputError } from '../formats/input-error.js';
import type { Invariant, Violation } from '../invariants/invariant.js';
import { type Counts, neverSent } from '../invariants/tally.js';
import type { Chooser } from '../kernel/chooser.js';
import { probe } from '../nodes/probe.js';
import { BUNDLED_GATEWAY, GatewayError, type Subject } from '../nodes/subject.js';
import { featuresOf } from '../scenario/features.js';
import { type Metrics, REFUSAL_METRICS } from '../scenario/metric-names.js';
import { DEFAULT_SEED, type Expectation, listOf, type Scenario } from '../scenario/scenario.js';
import type { TraceEntry } from '../trace/trace.js';
import { World } from './world.js';

export interface SimulateOptions {
  /** The bundled gateway, if left out. */
  readonly gateway?: Subject | undefined;
  /** In place of the scenario's. */
  readonly seed?: number | undefined;
  /** Is given each entry of the trace. Without it none is made. */
  readonly trace?: ((entry: TraceEntry) => void) | undefined;
  /** Sees everything that happens, up to the end of settling. */
  readonly observe?: ((run: Facts) => Observer) | undefined;
  /** Makes the choices that the scenario leaves open, in place of the seed. */
  readonly chooser?: Chooser | undefined;
  /** In place of all of them. */
  readonly invariants?: readonly Invariant[] | undefined;
  /** The venue and the ledger recompute their running sums, and throw if one is wrong. */
  readonly assertsSums?: boolean | undefined;
  /** Return what the gateway wrote to its store. */
  readonly keepStore?: boolean | undefined;
}

export interface RunResult {
  readonly name: string;
  /** Nothing was violated. That is a pass only if `neverSent` is empty too. */
  readonly ok: boolean;
  readonly seed: number;
  /** The same for the same version, scenario and seed, on any machine. */
  readonly traceHash: string;
  /** Each invariant's first, and every failed expectation, in order of time. */
  readonly violations: readonly Violation[];
  readonly metrics: Metrics;
  readonly notChecked: readonly NotChecked[];
  /** What the gateway refused, and the exemptions that it made use of. */
  readonly counts: Counts;
  /** The kinds of order that were asked for and never went out, such as "sell orders". The run says nothing of them. */
  readonly neverSent: readonly string[];
  /** The indexes of the steps that found nothing to act on, such as a `drop` that met no message. */
  readonly idleSteps: readonly number[];
  readonly stored?: readonly unknown[];
}

const DEFAULT_MAX_EVENTS = 2_000_000_000;
/** More turns than this with the clock standing still is a loop, beyond the intents that the steps themselves make. */
const TURNS_AT_ONCE_MAX = 200_000;

/** Runs one scenario against one gateway, and judges it. Every command that simulates comes through here. */
export async function simulate(scenario: Scenario, options: SimulateOptions = {}): Promise<RunResult> {
  const run = new Run(scenario, options);
  const play = async (): Promise<void> => {
    await run.world.host.start(false, (gateway) => run.begin(gateway));
    for (let waiting = run.advance(); waiting !== undefined; waiting = run.advance()) await waiting;
  };
  try {
    await (options.gateway?.supervise?.(play) ?? play());
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    run.world.checks.gatewayFailed(error.message);
  }
  return run.result();
}

class Run {
  readonly world: World;
  private readonly turnsAtOnceMax: number;
  private isOver = false;
  private turnsAtOnce = 0;
  private measured: Pick<RunResult, 'traceHash' | 'metrics' | 'counts' | 'stored'> | null = null;

  constructor(
    private readonly scenario: Scenario,
    private readonly options: SimulateOptions,
  ) {
    const { gateway: subject = BUNDLED_GATEWAY, seed = scenario.seed ?? DEFAULT_SEED, keepStore = false } = options;
    const steps = scenario.steps ?? [];
    const keepsStore = keepStore || steps.some((step) => step.crash !== undefined);
    this.world = new World(scenario, {
      ...options,
      subject,
      seed,
      keepsStore,
      settled: (isSettled) => this.settled(isSettled),
    });
    this.turnsAtOnceMax = steps.reduce((sum, step) => sum + 10 * (step.times ?? 1), TURNS_AT_ONCE_MAX);
  }

  begin(gateway: Gateway): void {
    const { world } = this;
    const missing = [...featuresOf(this.scenario)].filter((feature) => !gateway.declares.supports?.includes(feature));
    if (missing.length > 0) {
      const needs = `"${this.scenario.name ?? 'the scenario'}" needs ${missing.join(' and ')}`;
      throw new InputError(`${needs}, which the gateway does not list under declares.supports`);
    }
    world.checks.gatewayStarted(gateway, false);
    world.start();
  }

  /** Runs until the end, or until an asynchronous gateway has to be waited for. */
  advance(): Promise<void> | undefined {
    const { clock, host } = this.world;
    const maxEvents = this.scenario.maxEvents ?? DEFAULT_MAX_EVENTS;
    while (!this.isOver) {
      if (host.hasTurns) {
        if (++this.turnsAtOnce > this.turnsAtOnceMax) this.runAway('the gateway is in a loop that takes no time');
        const waiting = host.takeTurn();
        if (waiting !== undefined) return waiting;
      } else if (clock.eventCount >= maxEvents)
        this.runAway(
          `the run has not ended after ${maxEvents} events (messages, heartbeats and timers), which is its maxEvents`,
        );
      else {
        const beforeNs = clock.nowNs;
        if (!clock.runNext()) throw new Error('the run came to a stop before it had settled');
        if (clock.nowNs !== beforeNs) this.turnsAtOnce = 0;
      }
    }
    return undefined;
  }

  result(): RunResult {
    const { checks, script, seed } = this.world;
    const { traceHash, metrics, counts, ...stored } = this.measured ?? this.measure();
    const { violations, notChecked } = checks;
    const name = this.scenario.name ?? 'scenario';
    return {
      name,
      ok: violations.length === 0,
      seed,
      traceHash,
      violations,
      metrics,
      notChecked,
      counts,
      neverSent: neverSent(counts, () => mayTestRefusals(this.scenario)),
      idleSteps: script.idleSteps,
      ...stored,
    };
  }

  private settled(isSettled: boolean): void {
    const { world } = this;
    if (this.scenario.expect !== undefined) world.expect(this.scenario.expect);
    for (const index of world.script.idleSteps) {
      const step = this.scenario.steps?.[index];
      if ((step?.expect ?? step?.result) !== undefined)
        world.checks.fail('expect', `step ${index + 1} has something to check, and nothing set it off`);
    }
    this.measured = this.measure();
    const end = (): void => {
      this.isOver = true;
    };
    if (!isSettled || world.checks.wasKilled) end();
    else {
      world.planted.clear();
      world.host.afterNextSend(null);
      probe(world, Math.max(world.settling.deadlineNs, world.clock.nowNs + world.checks.livenessBoundNs()), end);
    }
  }

  private measure(): NonNullable<Run['measured']> {
    const { checks, host } = this.world;
    return {
      traceHash: checks.traceHash,
      metrics: checks.metrics(),
      counts: checks.counts(),
      ...(this.options.keepStore ? { stored: [...host.stored] } : {}),
    };
  }

  private runAway(message: string): void {
    this.world.checks.fail('runaway', message);
    this.measured ??= this.measure();
    this.isOver = true;
  }
}

/** Steps may be written to be refused. A strategy is meant to trade, unless the final `expect` says otherwise. */
function mayTestRefusals({ strategy, expect = {} }: Scenario): boolean {
  if (listOf(strategy).length === 0) return true;
  const least = (bound: Expectation['orders']): number => (typeof bound === 'object' ? bound.min : bound) ?? 0;
  return expect.orders === 0 || Object.values(REFUSAL_METRICS).some((name) => least(expect[name]) > 0);
}
