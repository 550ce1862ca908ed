import type { Intent } from '../../src/protocol/intents.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import type { Checks } from '../checks/checks.js';
import type { Chooser } from '../kernel/chooser.js';
import type { Clock } from '../kernel/scheduler.js';
import type { ScenarioSettings } from '../scenario/resolve.js';
import type { Venue } from '../venue/venue.js';
import type { Activity } from './activity.js';
import type { Asker } from './gateway-host.js';

/** What a script, a strategy or a counterparty acts on. */
export interface Stage {
  readonly clock: Clock;
  readonly chooser: Chooser;
  readonly activity: Activity;
  readonly checks: Checks;
  readonly venue: Venue;
  readonly rules: VenueRules;
  readonly settings: ScenarioSettings;
  /** What a counterparty trades if it names no symbol. */
  readonly impliedSymbol: string;
  ask(intent: Intent, asker: Asker): void;
  /** A key that no order has had. Steps name their orders with strings, so the two never meet. */
  nextOrderKey(): number;
}
