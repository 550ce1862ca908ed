import { Queue } from '../collections/queue.js';
import { SECOND_NS } from '../protocol/basics.js';
import { checkTime, checkWindow, type WindowKind } from './audit-input.js';

/** Finds the fullest window in a stream of times. It holds only the times of the current window. */
export class PeakWindow {
  private readonly timesNs = new Queue<number>();
  private fullestCount = 0;
  private fullestAtNs: number | undefined;

  constructor(
    private readonly windowNs: number,
    private readonly kind: WindowKind = 'sliding',
  ) {
    checkWindow(windowNs, kind);
  }

  get peakCount(): number {
    return this.fullestCount;
  }

  get peakPerSecond(): number {
    return (this.fullestCount * SECOND_NS) / this.windowNs;
  }

  /** The time of the message that first brought a window to the peak. */
  get peakAtNs(): number | undefined {
    return this.fullestAtNs;
  }

  /** The latest time counted, below which `add` refuses. */
  get newestNs(): number | undefined {
    return this.timesNs.at(this.timesNs.length - 1);
  }

  /** Counts a message, and returns how many its window now holds. Times must not go backwards. */
  add(atNs: number): number {
    checkTime('atNs', atNs);
    if (atNs < (this.newestNs ?? atNs)) {
      throw new RangeError(`Times must not go backwards, but ${atNs} ns follows ${this.newestNs} ns`);
    }
    while (atNs - (this.timesNs.at(0) ?? atNs) >= this.windowNs) {
      if (this.kind === 'fixed') this.timesNs.clear();
      else this.timesNs.shift();
    }
    this.timesNs.push(atNs);
    if (this.timesNs.length > this.fullestCount) {
      this.fullestCount = this.timesNs.length;
      this.fullestAtNs = atNs;
    }
    return this.timesNs.length;
  }
}
