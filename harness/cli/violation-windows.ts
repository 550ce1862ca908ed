import type { Observer } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import type { TraceWindow } from '../report/windowed-tracer.js';

/** A window holds between one and two times this many intents, requests and reports. */
const WINDOW_MESSAGES = 2500;

/**
 * Notes, during a run, the times that are worth tracing if it fails: its start, and the messages before each violation.
 * Messages are counted because no length of time would do: a second can hold a million of them, or none.
 */
export class ViolationWindows {
  private readonly found: TraceWindow[] = [];
  private messageCount = 0;

  /** `undefined` if the run was short enough to trace whole. */
  get windows(): readonly TraceWindow[] | undefined {
    return this.messageCount < 2 * WINDOW_MESSAGES ? undefined : this.found;
  }

  readonly observe = ({ clock }: Facts): Observer => {
    let [fromNs, nextFromNs] = [0, 0];
    const closeWindow = (invariant?: string): void =>
      void this.found.push({ fromNs, toNs: clock.nowNs, eventCount: clock.eventCount, invariant });
    const count = (): void => {
      if (++this.messageCount % WINDOW_MESSAGES !== 0) return;
      if (this.messageCount === WINDOW_MESSAGES) closeWindow();
      [fromNs, nextFromNs] = [nextFromNs, clock.nowNs];
    };
    return { intended: count, sent: count, delivered: count, violated: closeWindow };
  };
}
