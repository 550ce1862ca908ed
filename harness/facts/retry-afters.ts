import type { RejectReport } from '../../src/protocol/reports.js';
import { eventName } from './messages.js';

/** Tells a reject with a Retry-After from a second copy of one. A gateway need not wait again for a copy. */
export class RetryAfters {
  /** How many of each reject the venue has made and the gateway has yet to get. */
  private readonly undelivered = new Map<string, number>();

  said(reject: RejectReport): void {
    if (reject.retryAfterNs === 0) return;
    const name = eventName(reject);
    this.undelivered.set(name, (this.undelivered.get(name) ?? 0) + 1);
  }

  /** Returns whether the reject starts a wait. */
  deliver(reject: RejectReport): boolean {
    if (reject.retryAfterNs === 0) return false;
    const name = eventName(reject);
    const count = this.undelivered.get(name) ?? 0;
    if (count > 1) this.undelivered.set(name, count - 1);
    else this.undelivered.delete(name);
    return count > 0;
  }
}
