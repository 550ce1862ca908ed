/** What a healthy round trip looks like. `meanNs` and `deviationNs` mean nothing while `samples` is 0. */
export interface Baseline {
  readonly samples: number;
  readonly meanNs: number;
  readonly deviationNs: number;
  /** Whether a round trip far above it can be called a throttle yet. */
  readonly isTrusted: boolean;
  train(rttNs: number): void;
  /** Starts again, warm, at this level. */
  moveTo(meanNs: number): void;
}

export interface BaselineSettings {
  /** The weight of each new sample in the recent mean. */
  readonly alpha: number;
  /** The weight of each new sample in the slow baseline. 0 judges by the recent mean instead, as published. */
  readonly slowAlpha: number;
  /** A round trip this many deviations above the baseline is suspect. */
  readonly throttleZ: number;
  /** The floor under the deviation, so that a very steady baseline does not magnify jitter. */
  readonly minDeviationNs: number;
  /** The baseline is warm once it holds this many samples. */
  readonly warmupSamples: number;
}

/** The published baseline: an exponentially weighted mean and variance. */
export class RecentBaseline implements Baseline {
  samples = 0;
  meanNs = 0;
  private varianceNs2 = 0;

  constructor(private readonly settings: BaselineSettings) {}

  get deviationNs(): number {
    return Math.sqrt(this.varianceNs2);
  }

  get isTrusted(): boolean {
    return this.samples >= this.settings.warmupSamples;
  }

  train(rttNs: number): void {
    const { alpha } = this.settings;
    if (this.samples++ === 0) this.meanNs = rttNs;
    const errorNs = rttNs - this.meanNs;
    this.meanNs += alpha * errorNs;
    this.varianceNs2 = (1 - alpha) * (this.varianceNs2 + alpha * errorNs * errorNs);
  }

  moveTo(meanNs: number): void {
    this.meanNs = meanNs;
    this.varianceNs2 = 0;
    this.samples = this.settings.warmupSamples;
  }
}

/** The spread assumed before any is measured, and how many samples that guess is worth. It errs on the wide side. */
const PRIOR_SIGMA = 0.6;
const PRIOR_SAMPLES = 10;
/** With the prior, this many samples are enough to tell a gross throttle. */
const TRUSTED_SAMPLES = 2;

/**
 * A baseline on the logarithm of the round trip, so that it suits a long tail and any scale. Its level moves too slowly
 * to follow a ramp, and its spread is taken around the recent mean, so that a ramp does not widen it either.
 */
export class SlowLogBaseline implements Baseline {
  samples = 0;
  private level = 0;
  private recentLevel = 0;
  private variance = PRIOR_SIGMA * PRIOR_SIGMA;

  constructor(private readonly settings: BaselineSettings) {}

  /** The geometric mean. */
  get meanNs(): number {
    return Math.round(Math.exp(this.level));
  }

  /** Scaled so that `throttleZ` of these above the mean is `throttleZ` sigmas on the log scale. */
  get deviationNs(): number {
    const { throttleZ } = this.settings;
    return (this.meanNs * Math.expm1(throttleZ * Math.sqrt(this.variance))) / throttleZ;
  }

  get isTrusted(): boolean {
    return this.samples >= Math.min(TRUSTED_SAMPLES, this.settings.warmupSamples);
  }

  train(rttNs: number): void {
    const { alpha, slowAlpha } = this.settings;
    const value = this.logOf(rttNs);
    const error = value - this.recentLevel;
    if (this.samples > 0) this.variance += this.weight(slowAlpha, PRIOR_SAMPLES) * (error * error - this.variance);
    this.recentLevel += this.weight(alpha) * error;
    this.level += this.weight(slowAlpha) * (value - this.level);
    this.samples++;
  }

  moveTo(meanNs: number): void {
    this.level = this.logOf(meanNs);
    this.recentLevel = this.level;
    this.samples = this.settings.warmupSamples;
  }

  /** A plain average until there are enough samples for the weight, or the first would count for too long. */
  private weight(alpha: number, priorSamples = 1): number {
    return Math.max(alpha, 1 / (this.samples + priorSamples));
  }

  /** A coarse clock can give a round trip of 0, which has no logarithm. */
  private logOf(rttNs: number): number {
    return Math.log(Math.max(rttNs, this.settings.minDeviationNs));
  }
}
