import { Queue } from '../../src/collections/queue.js';
import { SECOND_NS } from '../../src/protocol/basics.js';
import type { Budget } from '../../src/protocol/port.js';
import type { MessageClass, PublishedLimit } from '../../src/protocol/venue-rules.js';
import type { Evidence } from '../record/evidence.js';
import { weightsOf } from '../venue/profiles/profile.js';

/** How long a gateway may take a request to travel, where the venue publishes no figure. */
const TRAVEL_NS = 2 * SECOND_NS;

/**
 * How much of its rate limits the gateway has used. Gateways keep different margins, so this errs on their side: the
 * budget counts as free only when no way of pacing could hold a request back.
 */
export class BudgetUse {
  /** From this time the budget is free, if nothing more is sent. */
  freeAtNs = 0;
  /** From this time every rate window is at most half full. */
  windowsFreeAtNs = 0;
  readonly budget: Budget;
  /** The time between requests that the tightest limit allows in the long run. */
  readonly spacingNs: number;
  private readonly windows: WindowUse[];
  private readonly tokenNs: number;
  private bucketFullAtNs = 0;
  private slowBucketFullAtNs = 0;

  constructor({ rules, settings }: Evidence, declared: Budget | undefined) {
    const { rate, burst, cancelReserve = 0 } = declared ?? settings;
    const { window } = settings;
    const own = typeof window === 'object' ? [{ ...window, weights: weightsOf({}) }] : [];
    const travelNs = rules.queries?.requestTtlNs ?? TRAVEL_NS;
    this.budget = { rate, burst, cancelReserve };
    this.windows = [...rules.limits, ...own].map((limit) => new WindowUse(limit, travelNs));
    this.tokenNs = SECOND_NS / rate;
    this.spacingNs = Math.max(this.tokenNs, ...this.windows.map(({ spacingNs }) => spacingNs));
  }

  count(kind: MessageClass, nowNs: number): void {
    let costNs = kind === 'login' ? 0 : this.tokenNs;
    this.bucketFullAtNs = Math.max(this.bucketFullAtNs, nowNs) + costNs;
    for (const window of this.windows) {
      window.count(kind, nowNs);
      this.windowsFreeAtNs = Math.max(this.windowsFreeAtNs, window.freeAtNs);
      costNs = Math.max(costNs, window.costNs(kind));
    }
    // This second bucket refills at half the rate, for a gateway that spaces its requests evenly and keeps a margin.
    const emptyNs = 2 * Math.max(costNs, this.budget.burst * this.tokenNs);
    const slowNs = Math.min(Math.max(this.slowBucketFullAtNs - nowNs, 0) + 2 * costNs, emptyNs);
    this.slowBucketFullAtNs = Math.max(this.slowBucketFullAtNs, nowNs + slowNs);
    // A bucket that is running low may be refilled only once a second.
    const refillNs = this.spentTokens(nowNs) > this.budget.burst / 2 ? SECOND_NS : 0;
    this.freeAtNs = Math.max(this.freeAtNs, this.slowBucketFullAtNs, this.windowsFreeAtNs, nowNs + refillNs);
  }

  /** A gateway that has restarted may assume that its earlier life used up every limit. */
  assumeSpent(nowNs: number): void {
    this.windowsFreeAtNs = Math.max(this.windowsFreeAtNs, ...this.windows.map(({ spanNs }) => nowNs + spanNs));
    this.slowBucketFullAtNs = nowNs + 2 * this.budget.burst * this.tokenNs;
    this.freeAtNs = Math.max(this.freeAtNs, this.slowBucketFullAtNs, this.windowsFreeAtNs);
  }

  /** Whether the bucket has no token for an order, or a window is over half full. */
  isLow(nowNs: number): boolean {
    const { burst, cancelReserve = 0 } = this.budget;
    return nowNs < this.windowsFreeAtNs || this.spentTokens(nowNs) + 1 + cancelReserve > burst;
  }

  /** Whether a cancel would have had room in place of this request, as far as the windows go. */
  hadRoomForCancel(inPlaceOf: MessageClass, nowNs: number): boolean {
    return this.windows.every(({ weights, freeAtNs }) => weights[inPlaceOf] >= weights.cancel || freeAtNs <= nowNs);
  }

  private spentTokens(nowNs: number): number {
    return Math.max(0, this.bucketFullAtNs - nowNs) / this.tokenNs;
  }
}

/** Says when one rate window is at most half full, with room to spare for its heaviest request. */
class WindowUse {
  freeAtNs = 0;
  readonly weights: PublishedLimit['weights'];
  /** How long a careful gateway counts a request: while it may be travelling, and for a little over one window. */
  readonly spanNs: number;
  readonly spacingNs: number;
  private readonly unitNs: number;
  private readonly weightMax: number;
  /** The latest requests, as many as weigh at most `weightMax` together. */
  private readonly latest = new Queue<{ readonly atNs: number; readonly weight: number }>();
  private latestWeight = 0;

  constructor({ limit, perNs, weights }: PublishedLimit, travelNs: number) {
    const heaviest = Math.max(...Object.values(weights));
    this.weights = weights;
    this.spanNs = travelNs + 1.25 * perNs;
    this.unitNs = perNs / limit;
    this.spacingNs = heaviest * this.unitNs;
    this.weightMax = Math.max(0, limit / 2 - heaviest);
  }

  costNs(kind: MessageClass): number {
    return this.weights[kind] * this.unitNs;
  }

  count(kind: MessageClass, atNs: number): void {
    const weight = this.weights[kind];
    if (weight === 0) return;
    this.latest.push({ atNs, weight });
    this.latestWeight += weight;
    for (let oldest = this.latest.at(0); oldest && this.latestWeight > this.weightMax; oldest = this.latest.at(0)) {
      this.latest.shift();
      this.latestWeight -= oldest.weight;
      this.freeAtNs = oldest.atNs + this.spanNs;
    }
  }
}
