import { IdMap } from '../collections/id-map.js';
import { Queue } from '../collections/queue.js';
import { isClosed, type OrderKey, type WireId } from '../protocol/basics.js';
import { type Instruments, instrumentOf } from '../protocol/instruments.js';
import { type PositionLimits, SymbolExposure } from './exposure.js';
import type { Order } from './order.js';

/** Most orders close without a trade. Letting those go early spares the garbage collector most of its work. */
const PLAIN_IDS_KEPT = 256;

/** Finds orders by either kind of id. Open ones stay; ids that are done with stay for a window, for late reports. */
export class OrderStore {
  readonly open: Order[] = [];
  readonly exposures = new Map<string, SymbolExposure>();
  readonly byKey = new IdMap<Order>();
  readonly byId = new IdMap<Order>();
  /** Oldest first. */
  readonly retiredIds = new Queue<WireId>();
  readonly retiredPlainIds = new Queue<WireId>();
  /** Ids come from a counter, so an unknown one up to here may be an order that was forgotten. */
  forgottenUpToId = 0;
  private lastExposure: SymbolExposure | null = null;

  constructor(
    public retiredIdsMax: number,
    private readonly limits: PositionLimits,
    private readonly instruments: Instruments | undefined,
  ) {}

  exposureOf(symbol: string): SymbolExposure {
    if (this.lastExposure?.symbol === symbol) return this.lastExposure;
    let exposure = this.exposures.get(symbol);
    if (exposure === undefined) {
      exposure = new SymbolExposure(symbol, instrumentOf(this.instruments, symbol), this.limits);
      this.exposures.set(symbol, exposure);
    }
    this.lastExposure = exposure;
    return exposure;
  }

  has(key: OrderKey): boolean {
    return this.byKey.get(key) !== undefined;
  }

  add(order: Order): void {
    this.byKey.set(order.key, order);
    this.byId.set(order.id, order);
    if (!isClosed(order.state)) this.markOpen(order);
  }

  markOpen(order: Order): void {
    order.openIndex = this.open.push(order) - 1;
  }

  markClosed(order: Order): void {
    const last = this.open.pop() as Order;
    if (last !== order) {
      this.open[order.openIndex] = last;
      last.openIndex = order.openIndex;
    }
    order.openIndex = -1;
    this.retire(order.id, order);
  }

  retire(id: WireId, order: Order): void {
    if (!order.isPlain) {
      this.retiredIds.push(id);
      while (this.retiredIds.length > this.retiredIdsMax) this.forget(this.retiredIds.shift() as WireId, false);
      return;
    }
    this.retiredPlainIds.push(id);
    if (this.retiredPlainIds.length > PLAIN_IDS_KEPT) this.forget(this.retiredPlainIds.shift() as WireId, true);
  }

  /** Whether this id, which is not known, may be one of its own that it has forgotten. */
  mayHaveForgotten(id: WireId): boolean {
    return typeof id === 'number' && id <= this.forgottenUpToId;
  }

  private forget(id: WireId, wasPlain: boolean): void {
    const order = this.byId.get(id);
    if (order === undefined) return;
    const isDoneWith = order.isPlain && order.difference === null && isClosed(order.state);
    if (wasPlain && !isDoneWith) {
      order.isPlain = false;
      this.retire(id, order);
      return;
    }
    if (id === order.id) {
      // A bust has reopened it. It is retired again when it closes.
      if (!isClosed(order.state)) return;
      this.byKey.delete(order.key);
    }
    this.byId.delete(id);
    if (typeof id === 'number') this.forgottenUpToId = Math.max(this.forgottenUpToId, id);
  }
}
