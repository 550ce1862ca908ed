import type { WireId } from '../protocol/basics.js';
import { Backoff } from './backoff.js';
import { type DetectorSettings, detectorSettings } from './detector-settings.js';
import { PendingAcks } from './pending-acks.js';

export { type DetectorSettings, PUBLISHED_DETECTOR_SETTINGS } from './detector-settings.js';

/** Most severe first. */
export type LatencyState = 'ACK_TIMEOUT' | 'SILENT_THROTTLE' | 'WARMUP' | 'ELEVATED_LATENCY' | 'NORMAL';

/** The verdict on one round trip. */
export interface LatencyReport {
  readonly id: WireId;
  readonly state: LatencyState;
  /** For a time-out, the submission's age at the sweep. */
  readonly rttNs: number;
  /** The baseline before this sample. It, `deviationNs` and `z` are 0 while the baseline is empty. */
  readonly meanNs: number;
  /** Before this sample, and no less than `minDeviationNs`. */
  readonly deviationNs: number;
  /** `(rttNs - meanNs) / deviationNs`. */
  readonly z: number;
  /** After this sample. */
  readonly backoffNs: number;
  /** How many samples the baseline holds after this one. */
  readonly samples: number;
  /** Whether this sample trained the baseline. */
  readonly admitted: boolean;
}

/** A time that is not finite, or an acknowledgement before its submission. The detector is left as it was. */
export class LatencyDataError extends Error {
  override readonly name = 'LatencyDataError';
}

/**
 * Infers from the time that acknowledgements take that a venue is queueing messages without saying so.
 *
 * @example
 * const detector = new AckLatencyDetector({ ceilingNs: 200_000_000 });
 * detector.submit('A', 0);
 * detector.ack('A', 0, 300_000_000).state; // 'SILENT_THROTTLE'
 * detector.backoffNs; // 150_000_000
 */
export class AckLatencyDetector {
  readonly settings: DetectorSettings;
  private readonly backoff: Backoff;
  private readonly pending = new PendingAcks();
  private meanNs = 0;
  private varianceNs2 = 0;
  private samples = 0;
  private throttledInRow = 0;
  private throttledSumNs = 0;

  constructor(settings: Partial<DetectorSettings> = {}) {
    this.settings = detectorSettings(settings);
    this.backoff = new Backoff(this.settings);
  }

  /** The delay to leave between new orders. It is never for cancels, and never shortens a venue's Retry-After. */
  get backoffNs(): number {
    return this.backoff.delayNs;
  }

  /** The earliest time at which `sweep` would report, or `Infinity` if nothing is pending. */
  get nextSweepNs(): number {
    return (this.pending.oldest?.atNs ?? Number.POSITIVE_INFINITY) + this.settings.ackTimeoutNs;
  }

  /** Starts the wait for an acknowledgement. A pending id keeps its first time, so that resending cannot hide a stall. */
  submit(id: WireId, atNs: number): void {
    requireFinite('submission', atNs);
    this.pending.add(id, atNs);
  }

  /** When a pending id was submitted. */
  submittedAtNs(id: WireId): number | undefined {
    return this.pending.get(id)?.atNs;
  }

  /** Judges one round trip. The id need not be pending. */
  ack(id: WireId, submittedAtNs: number, ackedAtNs: number): LatencyReport {
    requireFinite('submission', submittedAtNs);
    requireFinite('acknowledgement', ackedAtNs);
    if (ackedAtNs < submittedAtNs) {
      throw new LatencyDataError(
        `${id} was acknowledged at ${ackedAtNs} ns, before its submission at ${submittedAtNs} ns; take both from one monotonic clock`,
      );
    }
    return this.judge(id, ackedAtNs - submittedAtNs, false);
  }

  /** Reports, oldest first and once each, the submissions that have waited `ackTimeoutNs`. */
  sweep(nowNs: number): LatencyReport[] {
    requireFinite('sweep', nowNs);
    const reports: LatencyReport[] = [];
    for (let due = this.pending.oldest; due !== undefined && nowNs >= this.nextSweepNs; due = this.pending.oldest) {
      reports.push(this.judge(due.id, nowNs - due.atNs, true));
    }
    return reports;
  }

  /** Stops waiting for an id, without a sample. */
  forget(id: WireId): void {
    this.pending.delete(id);
  }

  /** Stops waiting for everything, as after a disconnect. The baseline and the backoff stay. */
  forgetPending(): void {
    this.pending.clear();
  }

  private judge(id: WireId, rttNs: number, timedOut: boolean): LatencyReport {
    this.pending.delete(id);
    const { meanNs } = this;
    const isEmpty = this.samples === 0;
    const deviationNs = isEmpty ? 0 : Math.max(Math.sqrt(this.varianceNs2), this.settings.minDeviationNs);
    const z = isEmpty ? 0 : (rttNs - meanNs) / deviationNs;
    const state = timedOut ? 'ACK_TIMEOUT' : this.classify(rttNs, z);
    // A baseline that learned from a throttle would soon call it normal.
    const admitted = state !== 'ACK_TIMEOUT' && state !== 'SILENT_THROTTLE';
    if (admitted) {
      this.train(rttNs);
      if (state === 'ELEVATED_LATENCY') this.backoff.onElevated();
      else this.backoff.onHealthy();
    } else {
      this.countThrottled(rttNs);
      this.backoff.onCongestion(rttNs);
    }
    return { id, state, rttNs, meanNs, deviationNs, z, backoffNs: this.backoffNs, samples: this.samples, admitted };
  }

  private classify(rttNs: number, z: number): LatencyState {
    const { ceilingNs, warmupSamples, throttleZ, elevatedZ } = this.settings;
    if (rttNs >= ceilingNs) return 'SILENT_THROTTLE';
    if (this.samples < warmupSamples) return 'WARMUP';
    if (z >= throttleZ) return 'SILENT_THROTTLE';
    return z >= elevatedZ ? 'ELEVATED_LATENCY' : 'NORMAL';
  }

  private train(rttNs: number): void {
    const { alpha } = this.settings;
    if (this.samples === 0) this.meanNs = rttNs;
    const errorNs = rttNs - this.meanNs;
    this.meanNs += alpha * errorNs;
    this.varianceNs2 = (1 - alpha) * (this.varianceNs2 + alpha * errorNs * errorNs);
    this.samples++;
    this.endThrottledRun();
  }

  private countThrottled(rttNs: number): void {
    this.throttledInRow++;
    this.throttledSumNs += rttNs;
    if (this.throttledInRow !== this.settings.rebaselineAfter) return;
    this.meanNs = this.throttledSumNs / this.throttledInRow;
    this.varianceNs2 = 0;
    this.samples = this.settings.warmupSamples;
    this.endThrottledRun();
  }

  private endThrottledRun(): void {
    this.throttledInRow = 0;
    this.throttledSumNs = 0;
  }
}

function requireFinite(event: string, atNs: number): void {
  if (!Number.isFinite(atNs)) throw new LatencyDataError(`The ${event} time must be a finite number, not ${atNs}`);
}
