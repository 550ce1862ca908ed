import { MILLISECOND_NS } from '../protocol/basics.js';

/** `setTimeout` takes a longer wait for none at all. */
const WAIT_MS_MAX = 0x7fff_ffff;
/** Less is let be, so that two readings of one moment agree. */
const DRIFT_MS_MAX = 50;

/** Nanoseconds that never go back, whatever is done to the machine's clock, and one timer. */
export class RealClock {
  private readonly startedAt = process.hrtime.bigint();
  private knownOriginMs = 0;
  private timer: NodeJS.Timeout | undefined;
  private timerAtNs = Number.POSITIVE_INFINITY;

  constructor(
    private readonly startNs: number,
    private readonly ring: () => void,
  ) {}

  get nowNs(): number {
    return this.startNs + Number(process.hrtime.bigint() - this.startedAt);
  }

  /** When time 0 was, by the machine's clock. A venue compares SendingTime with its own, so this follows any step. */
  get originEpochMs(): number {
    const measuredMs = Date.now() - Math.floor(this.nowNs / MILLISECOND_NS);
    if (Math.abs(measuredMs - this.knownOriginMs) > DRIFT_MS_MAX) this.knownOriginMs = measuredMs;
    return this.knownOriginMs;
  }

  /** It may ring early, and its owner then sets it again. */
  ringNoLaterThan(atNs: number): void {
    if (atNs >= this.timerAtNs) return;
    this.stop();
    this.timerAtNs = atNs;
    const waitMs = Math.min(Math.max(0, Math.ceil((atNs - this.nowNs) / MILLISECOND_NS)), WAIT_MS_MAX);
    this.timer = setTimeout(() => {
      this.timerAtNs = Number.POSITIVE_INFINITY;
      // After a pause, what waits on the sockets is read before anyone is judged to have been silent.
      setImmediate(this.ring);
    }, waitMs);
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timerAtNs = Number.POSITIVE_INFINITY;
  }
}
