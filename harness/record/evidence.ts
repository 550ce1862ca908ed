import type { Gateway } from '../../src/protocol/port.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import type { Clock } from '../kernel/scheduler.js';
import type { ScenarioSettings } from '../scenario/resolve.js';
import type { Venue } from '../venue/venue.js';
import type { Hearsay } from './hearsay.js';
import type { Ledger } from './ledger.js';

/** What an observer may look at. It changes none of it, but for its own notes on a placement. */
export interface Evidence {
  readonly clock: Clock & { readonly eventCount: number };
  readonly venue: Venue;
  readonly rules: VenueRules;
  readonly settings: ScenarioSettings;
  readonly ledger: Ledger;
  readonly hearsay: Hearsay;
  /** `null` while it is down after a crash. */
  readonly gateway: Gateway | null;
}
