import { MILLISECOND_NS, SECOND_NS } from '../../src/protocol/basics.js';
import type { Inbound } from '../../src/protocol/port.js';
import { Alarm } from '../kernel/alarm.js';
import type { Network } from '../network/network.js';
import type { Stage } from '../nodes/stage.js';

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
    const { clock } = this.stage;
    this.patienceNs = Math.max(this.patienceNs, this.stage.checks.livenessBoundNs());
    this.disturb(0);
    this.changedAtNs = clock.nowNs;
    this.alarm.noLaterThan(clock.nowNs + this.lingerNs);
  }

  /** A planted fault has struck, and its effect lasts that long. */
  faultStruck(forNs: number): void {
    this.extensionsLeft++;
    this.disturb(forNs);
  }

  /** A Retry-After runs from when it is received, which can be long after the fault that caused it. */
  warned(message: Inbound): void {
    if (message.kind !== 'reject' || message.retryAfterNs === 0 || this.extensionsLeft === 0) return;
    this.extensionsLeft--;
    this.disturb(message.retryAfterNs);
  }

  private disturb(forNs: number): void {
    this.disturbedUntilNs = Math.max(this.disturbedUntilNs, this.stage.clock.nowNs + forNs);
  }

  private look(): void {
    const { clock, activity, checks, venue } = this.stage;
    if (this.isOver || !activity.isIdle) return;
    const isQuiet = this.network.inFlightCount === 0 && venue.isIdle && clock.nowNs >= this.network.delayedUntilNs;
    const isSettled =
      isQuiet && clock.nowNs >= Math.max(this.changedAtNs, checks.changedAtNs) + this.lingerNs && checks.isAtRest;
    if (!isSettled && clock.nowNs < this.deadlineNs) {
      this.alarm.noLaterThan(Math.min(clock.nowNs + this.lookAgainNs, this.deadlineNs));
      this.lookAgainNs = Math.ceil(this.lookAgainNs * 1.25);
      return;
    }
    this.isOver = true;
    checks.finish(isSettled);
    this.over(isSettled);
  }
}
