import { IdMap } from '../../src/collections/id-map.js';
import { Queue } from '../../src/collections/queue.js';
import type { OrderKey, WireId } from '../../src/protocol/basics.js';
import { instrumentOf } from '../../src/protocol/instruments.js';
import { type Intent, matchesFilter, type OrderFilter } from '../../src/protocol/intents.js';
import type { OrderReport } from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import type { Clock } from '../kernel/scheduler.js';
import type { VenueOrder } from '../venue/venue-order.js';
import { Fees } from './fees.js';
import { OrderRecord, SymbolRecord } from './order-record.js';

/** A strategy's closed orders are dropped after this many more. Those that a step names are kept. */
const ENDED_KEPT = 128;
/** An order that is replaced without end keeps this many of its ids. */
const IDS_KEPT = 2048;

/** The reports that answer a replace. */
const ONE_REPORT = ['replaced'];
const TWO_LEG_REPORTS = ['ack', 'cancelled'];

/** What the strategy asked for, what went on the wire and what the venue did, as running sums. */
export class Ledger {
  readonly accounts: SymbolRecord[] = [];
  readonly active: OrderRecord[] = [];
  readonly fees: Fees | null;
  wasKilled = false;
  /** Only steps name orders with text, unless the keys are a real client's ids. */
  keepsNamed = true;
  /** Says whether a closed order may be dropped. One that still has something to answer for stays. */
  mayForget: (order: OrderRecord) => boolean = () => true;
  private readonly accountsBySymbol = new Map<string, SymbolRecord>();
  private readonly byKey = new IdMap<OrderRecord>();
  private readonly byId = new IdMap<OrderRecord>();
  private readonly endedOrders = new Queue<OrderRecord>();

  constructor(
    private readonly rules: VenueRules,
    private readonly clock: Clock,
  ) {
    this.fees = Fees.of(rules.instruments);
  }

  account(symbol: string): SymbolRecord {
    if (this.accounts[0]?.symbol === symbol) return this.accounts[0];
    let account = this.accountsBySymbol.get(symbol);
    if (account === undefined) {
      account = new SymbolRecord(symbol, this.accounts.length, instrumentOf(this.rules.instruments, symbol));
      this.accountsBySymbol.set(symbol, account);
      this.accounts.push(account);
    }
    return account;
  }

  withKey(key: OrderKey): OrderRecord | undefined {
    return this.byKey.get(key);
  }

  withId(id: WireId): OrderRecord | undefined {
    return this.byId.get(id);
  }

  *all(): Generator<OrderRecord> {
    for (const [, order] of this.byKey.entries()) yield order;
  }

  activeIn(filter: OrderFilter): OrderRecord[] {
    return this.active.filter((order) => matchesFilter(filter, order.account.symbol, order.side));
  }

  /** The order that an intent is about. A new one is entered at once, since the gateway may send before it answers. */
  intended(intent: Intent): OrderRecord | undefined {
    this.wasKilled ||= intent.kind === 'kill';
    if (intent.kind === 'cancelAll' || intent.kind === 'kill') return undefined;
    const known = this.byKey.get(intent.order);
    if (intent.kind !== 'new' || known !== undefined) return known;
    const order = new OrderRecord(intent, this.account(intent.symbol), this.clock.nowNs);
    this.byKey.set(order.key, order);
    this.activate(order);
    return order;
  }

  /** A new order that was refused, and never sent, did not happen. */
  refused(order: OrderRecord): void {
    if (order.firstId !== null) return;
    this.deactivate(order);
    this.byKey.delete(order.key);
  }

  /** Returns whether the id that it brings has been sent for this order before. */
  sent(request: Request, order: OrderRecord): boolean {
    if (request.kind !== 'new' && request.kind !== 'replace') return false;
    const id = request.kind === 'new' ? request.id : request.newId;
    const holder = this.byId.get(id);
    order.lastAddedQty = 0;
    if (holder === order) return true;
    if (holder === undefined) this.byId.set(id, order);
    if (order.firstId === null) order.firstId = id;
    else this.addId(order, id);
    if (request.kind === 'new') {
      order.travellingQty += request.qty;
      order.hasStandIn = order.firstId !== id;
      order.isKnownOpen = false;
    } else {
      order.replacingQty = request.qty;
      order.replacingId = id;
      order.replaceReportsDue = this.rules.twoLegReplace ? TWO_LEG_REPORTS : ONE_REPORT;
    }
    order.sentAtNs = this.clock.nowNs;
    order.travelsUntilNs = this.clock.nowNs + (this.rules.queries?.requestTtlNs ?? Number.POSITIVE_INFINITY);
    this.activate(order);
    order.lastAddedQty = this.recount(order);
    return false;
  }

