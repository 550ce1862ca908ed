import { SECOND_NS } from '../../src/protocol/basics.js';
import type { Intent } from '../../src/protocol/intents.js';
import type { FaultInjector } from '../network/fault-injector.js';
import type { Network } from '../network/network.js';
import { actionOf } from '../scenario/action.js';
import { DEFAULT_PRICE, DEFAULT_SYMBOL, type Expectation, repeatedId, type Step } from '../scenario/scenario.js';
import { describeIntent } from '../trace/describe.js';
import type { GatewayHost } from './gateway-host.js';
import type { Stage } from './stage.js';
import { actAtVenue, type VenueStage } from './venue-verbs.js';

/** `ask` and `host` are needed only for intents and crashes. */
export interface ScriptStage
  extends Pick<Stage, 'chooser' | 'activity' | 'checks'>,
    Partial<Pick<Stage, 'ask'>>,
    VenueStage {
  readonly network: Network;
  readonly planted: FaultInjector;
  readonly host?: GatewayHost;
  expect(expectation: Expectation): void;
}

interface Cue {
  readonly step: Step;
  readonly index: number;
  firings: number;
  hasActed: boolean;
}

const TAMPERINGS = ['drop', 'delay', 'duplicate', 'reject'] as const;

/** Plays a scenario's steps: each at its time, after its trigger, or at its rate. */
export class Script {
  private readonly cues = new Map<Step, Cue>();
  /** The price that each order last asked for, which a replace keeps unless it names another. */
  private readonly prices = new Map<string, number | null>();

  constructor(private readonly stage: ScriptStage) {}

  /** The indexes of the steps that found nothing to act on. */
  get idleSteps(): number[] {
    return [...this.cues.values()].flatMap(({ hasActed, index }) => (hasActed ? [] : [index]));
  }

  start(steps: readonly Step[]): void {
    for (const [index, given] of steps.entries()) {
      const step = this.cues.has(given) ? { ...given } : given;
      const cue: Cue = { step, index, firings: 0, hasActed: false };
      this.cues.set(step, cue);
      this.schedule(step.at ?? 0, step.on === undefined && step.rate === undefined ? this.fire : this.arm, cue);
    }
  }

  triggered(step: Step): void {
    this.schedule(this.stage.clock.nowNs + (step.on?.after ?? 0), this.fire, this.cues.get(step) as Cue);
  }

  sprang(step: Step): void {
    (this.cues.get(step) as Cue).hasActed = true;
  }

  private schedule(atNs: number, act: (cue: Cue) => void, cue: Cue): void {
    this.stage.activity.begin(atNs);
    this.stage.clock.at(atNs, this.perform, act, cue);
  }

  private readonly perform = (act: (cue: Cue) => void, cue: Cue): void => {
    act(cue);
    this.stage.activity.end();
  };

  private readonly arm = (cue: Cue): void => {
    const { clock, activity, planted, chooser } = this.stage;
    const { on, rate = 1, times } = cue.step;
    if (on !== undefined) {
      planted.awaitMessage(cue.step, on, on.nth ?? 1);
      return;
    }
    const gapNs = chooser.delays(`steps.${cue.index}.rate`, { exponential: SECOND_NS / rate });
    const draw = (): void => {
      if (!activity.isDrawing || cue.firings === times) return;
      this.act(cue);
      clock.at(clock.nowNs + gapNs(), draw);
    };
    clock.at(clock.nowNs + gapNs(), draw);
  };

  private readonly fire = (cue: Cue): void => {
    const { times = 1, every = 0 } = cue.step;
    this.act(cue);
    // A burst with no spacing is over before the next step at the same time begins.
    while (every === 0 && cue.firings < times) this.act(cue);
    if (cue.firings < times) this.schedule(this.stage.clock.nowNs + every, this.fire, cue);
  };

  private act(cue: Cue): void {
    const { step } = cue;
    const intent = this.intentOf(step, ++cue.firings);
    if (intent !== undefined) this.ask(intent, step);
    else this.stage.checks.stepped(actionOf(step));
    const how = intent === undefined ? TAMPERINGS.find((verb) => step[verb] !== undefined) : undefined;
    if (how !== undefined) this.stage.planted.plant(how, step, `steps.${cue.index}.chance.${cue.firings}`);
    else if (intent !== undefined || this.happen(cue)) cue.hasActed = true;
  }

  private ask(intent: Intent, { result: expected }: Step): void {
    const { activity, checks } = this.stage;
    if (expected !== undefined && expected !== 'sent') checks.expectsRefusal(intent);
    activity.begin();
    this.stage.ask?.(intent, (result) => {
      const order = 'order' in intent ? intent.order : undefined;
      if (result === 'sent' && 'price' in intent) this.prices.set(String(order), intent.price);
      if (expected !== undefined && (expected === 'refused' ? result === 'sent' : result !== expected)) {
        checks.fail(
          'expect',
          `expected "${expected}" for ${describeIntent(intent, String(order))}, got "${result}"`,
          order,
        );
      }
      activity.end();
    });
  }

  /** Returns false if it found nothing to act on, so far. */
  private happen(cue: Cue): boolean {
    const { stage } = this;
    const { expect, disconnect, crash, stall, halt, congest, latency } = cue.step;
    if (crash?.midSend) {
      stage.host?.afterNextSend(() => {
        cue.hasActed = true;
        this.crash(crash.for);
      });
      return false;
    }
    const { fill } = cue.step;
    if (fill?.onArrival && !stage.findOrder(fill.id)) {
      stage.venue.engine.greeters.add((order) => {
        if (stage.findOrder(fill.id) !== order) return false;
        cue.hasActed = actAtVenue(stage, cue.step);
        return true;
      });
      return false;
    }
    const lasting = disconnect ?? stall ?? halt;
    if (lasting !== undefined) stage.activity.outlast(stage.clock.nowNs + lasting.for);
    if (congest !== undefined) stage.activity.outlast(stage.clock.nowNs + congest.for + congest.by);
    if (expect !== undefined) stage.expect(expect);
    else if (latency !== undefined) stage.network.changeLatency(latency, `steps.${cue.index}.${cue.firings}`);
    else if (disconnect !== undefined) stage.network.disconnect(disconnect.for, disconnect.silent ?? false);
    else if (crash !== undefined) this.crash(crash.for);
    else return actAtVenue(stage, cue.step);
    return true;
  }

  private crash(forNs: number): void {
    this.stage.host?.crash(forNs);
    this.stage.activity.outlast(this.stage.clock.nowNs + forNs);
  }

  private intentOf(step: Step, nth: number): Intent | undefined {
    if (step.new !== undefined) {
      const { id, side, qty, price, symbol = DEFAULT_SYMBOL, tif = 'day' } = step.new;
      return { kind: 'new', order: repeatedId(id, nth), symbol, side, qty, price, tif };
    }
    if (step.replace !== undefined) {
      const { id, qty, price = this.prices.get(id) ?? DEFAULT_PRICE } = step.replace;
      return { kind: 'replace', order: id, qty, price };
    }
    if (step.cancel !== undefined) return { kind: 'cancel', order: step.cancel };
    if (step.cancelAll !== undefined) return { kind: 'cancelAll', ...(step.cancelAll === true ? {} : step.cancelAll) };
    return step.kill === undefined ? undefined : { kind: 'kill' };
  }
}
