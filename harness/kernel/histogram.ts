/** Buckets about 2% wide. */
const BUCKETS_PER_E = 50;

/** Quantiles of any number of durations in bounded memory. Each is a real sample, at most 2% above the exact one. */
export class Histogram {
  count = 0;
  /** `undefined` until there is a sample. */
  last: number | undefined;
  private readonly buckets = new Map<number, { count: number; max: number }>();
  private lastBucket: { count: number; max: number } | undefined;

  add(value: number): void {
    if (value !== this.last || this.lastBucket === undefined) {
      const index = Math.floor(Math.log(value + 1) * BUCKETS_PER_E);
      this.lastBucket = this.buckets.get(index) ?? { count: 0, max: 0 };
      if (this.lastBucket.count === 0) this.buckets.set(index, this.lastBucket);
      this.lastBucket.max = Math.max(this.lastBucket.max, value);
      this.last = value;
    }
    this.lastBucket.count++;
    this.count++;
  }

  /** `undefined` if there are no samples. `extra` samples count too, without being kept. */
  quantile(fraction: number, extra: readonly number[] = []): number | undefined {
    const buckets = [...this.buckets.values(), ...extra.map((max) => ({ count: 1, max }))].sort(
      (a, b) => a.max - b.max,
    );
    let remaining = Math.ceil(fraction * (this.count + extra.length));
    for (const { count, max } of buckets) {
      remaining -= count;
      if (remaining <= 0) return max;
    }
    return undefined;
  }
}
