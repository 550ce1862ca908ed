import { kept } from '../read/log-message.js';
import type { LoggedOrder } from './logged-order.js';

/** A Map holds no more than 2^24 entries. */
const IDS_PER_MAP = 8_000_000;

/** Orders by an id. */
export class OrderIndex {
  private newest = new Map<string, LoggedOrder>();
  private readonly older: Map<string, LoggedOrder>[] = [];
  /** A message is most often about the same order as the one before. */
  private lastId = '';
  private last: LoggedOrder | undefined;

  get(id: string): LoggedOrder | undefined {
    if (id === '') return undefined;
    if (id === this.lastId) return this.last;
    const order = this.newest.get(id);
    return order !== undefined || this.older.length === 0 ? order : this.older.findLast((map) => map.has(id))?.get(id);
  }

  set(id: string, order: LoggedOrder): void {
    if (id === '') return;
    this.lastId = id === order.id ? order.id : kept(id);
    this.last = order;
    if (this.newest.set(this.lastId, order).size < IDS_PER_MAP) return;
    this.older.push(this.newest);
    this.newest = new Map();
  }
}
