import { clearInterval, setInterval } from 'node:timers';
import { setImmediate } from 'node:timers/promises';
import { GatewayError } from '../nodes/subject.js';
import { afterLimit } from './time-limit.js';
import { TICKS_PER_LIMIT, type Watchdog } from './watchdog.js';

/** A call into the gateway ran out of time. */
export class GatewayHang extends GatewayError {
  constructor(
    readonly call: string,
    message: string,
  ) {
    super(message);
  }
}

/** Watches over one run of foreign code: which call is in hand, for how long, and the first rule that it broke. */
export class Supervisor {
  /** The call into the gateway that has not yet come back, in words. */
  inHand: string | null = null;
  isOver = false;
  private fault: GatewayError | null = null;
  private waitedTicks = 0;

  constructor(
    private readonly limitMs: number,
    private readonly watchdog: Watchdog | null,
    private readonly options = { keepsProcessAlive: true },
  ) {}

  /** `play` starts on a stack of its own, so that an interruption takes none of the callers with it. */
  async watch(play: () => Promise<void>): Promise<void> {
    const { limitMs, watchdog } = this;
    const interruptions = watchdog?.interruptions;
    let ticker: NodeJS.Timeout | undefined;
    try {
      await new Promise<void>((resolve, reject) => {
        const tick = (): void => {
          watchdog?.pulse(this.inHand !== null);
          const isLoop = watchdog?.interruptions !== interruptions;
          if (!isLoop && (this.inHand === null || ++this.waitedTicks <= TICKS_PER_LIMIT)) return;
          const state = isLoop ? 'was in an endless loop: it was still running' : 'hung: it had not answered';
          const call = this.inHand ?? 'a call';
          reject(this.fault ?? new GatewayHang(call, `the gateway ${state} ${call} ${afterLimit(limitMs)}`));
        };
        if (Number.isFinite(limitMs)) ticker = setInterval(tick, limitMs / TICKS_PER_LIMIT);
        if (!this.options.keepsProcessAlive) ticker?.unref();
        Promise.resolve().then(play).then(resolve, reject);
      });
      // A synchronous gateway's run never yields, so what it put off would otherwise come to light only afterwards.
      await setImmediate();
      if (this.fault !== null) throw this.fault;
    } finally {
      clearInterval(ticker);
      this.isOver = true;
      watchdog?.pulse(false);
    }
  }

  enter(call: string): void {
    if (this.fault !== null) throw this.fault;
    this.inHand = call;
    this.waitedTicks = 0;
    this.watchdog?.pulse(true);
  }

  leave(): void {
    this.inHand = null;
    this.watchdog?.pulse(false);
    if (this.fault !== null) throw this.fault;
  }

  /** It is thrown once the gateway has returned, where no `catch` of the gateway's can swallow it. */
  blame(fault: GatewayError): void {
    this.fault ??= fault;
  }

  get hasFault(): boolean {
    return this.fault !== null;
  }
}

/** Makes jobs take turns. */
export function oneAtATime(): (job: () => Promise<void>) => Promise<void> {
  let last = Promise.resolve();
  return (job) => {
    const done = last.then(job);
    last = done.catch(() => {});
    return done;
  };
}
