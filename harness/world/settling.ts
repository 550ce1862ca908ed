import { MILLISECOND_NS, SECOND_NS } from '../../src/protocol/basics.js';
import { Alarm } from '../kernel/alarm.js';
import type { Warning } from '../record/observer.js';
import type { Network } from './network.js';
import type { Stage } from './stage.js';

/** A run goes on for this long after its last change, beyond the drop copy's lag, in case a timer then does harm. */
const LINGER_NS = SECOND_NS;
const FIRST_LOOK_NS = 250 * MILLISECOND_NS;

/** Waits for nothing to be pending or in flight. Passing the bound is a violation, not a hang. */
export class Settling {
  private readonly alarm: Alarm;
  private readonly lingerNs: number;
  private lookAgainNs = FIRST_LOOK_NS;
  /** When the scenario last did something, or made the gateway wait until. The bound runs from there. */
  private disturbedUntilNs = 0;
  /** Each fault allows one Retry-After to extend the bound. A gateway that goes on earning them must not prolong the run. */
  private extensionsLeft = 0;
  private patienceNs = 0;
  private changedAtNs = 0;
  private isWatching = false;
  private isOver = false;

  constructor(
    private readonly stage: Stage,
    private readonly network: Network,
    private readonly over: (isSettled: boolean) => void,
  ) {
    this.alarm = new Alarm(stage.clock, () => this.look());
    this.lingerNs = LINGER_NS + (stage.rules.dropCopyLagNs ?? 0);
  }

  /** The time by which a right gateway has come to rest, if nothing more is done to it. */
  get deadlineNs(): number {
    return Math.max(this.disturbedUntilNs, this.network.delayedUntilNs) + this.patienceNs;
  }

  /** The scenario has nothing left to do. A step that a message sets off can make that so more than once. */
  start(): void {
    const { clock, observers } = this.stage;
    const stir = (): void => {
      this.changedAtNs = clock.nowNs;
    };
    if (!this.isWatching) observers.add({ changed: stir });
    this.isWatching = true;
    this.patienceNs = Math.max(this.patienceNs, this.stage.patienceNs());
    this.disturb(0);
    stir();
    this.alarm.noLaterThan(clock.nowNs + this.lingerNs);
  }

  /** A planted fault has struck, and its effect lasts that long. */
  faultStruck(forNs: number): void {
    this.extensionsLeft++;
    this.disturb(forNs);
  }

  /** A Retry-After runs from when it is received, which can be long after the fault that caused it. */
  warned(message: Warning): void {
    if (message.kind !== 'reject' || message.retryAfterNs === 0 || this.extensionsLeft === 0) return;
    this.extensionsLeft--;
    this.disturb(message.retryAfterNs);
  }

  private disturb(forNs: number): void {
    this.disturbedUntilNs = Math.max(this.disturbedUntilNs, this.stage.clock.nowNs + forNs);
  }

  private look(): void {
    const { clock, activity, judge, venue } = this.stage;
    if (this.isOver || !activity.isIdle) return;
    const isQuiet = this.network.inFlightCount === 0 && venue.isIdle && clock.nowNs >= this.network.delayedUntilNs;
    const isSettled = isQuiet && clock.nowNs >= this.changedAtNs + this.lingerNs && judge.isSettled;
    if (!isSettled && clock.nowNs < this.deadlineNs) {
      this.alarm.noLaterThan(Math.min(clock.nowNs + this.lookAgainNs, this.deadlineNs));
      this.lookAgainNs = Math.ceil(this.lookAgainNs * 1.25);
      return;
    }
    this.isOver = true;
    if (!isSettled && judge.isSettled)
      judge.fail('stuck-pending', 'orders were still going back and forth when settling ran out of time');
    else if (!isSettled) judge.failUnsettled();
    judge.settled();
    this.over(isSettled);
  }
}
