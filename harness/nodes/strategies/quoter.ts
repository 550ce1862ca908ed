import { MILLISECOND_NS, SECOND_NS, type Side } from '../../../src/protocol/basics.js';
import type { IntentResult } from '../../../src/protocol/intents.js';
import type { StrategySpec } from '../../scenario/scenario.js';
import type { Stage } from '../stage.js';
import { newIntent, priceOf, sidesOf } from './order-maker.js';

type QuoterSpec = StrategySpec & { kind: 'quoter' };

const FIRST_RETRY_NS = MILLISECOND_NS;
const RETRY_MAX_NS = SECOND_NS;
const TICK = 100;

/** Keeps one order working on each side. Each is held from when it is sent, acknowledged or not, then cancelled or replaced. */
export function startQuoter(stage: Stage, spec: QuoterSpec, name: string, untilNs: number): void {
  const budget = { orders: spec.orders ?? Number.POSITIVE_INFINITY };
  for (const side of sidesOf(spec)) {
    const quote = new Quote(stage, spec, side, stage.chooser.delays(`${name}.hold.${side}`, spec.hold), budget);
    stage.checks.onOrderEnded((key) => quote.ended(key));
    stage.activity.begin();
    stage.clock.at(0, quote.place);
    if (Number.isFinite(untilNs)) stage.clock.at(untilNs, quote.stop);
    else quote.watchProgress();
  }
}

class Quote {
  /** The working order's key, or 0 between orders. */
  private key = 0;
  private replaceCount = 0;
  private retryNs = FIRST_RETRY_NS;
  /** When it last had an intent taken, or will next have one to make. */
  private progressAtNs = 0;
  private isStopped = false;

  constructor(
    private readonly stage: Stage,
    private readonly spec: QuoterSpec,
    private readonly side: Side,
    private readonly holdNs: () => number,
    private readonly budget: { orders: number },
  ) {}

  readonly place = (): void => {
    if (this.budget.orders === 0) this.stop();
    if (this.isStopped) return;
    this.budget.orders--;
    this.key = this.stage.nextOrderKey();
    this.stage.ask(newIntent(this.spec, this.key, this.side, 'day'), this.placed);
  };

  readonly stop = (): void => {
    if (!this.isStopped) this.stage.activity.end();
    this.isStopped = true;
  };

  ended(key: unknown): void {
    if (key !== this.key) return;
    this.key = 0;
    this.place();
  }

  /** At a position limit that nothing relieves, it would otherwise ask for ever. */
  readonly watchProgress = (): void => {
    if (this.isStopped) return;
    const giveUpAtNs =
      Math.max(this.progressAtNs, this.stage.activity.lastTimedNs) + this.stage.checks.livenessBoundNs();
    if (this.stage.clock.nowNs < giveUpAtNs) this.stage.clock.at(giveUpAtNs, this.watchProgress);
    else {
      this.stage.checks.skip(
        'strategy',
        `the ${this.side} quote gave up with ${this.budget.orders} orders to go: nothing was accepted for too long`,
      );
      this.stop();
    }
  };

  private readonly placed = (result: IntentResult): void => {
    if (result === 'sent') {
      this.hold();
      return;
    }
    this.budget.orders++;
    this.key = 0;
    if (result === 'killed') this.stop();
    else this.stage.clock.at(this.retryAtNs(), this.place);
  };

  private hold(): void {
    this.retryNs = FIRST_RETRY_NS;
    this.progressAtNs = this.stage.clock.nowNs + this.holdNs();
    this.stage.clock.at(this.progressAtNs, this.change, this.key);
  }

  private readonly change = (order: number): void => {
    if (order !== this.key || this.isStopped) return;
    if (this.spec.then !== 'replace') this.stage.ask({ kind: 'cancel', order }, this.changed);
    else if (this.budget.orders === 0) this.stop();
    else {
      const away = ++this.replaceCount % 2 === 0 ? 0 : this.side === 'buy' ? -TICK : TICK;
      this.stage.ask(
        { kind: 'replace', order, qty: this.spec.qty, price: priceOf(this.spec, this.side) + away },
        this.changed,
      );
    }
  };

  private readonly changed = (result: IntentResult): void => {
    if (result === 'killed') this.stop();
    else if (result !== 'sent') this.stage.clock.at(this.retryAtNs(), this.change, this.key);
    else if (this.spec.then === 'replace') this.hold();
  };

  private retryAtNs(): number {
    const atNs = this.stage.clock.nowNs + this.retryNs;
    this.retryNs = Math.min(2 * this.retryNs, RETRY_MAX_NS);
    return atNs;
  }
}
