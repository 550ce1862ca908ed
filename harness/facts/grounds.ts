import type { Side } from '../../src/protocol/basics.js';
import type { Declaration, Policies } from '../../src/protocol/port.js';
import { CancelDeadlines } from './cancel-deadlines.js';
import { Conditions } from './conditions.js';
import type { Observer } from './events.js';
import type { Facts } from './facts.js';
import { RefusalGrounds } from './refusal-grounds.js';

/** What can be seen, from outside a gateway, to justify a refusal, a delay or a cancel of its own. */
export class Grounds {
  readonly policies: Policies;
  readonly conditions: Conditions;
  readonly refusals: RefusalGrounds;
  readonly cancels: CancelDeadlines;

  constructor(run: Facts, declares: Declaration, limits: Readonly<Record<Side, number>>) {
    this.policies = declares.policies ?? {};
    this.conditions = new Conditions(run, declares);
    this.refusals = new RefusalGrounds(run, this.conditions, limits, this.policies);
    this.cancels = new CancelDeadlines(run, this.conditions);
  }

  /** These keep the grounds up to date, and go before the invariants. */
  get before(): Observer[] {
    return [this.conditions.observer(), this.cancels.observer(), this.refusals.observer()];
  }

  /** This goes after the invariants, so that an intent is not yet counted while it is being judged. */
  get after(): Observer[] {
    return [this.refusals.believed.observer()];
  }
}
