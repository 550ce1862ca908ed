import type { OrderKey } from '../../src/protocol/basics.js';
import type { Excuse } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import type { OrderRecord } from '../facts/order-record.js';

export interface Violation {
  readonly invariant: string;
  readonly atNs: number;
  readonly message: string;
  readonly order?: OrderKey | undefined;
}

/**
 * What an invariant has to see: the venue's book, the messages on the wire, the strategy's intents, the gateway's own
 * views and declaration, or each message as its session hands it on.
 */
export type Need = 'venue' | 'wire' | 'intents' | 'views' | 'session';

/** Where an invariant's results go. It has no other effect on anything. */
export interface Results {
  fail(invariant: string, message: string, order: OrderKey | undefined, atNs: number): void;
  skip(check: string, reason: string): void;
  excuse(excuse: Excuse, order: OrderRecord): void;
}

/** An invariant is a class, and each run makes one `Checker` of it. */
export interface Invariant<Instance extends Checker = Checker> {
  /** The name that users know it by. */
  readonly id: string;
  readonly needs: readonly Need[];
  /** Why it cannot be checked for this gateway or scenario, though all that it needs can be seen. */
  whyNotChecked?(facts: Facts): string | undefined;
  new (facts: Facts, results: Results): Instance;
}

/** Reads the facts and keeps notes of its own. It has a method for each event that it needs, which `Listeners` calls. */
export abstract class Checker {
  static readonly id: string;

  constructor(
    protected readonly facts: Facts,
    private readonly results: Results,
  ) {}

  /** Settling has run out of time, so whatever is still outstanding is a violation. */
  timedOut(): void {}

  protected fail(message: string, order?: OrderRecord, atNs = this.facts.clock.nowNs): void {
    this.results.fail(this.id, message, order?.key, atNs);
  }

  /** Notes that an exemption was used for this order. */
  protected excuse(excuse: Excuse, order: OrderRecord): void {
    this.results.excuse(excuse, order);
  }

  /** Lists the invariant, or a part of it, as not checked. */
  protected skip(reason: string, part?: string): void {
    this.results.skip(part === undefined ? this.id : `${this.id} (${part})`, reason);
  }

  private get id(): string {
    return (this.constructor as typeof Checker).id;
  }
}
