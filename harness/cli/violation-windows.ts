import type { Observer } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import type { TimeWindow } from '../report/failure-report.js';

/** A window holds between one and two times this many intents, requests and reports. */
const WINDOW_EVENTS = 2500;

/**
 * Notes, during a run, the times that are worth tracing if it fails: its start, and the events before each violation.
 * Events are counted because no length of time would do: a second can hold a million of them, or none.
 */
export class ViolationWindows {
  private readonly found: TimeWindow[] = [];
  private eventCount = 0;

  /** `undefined` if the run was short enough to trace whole. */
  get windows(): readonly TimeWindow[] | undefined {
    return this.eventCount < 2 * WINDOW_EVENTS ? undefined : this.found;
  }

  readonly observe = ({ clock }: Facts): Observer => {
    let [fromNs, nextFromNs] = [0, 0];
    const closeWindow = (): void => void this.found.push({ fromNs, toNs: clock.nowNs });
    const count = (): void => {
      if (++this.eventCount % WINDOW_EVENTS !== 0) return;
      if (this.eventCount === WINDOW_EVENTS) closeWindow();
      [fromNs, nextFromNs] = [nextFromNs, clock.nowNs];
    };
    return { intended: count, sent: count, delivered: count, violated: closeWindow };
  };
}
