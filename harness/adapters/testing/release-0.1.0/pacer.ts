import type { Chore, Pace } from './router.js';

/** One of the exchange's limits: at most this much weight in any span of time. */
export interface Allowance {
  limit: number;
  perNs: number;
  weights: Record<Chore, number>;
}

/** Keeps to the router's own rate, to the exchange's limits, and to its demands to wait. */
export class Pacer implements Pace {
  private readonly interval: number;
  private readonly burst: number;
  /** For each allowance, when each unit of weight was spent. */
  private readonly logs: [Allowance, number[]][];
  private paidUntil = 0;
  private pausedUntil = 0;

  constructor(perSecond: number, burst: number, allowances: readonly Allowance[]) {
    this.interval = Math.ceil(1e9 / perSecond);
    this.burst = burst;
    this.logs = allowances.map((allowance) => [allowance, []]);
  }

  freeAt(chore: Chore): number {
    let at = Math.max(this.pausedUntil, this.paidUntil - (this.burst - 1) * this.interval);
    for (const [{ limit, perNs, weights }, log] of this.logs) {
      const mustExpire = log[log.length + weights[chore] - limit - 1];
      if (weights[chore] > 0 && mustExpire !== undefined) at = Math.max(at, mustExpire + perNs + 1);
    }
    return at;
  }

  spend(chore: Chore, now: number): void {
    this.paidUntil = Math.max(this.paidUntil, now) + this.interval;
    for (const [{ limit, weights }, log] of this.logs) {
      for (let unit = 0; unit < weights[chore]; unit++) if (log.push(now) > limit) log.shift();
    }
  }

  pauseUntil(time: number): void {
    this.pausedUntil = Math.max(this.pausedUntil, time);
  }
}
