import { SECOND_NS, type WireId } from '../../src/protocol/basics.js';
import type { OrderReport, RejectReason, VenueMessage } from '../../src/protocol/reports.js';
import { isQuery, type Request } from '../../src/protocol/requests.js';
import {
  isMisnamed,
  splitAnswer,
  type WireFields,
  type WireMessage,
  type WireRequest,
} from '../../src/wire/messages.js';
import { TIF_SECONDS, termsFlaw } from '../../src/wire/ouch/values.js';
import type { Protocol } from '../../src/wire/protocols.js';
import type { Clock } from '../kernel/scheduler.js';
import { QTY_MAX } from '../scenario/values.js';
import type { Refusal } from '../venue/order-desk.js';
import { Venue } from '../venue/venue.js';
import type { VenueOrder } from '../venue/venue-order.js';
import type { Describer } from './describer.js';
import { changedTimeInForce } from './instructions.js';

/** What a client can make the venue remember. An order beyond these is refused for `risk`. */
export const CAPACITY = { openOrders: 50_000, symbols: 1000, executions: 2_000_000, backlog: 200_000 };

export interface WireVenueSetup {
  readonly protocol: Protocol;
  readonly describer: Describer;
  readonly clock: Clock;
  /** The desk is about to deal with a request. */
  handling(request: Request & WireFields): void;
}

/** The venue, with what a real wire adds: echoed ids, lists in parts, and bounds on what a client can ask of it. */
export class WireVenue extends Venue {
  readonly symbols = new Set<string>();
  /** The instructions that requests were refused for. */
  readonly refusedInstructions = new Set<string>();
  private readonly expiresAtNs = new WeakMap<VenueOrder, number>();

  constructor(
    private readonly setup: WireVenueSetup,
    ...parts: ConstructorParameters<typeof Venue>
  ) {
    super(...parts);
  }

  override receive(given: Request, sentAtNs: number): void {
    const request = given as WireRequest;
    if (request.kind === 'unreadable') this.sayOnWire(request);
    else if (request.kind !== 'new' || this.makeRoomFor(request.symbol)) super.receive(request, sentAtNs);
    // Even a rejected order would open a book.
    else this.sayOnWire(this.setup.describer.describe(refusalOf(request.id), request));
  }

  /** A session numbers and stores a message without looking into it. */
  sayOnWire(message: WireMessage): void {
    for (const part of splitAnswer(message)) super.say(part as VenueMessage);
  }

  protected override handle(request: Request & WireFields, given: Refusal | null, arrivedAtNs: number): void {
    const { describer, protocol } = this.setup;
    const unsupported =
      request.unsupported ??
      (request.kind === 'replace' ? changedTimeInForce(request, describer.factsOf(request.id)) : undefined);
    const flaw = this.flawOf(request) ?? (unsupported && 'unsupported');
    const refusal = given ?? (flaw === undefined ? null : { reason: flaw, retryAfterNs: 0 });
    if (unsupported !== undefined) this.refusedInstructions.add(unsupported.text);
    describer.inHand = unsupported === undefined ? request : { ...request, unsupported };
    const isFresh = (request.kind === 'new' || request.kind === 'replace') && !this.desk.reusesId(request);
    this.setup.handling(request);
    if (request.kind === 'cancel' && request.keptQty !== undefined && refusal === null)
      this.cut(request.id, request.keptQty);
    // OUCH cancels an order whose replacement is invalid.
    else if (
      request.kind === 'replace' &&
      protocol === 'ouch' &&
      given === null &&
      flaw !== undefined &&
      flaw !== 'unsupported'
    )
      this.cut(request.id, 0);
    else super.handle(request, refusal, arrivedAtNs);
    if (request.kind === 'massCancel' && refusal === null && this.profile.massCancel) {
      this.sayOnWire({ ...request, kind: 'massCancelled' });
    }
    if (isFresh && refusal === null) this.expireInTime(request.kind === 'new' ? request.id : request.newId);
    describer.inHand = null;
  }

  protected override say(message: VenueMessage): void {
    this.sayOnWire(this.setup.describer.describe(message));
  }

  private cut(id: WireId, keptQty: number): void {
    const order = this.engine.find(id);
    if (order?.id === id && order.openQty > keptQty) this.engine.cancel(order, 'requested', order.openQty - keptQty);
  }

  /** On OUCH, a time in force below that of a day is a number of seconds. A replace starts them again. */
  private expireInTime(id: WireId): void {
    if (this.setup.protocol !== 'ouch') return;
    const seconds = this.setup.describer.factsOf(id)?.echo?.ouch?.tif ?? 0;
    const order = this.engine.find(id);
    if (order?.id !== id || order.openQty === 0 || seconds === 0 || seconds >= TIF_SECONDS.day) return;
    const { clock } = this.setup;
    const atNs = clock.nowNs + seconds * SECOND_NS;
    this.expiresAtNs.set(order, atNs);
    clock.at(atNs, () => {
      if (order.openQty > 0 && this.expiresAtNs.get(order) === atNs) this.engine.cancel(order, 'expired');
    });
  }

  private flawOf(request: Request & WireFields): RejectReason | undefined {
    if ('id' in request && isMisnamed(request, this.engine.find(request.id))) return 'other';
    if (isQuery(request)) return this.held.length > CAPACITY.backlog ? 'throttle' : undefined;
    if (request.kind !== 'new' && request.kind !== 'replace') return undefined;
    const isFull = request.kind === 'new' && this.engine.open.length >= CAPACITY.openOrders;
    if (isFull || this.setup.describer.executionCount >= CAPACITY.executions) return 'risk';
    if (this.setup.protocol === 'ouch') return termsFlaw(request.qty, request.price);
    return request.qty > QTY_MAX ? 'qty' : undefined;
  }

  private makeRoomFor(symbol: string): boolean {
    if (this.symbols.size < CAPACITY.symbols) this.symbols.add(symbol);
    return this.symbols.has(symbol);
  }
}

function refusalOf(id: OrderReport['id']): VenueMessage {
  return { kind: 'reject', request: 'new', id, reason: 'risk', retryAfterNs: 0 };
}