  /** The venue has refused a replace, or had nothing to say to it. */
  handled(request: Request): void {
    const order = request.kind === 'replace' ? this.byId.get(request.newId) : undefined;
    if (order === undefined || request.kind !== 'replace' || order.replacingId !== request.newId) return;
    order.replacingQty = 0;
    this.recount(order);
  }

  changed(
    venueOrder: VenueOrder,
    report: OrderReport | null,
    addedOpenQty: number,
    addedFilledQty: number,
  ): OrderRecord | undefined {
    const order = this.byKey.get(venueOrder.key);
    const account = order?.account ?? this.account(venueOrder.symbol);
    const movedQty = venueOrder.side === 'buy' ? addedFilledQty : -addedFilledQty;
    if (this.fees !== null && report !== null && 'execId' in report) this.fees.executed(venueOrder, report);
    if (movedQty !== 0) {
      account.position += movedQty;
      account.maxPosition = Math.max(account.maxPosition, account.position);
      account.minPosition = Math.min(account.minPosition, account.position);
    }
    if (order === undefined) return undefined;
    order.openQty += addedOpenQty;
    order.filledQty += addedFilledQty;
    account.of(order.side).filledQty += addedFilledQty;
    if (report === null || report.kind === 'ack') {
      order.venueOrder = venueOrder;
      order.travellingQty = 0;
    } else if (report.kind === 'replaced') {
      if (report.id === order.replacingId) order.replacingQty = 0;
    } else if (report.kind === 'bust' || report.kind === 'correct') {
      const towards = account.of(movedQty > 0 ? 'buy' : 'sell');
      const qty = Math.abs(movedQty);
      order.amendedQty += qty;
      towards.amendedQty += qty;
      towards.untoldQty += qty;
      order.untold = [...(order.untold ?? []), { execId: report.execId, revision: report.revision, towards, qty }];
    }
    if (addedOpenQty > 0) this.activate(order);
    this.recount(order);
    return order;
  }

  /** Stops counting the requests that the venue would now refuse as stale. Called only where that could matter. */
  expire(orders: readonly OrderRecord[] = this.active): void {
    for (const order of orders) if (order.travelsUntilNs < this.clock.nowNs) this.stopTravelling(order);
  }

  /** On an ordered stream, what was on its way has gone with the connection. */
  connectionLost(): void {
    for (const order of this.active) this.stopTravelling(order);
  }

  /** The gateway has been told that the order is closed. */
  end(order: OrderRecord): void {
    this.deactivate(order);
    if (typeof order.key === 'string' && this.keepsNamed) return;
    this.endedOrders.push(order);
    if (this.endedOrders.length <= ENDED_KEPT) return;
    const oldest = this.endedOrders.shift() as OrderRecord;
    if (oldest.activeIndex >= 0 || !this.mayForget(oldest)) return;
    this.byKey.delete(oldest.key);
    if (oldest.firstId !== null) this.byId.delete(oldest.firstId);
    if (oldest.laterIds !== null) for (const id of oldest.laterIds) this.byId.delete(id);
  }

  private addId(order: OrderRecord, id: WireId): void {
    order.laterIds ??= [];
    if (order.laterIds.push(id) < 2 * IDS_KEPT) return;
    const currentId = order.venueOrder?.id;
    for (const oldId of order.laterIds.splice(0, IDS_KEPT)) if (oldId !== currentId) this.byId.delete(oldId);
  }

  private stopTravelling(order: OrderRecord): void {
    order.travellingQty = 0;
    order.replacingQty = 0;
    this.recount(order);
  }

  private recount(order: OrderRecord): number {
    let fillableQty = order.openQty + order.travellingQty;
    // The venue refuses to replace an order that a bust has reopened.
    if (order.replacingQty > 0 && fillableQty > 0 && !order.venueOrder?.wasReopened) {
      if (this.rules.replaceQty === 'remaining') fillableQty += order.replacingQty;
      else fillableQty = Math.max(fillableQty, order.replacingQty - order.filledQty);
    }
    const addedQty = fillableQty - order.fillableQty;
    order.fillableQty = fillableQty;
    order.account.of(order.side).fillableQty += addedQty;
    return addedQty;
  }

  private activate(order: OrderRecord): void {
    if (order.activeIndex < 0) order.activeIndex = this.active.push(order) - 1;
  }

  private deactivate(order: OrderRecord): void {
    if (order.activeIndex < 0) return;
    const last = this.active.pop() as OrderRecord;
    if (last !== order) this.active[order.activeIndex] = last;
    last.activeIndex = order.activeIndex;
    order.activeIndex = -1;
  }
}
