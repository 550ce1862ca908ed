import type { Clock } from '../kernel/scheduler.js';

/** Counts what the scenario still has to do. When that is nothing, settling starts. */
export class Activity {
  /** Faults are drawn at a rate only until the steps and the strategy are over, since each could prolong the run. */
  isDrawing = true;
  /** The timed faults are over too, and the counterparty has stopped. */
  hasWoundDown = false;
  /** The end of the last step or timed fault known so far. */
  lastTimedNs = 0;
  private taskCount = 0;
  private faultCount = 0;

  constructor(
    private readonly clock: Clock,
    private readonly idle: () => void,
  ) {}

  get isIdle(): boolean {
    return this.taskCount + this.faultCount === 0;
  }

  /** A step, due at `atNs`, or a strategy. */
  begin(atNs = 0): void {
    this.taskCount++;
    this.lastTimedNs = Math.max(this.lastTimedNs, atNs);
  }

  readonly end = (): void => {
    if (--this.taskCount === 0) this.isDrawing = false;
    this.check();
  };

  /** A timed fault. */
  outlast(untilNs: number): void {
    this.faultCount++;
    this.lastTimedNs = Math.max(this.lastTimedNs, untilNs);
    this.clock.at(untilNs, this.faultEnded);
  }

  private readonly faultEnded = (): void => {
    this.faultCount--;
    this.check();
  };

  private check(): void {
    if (!this.isIdle) return;
    this.hasWoundDown = true;
    this.idle();
  }
}
