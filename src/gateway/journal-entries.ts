import type { Execution, Order } from '../orders/order.js';
import type { PacerState } from '../pacing/pacer.js';
import type { OrderKey, WireId } from '../protocol/basics.js';
import type { Intent, IntentResult } from '../protocol/intents.js';
import type { Inbound } from '../protocol/port.js';
import type { Request } from '../protocol/requests.js';
import type { VenueRules } from '../protocol/venue-rules.js';
import type { Break } from './breaks.js';
import type { GatewaySettings } from './settings.js';

export const JOURNAL_FORMAT = 'gatesim-journal';
export const JOURNAL_VERSION = 1;

/** Opens the journal, and marks each restart. */
export interface StartEntry {
  readonly type: 'start';
  readonly format: typeof JOURNAL_FORMAT;
  readonly version: typeof JOURNAL_VERSION;
  readonly atNs: number;
  readonly loggedIn: boolean;
  readonly settings: GatewaySettings;
  readonly rules: VenueRules;
}

export interface IntentEntry {
  readonly type: 'intent';
  readonly atNs: number;
  readonly intent: Intent;
  readonly result: IntentResult;
  /** The limits allowed it, and the gateway held it back for its own cancels and queries, or for the backoff. */
  readonly deferred: boolean;
}

/** A checkpoint stands in for all that came before it. One `order` entry follows for each order remembered. */
export interface CheckpointEntry {
  readonly type: 'checkpoint';
  readonly atNs: number;
  readonly sendCount: number;
  readonly fillsCursor: number;
  readonly killed: boolean;
  readonly connected: boolean;
  readonly blind: boolean;
  readonly races: number;
  readonly positions: readonly (readonly [symbol: string, position: number])[];
  readonly pacer: PacerState;
  readonly retiredIds: readonly WireId[];
  readonly retiredPlainIds: readonly WireId[];
  readonly forgottenUpToId: number;
  readonly unsentOrderId?: number | undefined;
  readonly impossibleCount: number;
  readonly breaks: readonly Break[];
}

export const STORED_ORDER_FIELDS = [
  'key',
  'side',
  'tif',
  'id',
  'venueId',
  'state',
  'status',
  'revision',
  'price',
  'openQty',
  'cumQty',
  'filledQty',
  'replace',
  'sentAtNs',
  'resentId',
  'provingQueryId',
  'cancelWanted',
  'cancelSendNumber',
  'copyRevision',
  'copyCancelled',
  'isPlain',
] as const;

export type StoredOrder = Pick<Order, (typeof STORED_ORDER_FIELDS)[number]>;

export interface OrderEntry {
  readonly type: 'order';
  readonly atNs: number;
  readonly symbol: string;
  readonly order: StoredOrder;
  readonly ids: readonly WireId[];
  /** Release 0.1.0 wrote no `price`. */
  readonly executions: readonly (Omit<Execution, 'difference' | 'price'> & Partial<Pick<Execution, 'price'>>)[];
  /** While no fill has crossed its cancel: the first order under the same request, which may be itself. */
  readonly cancelRaceOf?: OrderKey | undefined;
  /** While no fill has crossed its last replace: the id that was replaced. */
  readonly replaceRaceId?: WireId | null | undefined;
}

/** The journal holds facts, not decisions, so a gateway recovers from it whatever its settings are by then. */
export type JournalEntry =
  | StartEntry
  | IntentEntry
  | { readonly type: 'sent'; readonly atNs: number; readonly request: Request }
  | { readonly type: 'received'; readonly atNs: number; readonly message: Inbound }
  | { readonly type: 'recovered'; readonly atNs: number }
  | CheckpointEntry
  | OrderEntry;
