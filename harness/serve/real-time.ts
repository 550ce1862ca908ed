import { RealClock } from '../../src/driver/real-clock.js';
import { Scheduler } from '../kernel/scheduler.js';

/** Runs a scheduler against the machine's clock. Whatever comes from outside goes through `act`. */
export class RealTime {
  readonly clock = new Scheduler();
  readonly originEpochMs = Date.now();
  private readonly real = new RealClock(0, () => this.act(() => {}));
  private isStopped = false;

  constructor(
    private readonly afterEachTurn: () => void,
    private readonly failed: (error: unknown) => void,
  ) {}

  act(action: () => void): void {
    if (this.isStopped) return;
    try {
      this.clock.runUntil(this.real.nowNs);
      action();
      this.clock.runUntil(this.clock.nowNs);
      this.afterEachTurn();
      this.real.ringNoLaterThan(this.clock.nextAtNs);
    } catch (error) {
      this.stop();
      this.failed(error);
    }
  }

  stop(): void {
    this.isStopped = true;
    this.real.stop();
  }
}
