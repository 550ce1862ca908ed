import { RealEnv } from '../../src/driver/real-env.js';
import { Alarm } from '../../src/env/alarm.js';
import { Scheduler } from '../kernel/scheduler.js';

/** Runs a world's scheduler on the machine's clock. Whatever comes from outside enters through `act`. */
export class RealTime {
  readonly clock = new Scheduler();
  private readonly env = new RealEnv();
  readonly originEpochMs = this.env.originEpochMs;
  private readonly alarm = new Alarm(this.env, () => this.act(() => {}));
  private isStopped = false;

  constructor(
    private readonly afterEachAction: () => void,
    private readonly failed: (error: unknown) => void,
  ) {}

  /** Runs the events that are due, then the action, and then what that has made due. Once stopped, it runs nothing. */
  act<Result>(action: () => Result): Result | undefined {
    if (this.isStopped) return undefined;
    try {
      this.clock.runUntil(this.env.nowNs);
      const result = action();
      this.clock.runUntil(this.clock.nowNs);
      this.afterEachAction();
      this.alarm.noLaterThan(this.clock.nextAtNs);
      return result;
    } catch (error) {
      this.stop();
      this.failed(error);
      return undefined;
    }
  }

  stop(): void {
    this.isStopped = true;
    void this.env.close();
  }
}
