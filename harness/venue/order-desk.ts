import { matchesFilter } from '../../src/protocol/intents.js';
import type { RejectReason, RejectReport } from '../../src/protocol/reports.js';
import {
  type CancelRequest,
  isQuery,
  type NewRequest,
  type Query,
  type ReplaceRequest,
  type Request,
} from '../../src/protocol/requests.js';
import type { Profile } from '../profiles/profile.js';
import type { Engine } from './engine.js';
import type { VenueOrder } from './venue-order.js';

/** A decision to refuse a request, made before the desk sees it. */
export interface Refusal {
  readonly reason: RejectReason;
  readonly retryAfterNs: number;
}

export interface DeskListener {
  rejected(reject: RejectReport): void;
  asked(query: Query): void;
}

/** Checks each request against the venue's rules and the order that it names, and hands the good ones on. */
export class OrderDesk {
  constructor(
    private readonly profile: Profile,
    private readonly engine: Engine,
    private readonly listener: DeskListener,
  ) {}

  handle(request: Request, refusal: Refusal | null, arrivedAtNs: number): void {
    // A second copy must never be told "refused" when the first was accepted, so this check comes before all others.
    if (this.reusesId(request)) {
      if (this.profile.duplicateId !== 'ignore') this.reject(request, 'duplicateId');
    } else if (refusal !== null) this.refuse(request, refusal.reason, arrivedAtNs, refusal.retryAfterNs);
    else if (request.kind === 'new') this.place(request, arrivedAtNs);
    else if (request.kind === 'cancel') this.cancel(request);
    else if (request.kind === 'replace') this.replace(request, arrivedAtNs);
    else if (request.kind === 'massCancel') {
      if (!this.profile.massCancel) this.reject(request, 'unsupported');
      else this.cancelAll((order) => matchesFilter(request, order.symbol, order.side), 'requested');
    } else if (this.profile.queries === false) this.reject(request, 'unsupported');
    else this.listener.asked(request);
  }

  /** Oldest first. Returns how many. */
  cancelAll(isCovered: (order: VenueOrder) => boolean, reason: Parameters<Engine['cancel']>[1]): number {
    const covered = this.engine.open.filter(isCovered).sort((a, b) => a.venueId - b.venueId);
    for (const order of covered) this.engine.cancel(order, reason);
    return covered.length;
  }

  reusesId(request: Request): boolean {
    if (request.kind !== 'new' && request.kind !== 'replace') return false;
    const holder = this.engine.find(request.kind === 'new' ? request.id : request.newId);
    return holder !== undefined && (this.profile.duplicateId !== 'rejectWhileOpen' || holder.status === 'open');
  }

  private place(request: NewRequest, arrivedAtNs: number): void {
    const reason = flawOf(request) ?? (this.engine.book(request.symbol).isHalted ? 'halted' : null);
    if (reason === null) this.engine.place(request, arrivedAtNs);
    else this.refuse(request, reason, arrivedAtNs);
  }

  private cancel(request: CancelRequest): void {
    const order = this.target(request);
    if (order !== undefined) this.engine.cancel(order, 'requested');
  }

  private replace(request: ReplaceRequest, arrivedAtNs: number): void {
    const order = this.target(request);
    if (order === undefined) return;
    // A real bust comes long after any replace in flight has been answered; a simulated one need not.
    const reason = flawOf(request) ?? (order.book.isHalted ? 'halted' : order.wasReopened ? 'other' : null);
    if (reason === null) this.engine.replace(order, request, arrivedAtNs);
    else this.refuse(request, reason, arrivedAtNs);
  }

  /** The open order that a request names. If there is none, it gets the venue's answer to that. */
  private target(request: CancelRequest | ReplaceRequest): VenueOrder | undefined {
    const { cancelBy, deadOrderReply } = this.profile;
    const order = this.engine.find(request.id);
    const byVenueId = request.kind === 'cancel' && cancelBy === 'venueId';
    const isNamed = byVenueId ? order?.venueId === request.venueId : order?.id === request.id;
    if (isNamed && order?.status === 'open') return order;
    if (deadOrderReply === 'none') return undefined;
    this.refuse(request, order === undefined || order.status === 'open' ? 'unknownOrder' : deadOrderReply, 0);
    return undefined;
  }

  private refuse(request: Request, reason: RejectReason, arrivedAtNs: number, retryAfterNs = 0): void {
    if (request.kind === 'new') this.engine.rejectNew(request, arrivedAtNs);
    else if (request.kind === 'replace') {
      const order = this.engine.find(request.id);
      if (order !== undefined) this.engine.spendId(request.newId, order);
    }
    this.reject(request, reason, retryAfterNs);
  }

  private reject(request: Request, reason: RejectReason, retryAfterNs = 0): void {
    const id = isQuery(request) ? request.queryId : request.kind === 'replace' ? request.newId : request.id;
    this.listener.rejected({ kind: 'reject', request: request.kind, id, reason, retryAfterNs });
  }
}

function flawOf({ qty, price }: NewRequest | ReplaceRequest): RejectReason | null {
  if (!Number.isSafeInteger(qty) || qty <= 0) return 'qty';
  return price === null || Number.isSafeInteger(price) ? null : 'price';
}
