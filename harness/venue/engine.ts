import { IdMap } from '../../src/collections/id-map.js';
import { Queue } from '../../src/collections/queue.js';
import type { Side, WireId } from '../../src/protocol/basics.js';
import type { CancelReason, OrderReport, VenueStatus } from '../../src/protocol/reports.js';
import type { NewRequest, ReplaceRequest } from '../../src/protocol/requests.js';
import type { Profile } from '../profiles/profile.js';
import { Book, type Resting } from './book.js';
import { type VenueExecution, VenueOrder } from './venue-order.js';

export interface EngineListener {
  /** An order has changed, and by that much. `report` is `null` if it was rejected. */
  changed(order: VenueOrder, report: OrderReport | null, addedOpenQty: number, addedFilledQty: number): void;
}

/** Far more than a profile's faults can reach back over. */
const CLOSED_IDS_KEPT = 50_000;

/** The matching engine: what happens to orders once a request has been let in. */
export class Engine {
  readonly open: VenueOrder[] = [];
  private readonly byId = new IdMap<VenueOrder>();
  private readonly closedIds = new Queue<WireId>();
  private readonly books = new Map<string, Book>();
  /** Stands in for every order that has been released. */
  released: VenueOrder | null = null;
  /** Each is shown every new order before it can trade, until it returns true. */
  readonly greeters = new Set<(order: VenueOrder) => boolean>();
  private lastVenueId = 0;
  private lastExecId = 0;

  constructor(
    private readonly profile: Profile,
    private readonly listener: EngineListener,
  ) {}

  book(symbol: string): Book {
    let book = this.books.get(symbol);
    if (book === undefined) {
      book = new Book(symbol);
      this.books.set(symbol, book);
    }
    return book;
  }

  /** By any id that the order has had, or been refused. */
  find(id: WireId): VenueOrder | undefined {
    return this.byId.get(id);
  }

  place(request: NewRequest, arrivedAtNs: number): void {
    const order = this.register(request, arrivedAtNs);
    this.change(order, request.qty, 0, 'filled');
    this.listener.changed(order, order.ack(), request.qty, 0);
    if (this.greeters.size > 0) for (const greet of this.greeters) if (greet(order)) this.greeters.delete(greet);
    this.work(order);
  }

  /** A rejected order spends its id, and a query can find it. */
  rejectNew(request: NewRequest, arrivedAtNs: number): void {
    const order = this.register(request, arrivedAtNs);
    this.change(order, 0, 0, 'rejected');
    this.listener.changed(order, null, 0, 0);
  }

  /** The gateway knows that this order is closed, so all that is left to remember is that its id is spent. */
  release(order: VenueOrder): void {
    if (order.status === 'open' || order.executions !== null || this.byId.get(order.id) !== order) return;
    this.released ??= order;
    this.byId.set(order.id, this.released);
  }

  spendId(id: WireId, order: VenueOrder): void {
    this.byId.set(id, order);
    this.retire(id);
  }

  cancel(order: VenueOrder, reason: CancelReason, qty = order.openQty): void {
    const cancelledQty = Math.min(qty, order.openQty);
    this.change(order, -cancelledQty, 0, 'cancelled');
    this.listener.changed(order, order.cancelled(cancelledQty, reason), -cancelledQty, 0);
  }

  replace(order: VenueOrder, request: ReplaceRequest, arrivedAtNs: number): void {
    const { replaceQty, replacePriority, replaceAs } = this.profile;
    const openQty = replaceQty === 'total' ? request.qty - order.cumQty : request.qty;
    if (openQty <= 0) {
      this.spendId(request.newId, order);
      this.cancel(order, 'requested');
      return;
    }
    const addedQty = openQty - order.openQty;
    const keepsPlace = replacePriority === 'keepOnReduce' && addedQty <= 0 && request.price === order.price;
    if (!keepsPlace) order.book.remove(order);
    const previousId = order.id;
    order.id = request.newId;
    order.price = request.price;
    order.arrivedAtNs = arrivedAtNs;
    if (replaceAs !== 'oneReport') order.venueId = ++this.lastVenueId;
    this.byId.set(order.id, order);
    this.retire(previousId);
    this.change(order, addedQty, 0, 'filled');
    this.listener.changed(order, order.replaced(previousId), addedQty, 0);
    if (!keepsPlace) this.work(order);
  }

