import type { WireId } from '../../src/protocol/basics.js';
import type { Gateway } from '../../src/protocol/port.js';
import type { Request } from '../../src/protocol/requests.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import type { Clock } from '../kernel/scheduler.js';
import type { Profile } from '../profiles/profile.js';
import type { ScenarioSettings } from '../scenario/resolve.js';
import type { VenueOrder } from '../venue/venue-order.js';
import type { DeliveredView } from './delivered-view.js';
import type { Ledger } from './ledger.js';

/** What the checks may read of the venue. */
export interface VenueView {
  readonly profile: Profile;
  readonly isLoggedIn: boolean;
  /** The requests that a throttle or congestion holds now, and the most that it has held. */
  readonly queueLength: number;
  readonly queueLengthMax: number;
  readonly banCount: number;
  /** By any id that the order has had, or been refused. */
  findOrder(id: WireId): VenueOrder | undefined;
  reusesId(request: Request): boolean;
}

/** What an observer may look at. It changes none of it, but for its own notes on a placement. */
export interface Facts {
  readonly clock: Clock & { readonly eventCount: number };
  readonly venue: VenueView;
  readonly rules: VenueRules;
  readonly settings: ScenarioSettings;
  readonly ledger: Ledger;
  readonly delivered: DeliveredView;
  /** `null` while it is down after a crash. */
  readonly gateway: Gateway | null;
}
