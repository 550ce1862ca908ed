import { SECOND_NS } from '../../src/protocol/basics.js';

export const FIRST_GRACE_NS = 10 * SECOND_NS;
const GRACE_MAX_NS = 90 * SECOND_NS;

/** The time allowed for a gateway's backoff after that many failures in a row. */
export function backoffAllowanceNs(failures: number): number {
  return Math.min(FIRST_GRACE_NS * (1 << Math.min(failures - 1, 4)), GRACE_MAX_NS);
}

/** The time that a gateway gets to deal with a fault. It doubles with each further fault, as backoffs do. */
export class GracePeriod {
  untilNs = Number.NEGATIVE_INFINITY;
  private startedAtNs = 0;
  private faultCount = 0;

  includes(nowNs: number): boolean {
    return nowNs <= this.untilNs;
  }

  /** Whether it has been in force from that time until now. */
  isSince(sinceNs: number, nowNs: number): boolean {
    return this.includes(nowNs) && this.startedAtNs <= sinceNs;
  }

  /** A fault has struck. `extraNs` is what the gateway needs beyond its backoff, such as the fault's own length. */
  start(nowNs: number, extraNs: number): void {
    this.faultCount++;
    this.renew(nowNs, extraNs);
  }

  /** The same fault has had a later effect. */
  renew(nowNs: number, extraNs: number): void {
    if (!this.includes(nowNs)) {
      this.startedAtNs = nowNs;
      this.faultCount = 1;
    }
    this.untilNs = Math.max(this.untilNs, nowNs + extraNs + backoffAllowanceNs(this.faultCount));
  }

  /** An outage is over. A gateway's backoffs may have stood still through it, so the faults before it still count. */
  resume(nowNs: number, extraNs: number): void {
    if (this.faultCount > 0) this.untilNs = Math.max(this.untilNs, nowNs);
    this.renew(nowNs, extraNs);
  }

  end(): void {
    this.untilNs = Number.NEGATIVE_INFINITY;
  }
}