  /** A counterparty's order. With `rests`, what does not trade stays in the book. Returns what traded. */
  counterparty(symbol: string, side: Side, qty: number, limit: number | null, rests: boolean): number {
    const book = this.book(symbol);
    if (book.isHalted || (!rests && book.bestAgainst(side, limit) === null)) return 0;
    const order: Resting = { side, price: limit, openQty: qty, level: null, earlier: null, later: null };
    this.match(book, order);
    if (rests && limit !== null && order.openQty > 0) book.add(order, limit);
    return qty - order.openQty;
  }

  /** Fills an order whatever is ahead of it. */
  fill(order: VenueOrder, qty: number, price: number): void {
    this.execute(order.book, order, ++this.lastExecId, Math.min(qty, order.openQty), price);
  }

  /** Busts an execution, with a `qty` of 0, or corrects it. */
  amend(order: VenueOrder, execution: VenueExecution, qty: number, price: number): void {
    const addedFilledQty = qty - execution.qty;
    const canWork = order.status !== 'cancelled' && order.tif !== 'ioc' && order.price !== null;
    const reopenedQty = this.profile.bustReopens && canWork ? Math.max(0, -addedFilledQty) : 0;
    const reopens = reopenedQty > 0 && order.status !== 'open';
    order.wasReopened ||= reopens;
    execution.qty = qty;
    execution.price = price;
    this.change(order, reopenedQty, addedFilledQty, order.status);
    this.listener.changed(
      order,
      order.executed(qty === 0 ? 'bust' : 'correct', execution),
      reopenedQty,
      addedFilledQty,
    );
    if (reopens) this.work(order);
  }

  private register(request: NewRequest, arrivedAtNs: number): VenueOrder {
    const order = new VenueOrder(request, this.book(request.symbol), ++this.lastVenueId, arrivedAtNs);
    this.byId.set(order.id, order);
    order.openIndex = this.open.push(order) - 1;
    return order;
  }

  private work(order: VenueOrder): void {
    this.match(order.book, order);
    if (order.openQty === 0) return;
    if (order.tif === 'ioc' || order.price === null) this.cancel(order, 'ioc');
    else order.book.add(order, order.price);
  }

  private match(book: Book, taker: Resting): void {
    while (taker.openQty > 0) {
      const maker = book.bestAgainst(taker.side, taker.price);
      if (maker === null) return;
      const qty = Math.min(taker.openQty, maker.openQty);
      const price = maker.price as number;
      const execId = ++this.lastExecId;
      this.execute(book, maker, execId, qty, price);
      this.execute(book, taker, execId, qty, price, false);
    }
  }

  private execute(book: Book, order: Resting, execId: number, qty: number, price: number, isMaker = true): void {
    if (!(order instanceof VenueOrder)) {
      order.openQty -= qty;
      if (order.openQty === 0) book.remove(order);
      return;
    }
    const execution = { execId, qty, price, isMaker };
    if (order.executions === null) order.executions = [execution];
    else order.executions.push(execution);
    this.change(order, -qty, qty, 'filled');
    this.listener.changed(order, order.executed('fill', execution), -qty, qty);
  }

  private change(order: VenueOrder, addedOpenQty: number, addedFilledQty: number, statusIfDone: VenueStatus): void {
    order.revision++;
    order.openQty += addedOpenQty;
    order.cumQty += addedFilledQty;
    order.status = order.openQty > 0 ? 'open' : statusIfDone;
    if (order.openQty > 0 === order.openIndex >= 0) return;
    if (order.openQty > 0) {
      order.openIndex = this.open.push(order) - 1;
      this.byId.set(order.id, order);
      return;
    }
    const last = this.open.pop() as VenueOrder;
    if (last !== order) this.open[order.openIndex] = last;
    last.openIndex = order.openIndex;
    order.openIndex = -1;
    order.book.remove(order);
    this.retire(order.id);
  }

  private retire(id: WireId): void {
    this.closedIds.push(id);
    if (this.closedIds.length <= CLOSED_IDS_KEPT) return;
    const oldestId = this.closedIds.shift() as WireId;
    const order = this.byId.get(oldestId);
    if (order?.status !== 'open' || order.id !== oldestId) this.byId.delete(oldestId);
  }
}
