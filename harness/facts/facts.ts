import type { OrderKey, Side, WireId } from '../../src/protocol/basics.js';
import type { OrderFilter } from '../../src/protocol/intents.js';
import type { Declaration, Gateway } from '../../src/protocol/port.js';
import type { Request } from '../../src/protocol/requests.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import type { Profile } from '../profiles/profile.js';
import type { ScenarioSettings } from '../scenario/resolve.js';
import type { VenueOrder } from '../venue/venue-order.js';
import type { AlertDeadlines } from './alert-deadlines.js';
import type { BelievedExposure } from './believed-exposure.js';
import type { BudgetUse } from './budget-use.js';
import type { CancelDeadlines } from './cancel-deadlines.js';
import type { Conditions } from './conditions.js';
import type { DeliveredView } from './delivered-view.js';
import type { Fees } from './fees.js';
import type { Intents } from './intents.js';
import type { OrderRecord, SymbolRecord } from './order-record.js';
import type { QueuedIntents } from './queued-intents.js';
import type { RefusalGrounds } from './refusal-grounds.js';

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

/** What is fixed for a whole run. */
export interface FixedFacts {
  readonly clock: { readonly nowNs: number; readonly eventCount: number };
  readonly venue: VenueView;
  readonly rules: VenueRules;
  readonly settings: ScenarioSettings;
  /** Set if the client is a real program, of which only its messages can be seen, each up to `jitterNs` late. */
  readonly wireOnly?: { readonly jitterNs: number } | undefined;
  /** The gateway's messages cross a real codec, so its port is given what its translator makes of them. */
  readonly overBytes?: boolean | undefined;
}

export interface LedgerView {
  readonly accounts: readonly SymbolRecord[];
  readonly active: readonly OrderRecord[];
  readonly wasKilled: boolean;
  readonly fees: Pick<Fees, 'total'> | null;
  withKey(key: OrderKey): OrderRecord | undefined;
  withId(id: WireId): OrderRecord | undefined;
  all(): readonly OrderRecord[];
  activeIn(filter: OrderFilter): readonly OrderRecord[];
  blankAccount(symbol: string): SymbolRecord;
}

/** A gateway without its handlers. */
export type GatewayViews = Omit<Gateway, 'intent' | 'receive' | 'timer'>;

type View<Keeper, Name extends keyof Keeper> = Readonly<Pick<Keeper, Name>>;

/** What is true of a run so far. Nothing that can be reached from here changes it. */
export interface Facts extends FixedFacts {
  /** `null` while it is down after a crash, and if only the wire can be seen. */
  readonly gateway: GatewayViews | null;
  /** What the gateway declared when it first started. */
  readonly declares: Declaration;
  readonly ledger: LedgerView;
  readonly intents: View<Intents, 'current' | 'hasGoneOut' | 'isRequestForReplace'>;
  readonly delivered: View<DeliveredView, 'blindness' | 'blindNs' | 'isCatchingUp' | 'linkDownAtNs' | 'linkUpAtNs'>;
  readonly budget: View<BudgetUse, 'bucket' | 'cancelFreeAtNs' | 'isLow' | 'hasRoomForCancel'>;
  readonly conditions: View<
    Conditions,
    'isRecovering' | 'isAfterRateReject' | 'isAfterFault' | 'isToldToWait' | 'isRebuilding' | 'isSoonAfterBust'
  >;
  readonly believed: View<BelievedExposure, 'worstQty'>;
  readonly refusals: View<RefusalGrounds, 'ground' | 'isExpected'>;
  readonly cancels: View<CancelDeadlines, 'read' | 'isOvertakenSince'>;
  readonly queue: View<QueuedIntents, 'firstUnsent' | 'dropped'>;
  readonly alerts: View<AlertDeadlines, 'firstDue'>;
}

/** The tighter of the scenario's position limits and the declared ones, as decimals. */
export function limitsOf({ settings }: FixedFacts, { declares }: Pick<Gateway, 'declares'>): Record<Side, number> {
  return {
    buy: Math.min(settings.maxLong, declares.maxLong ?? settings.maxLong),
    sell: Math.min(settings.maxShort, declares.maxShort ?? settings.maxShort),
  };
}
