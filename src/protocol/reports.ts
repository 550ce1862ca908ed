import type { Side, WireId } from './basics.js';
import type { RequestKind } from './requests.js';

/** An order as the venue sees it. */
export type VenueStatus = 'open' | 'filled' | 'cancelled' | 'rejected';

/** The venue's word on one order at one moment. Every report but a reject carries it. */
export interface OrderView {
  /** The order's id at that moment. */
  readonly id: WireId;
  readonly venueId: WireId;
  /** Counts the order's changes from 1. Of two views that came by different ways, the higher is the later. */
  readonly revision: number;
  readonly symbol: string;
  readonly side: Side;
  readonly price: number | null;
  readonly status: VenueStatus;
  /** Filled so far, over the whole chain of replaces. */
  readonly cumQty: number;
  /** Still working. */
  readonly openQty: number;
}

export interface AckReport extends OrderView {
  readonly kind: 'ack';
}

/** A fill, or a later change to one. */
export interface ExecutionReport extends OrderView {
  readonly kind: 'fill' | 'bust' | 'correct';
  /** Names the fill, on a bust or correction too. Unique per order only: the two sides of a trade share it. */
  readonly execId: WireId;
  /** What the fill now amounts to: 0 after a bust. */
  readonly execQty: number;
  readonly execPrice: number;
}

export type CancelReason = 'requested' | 'ioc' | 'disconnect' | 'expired' | 'halted' | 'venue';

/** With `openQty` above 0 this is a partial cancel, and the order goes on working. */
export interface CancelledReport extends OrderView {
  readonly kind: 'cancelled';
  readonly cancelledQty: number;
  readonly reason: CancelReason;
}

export interface ReplacedReport extends OrderView {
  readonly kind: 'replaced';
  readonly previousId: WireId;
}

export const REJECT_REASONS = [
  'throttle',
  'banned',
  'tooLate',
  'unknownOrder',
  'duplicateId',
  'stale',
  'halted',
  'price',
  'qty',
  'risk',
  'unsupported',
  'other',
] as const;

export type RejectReason = (typeof REJECT_REASONS)[number];

/** Refuses one request. It says nothing of the order, except that a refused new order never worked. */
export interface RejectReport {
  readonly kind: 'reject';
  readonly request: RequestKind;
  /** The request's `id`; for a replace its `newId`, and for a query its `queryId`. */
  readonly id: WireId;
  readonly reason: RejectReason;
  /** How long to send nothing, from receipt; 0 if the venue did not say. */
  readonly retryAfterNs: number;
}

export type OrderReport = AckReport | ExecutionReport | CancelledReport | ReplacedReport;

export type Report = OrderReport | RejectReport;

export interface StatusAnswer {
  readonly kind: 'status';
  readonly queryId: number;
  readonly id: WireId;
  /** `null` if the venue does not know the order, or not yet. */
  readonly order: OrderView | null;
}

export interface OpenOrdersAnswer {
  readonly kind: 'openOrders';
  readonly queryId: number;
  readonly orders: readonly OrderView[];
}

export interface FillsAnswer {
  readonly kind: 'fills';
  readonly queryId: number;
  readonly executions: readonly ExecutionReport[];
  readonly cursor: number;
}

export type Answer = StatusAnswer | OpenOrdersAnswer | FillsAnswer;

/** What a venue sends on the trading session. */
export type VenueMessage = Report | Answer;

/** An execution or a cancellation, repeated on the drop copy. */
export interface Copy {
  readonly kind: 'copy';
  readonly report: ExecutionReport | CancelledReport;
}

export function isExecution(message: { readonly kind: string }): message is ExecutionReport {
  return message.kind === 'fill' || message.kind === 'bust' || message.kind === 'correct';
}

export function isAnswer(message: { readonly kind: string }): message is Answer {
  return message.kind === 'status' || message.kind === 'openOrders' || message.kind === 'fills';
}

/** Whether a reject is about how much was sent, and not about the request itself. */
export function isOverRate({ reason }: RejectReport): boolean {
  return reason === 'throttle' || reason === 'banned';
}
