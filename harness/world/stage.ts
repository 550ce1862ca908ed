import type { Intent } from '../../src/protocol/intents.js';
import type { Judge } from '../invariants/judge.js';
import type { Evidence } from '../record/evidence.js';
import type { Observers } from '../record/observer.js';
import type { Activity } from './activity.js';
import type { Asker } from './gateway-host.js';

/** What a script, a strategy or a counterparty acts on. */
export interface Stage extends Evidence {
  readonly seed: number;
  readonly activity: Activity;
  readonly observers: Observers;
  readonly judge: Judge;
  /** What a counterparty trades if it names no symbol. */
  readonly impliedSymbol: string;
  ask(intent: Intent, asker: Asker): void;
  /** A key that no order has had. Steps name their orders with strings, so the two never meet. */
  nextOrderKey(): number;
  /** The longest that the venue's time-outs, backoffs and bans can keep a right gateway waiting. */
  patienceNs(): number;
}
