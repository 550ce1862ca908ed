export interface Bucket {
  readonly index: number;
  requests: number;
  reports: number;
  worstRoundTripNs: number | undefined;
}

const BUCKETS_MAX = 2000;

/** Traffic over time, in buckets that widen as the log grows. */
export class Timeline {
  private widthNs = 1e5;
  private byIndex = new Map<number, Bucket>();
  private last: Bucket | undefined;

  at(atNs: number): Bucket {
    const index = Math.floor(atNs / this.widthNs);
    if (this.last?.index === index) return this.last;
    if (this.byIndex.size > BUCKETS_MAX) {
      this.widen();
      return this.at(atNs);
    }
    this.last = this.bucket(index);
    return this.last;
  }

  roundTrip(atNs: number, roundTripNs: number): void {
    const bucket = this.at(atNs);
    bucket.worstRoundTripNs = Math.max(bucket.worstRoundTripNs ?? 0, roundTripNs);
  }

  /** In buckets at least this wide. */
  read(leastWidthNs: number): { widthNs: number; buckets: Bucket[] } {
    while (this.widthNs < leastWidthNs) this.widen();
    return { widthNs: this.widthNs, buckets: [...this.byIndex.values()] };
  }

  private bucket(index: number): Bucket {
    const bucket = this.byIndex.get(index) ?? { index, requests: 0, reports: 0, worstRoundTripNs: undefined };
    this.byIndex.set(index, bucket);
    return bucket;
  }

  private widen(): void {
    const narrow = this.byIndex;
    this.byIndex = new Map();
    this.widthNs *= 2;
    this.last = undefined;
    for (const { index, requests, reports, worstRoundTripNs } of narrow.values()) {
      const bucket = this.bucket(Math.floor(index / 2));
      bucket.requests += requests;
      bucket.reports += reports;
      if (worstRoundTripNs !== undefined)
        bucket.worstRoundTripNs = Math.max(bucket.worstRoundTripNs ?? 0, worstRoundTripNs);
    }
  }
}
