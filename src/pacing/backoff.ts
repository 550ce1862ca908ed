export interface BackoffSettings {
  /** The least that a rise sets the delay to. */
  readonly minBackoffNs: number;
  readonly maxBackoffNs: number;
  /** What each sign of congestion multiplies the delay by. */
  readonly backoffMultiplier: number;
  /** What each healthy sample takes off the delay. */
  readonly backoffDecreaseNs: number;
  /** What each elevated sample adds to the delay. 0 leaves it as it is. */
  readonly elevatedIncreaseNs: number;
}

/** The delay between new orders, under AIMD: the sending rate falls by a factor and recovers by steps. */
export class Backoff {
  // Kept with its fraction, since rounding at each step would compound.
  private exactNs = 0;

  constructor(private readonly settings: BackoffSettings) {}

  /** Whole nanoseconds, so that it can be added to a time. */
  get delayNs(): number {
    return Math.round(this.exactNs);
  }

  onCongestion(rttNs: number): void {
    this.raiseTo(this.exactNs === 0 ? rttNs / 2 : this.exactNs * this.settings.backoffMultiplier);
  }

  onElevated(): void {
    const { elevatedIncreaseNs } = this.settings;
    if (elevatedIncreaseNs > 0) this.raiseTo(this.exactNs + elevatedIncreaseNs);
  }

  onHealthy(): void {
    this.exactNs = Math.max(0, this.exactNs - this.settings.backoffDecreaseNs);
  }

  private raiseTo(delayNs: number): void {
    this.exactNs = Math.min(this.settings.maxBackoffNs, Math.max(this.settings.minBackoffNs, delayNs));
  }
}
