import { kept } from '../read/log-message.js';
import type { LoggedOrder } from './logged-order.js';

/**
 * Orders by an id. A Map holds no more than 2^24 entries, and is slow with keys that are parts of a longer string, so
 * this is a table with open addressing.
 */
export class OrderIndex {
  /** Pairs of an id's hash and its place in the lists, counted from 1. */
  private slots = new Int32Array(32);
  private readonly ids: string[] = [];
  private readonly orders: LoggedOrder[] = [];
  private hash = 0;

  get(id: string): LoggedOrder | undefined {
    const place = id === '' ? 0 : (this.slots[this.slotOf(id) + 1] as number);
    return place === 0 ? undefined : this.orders[place - 1];
  }

  set(id: string, order: LoggedOrder): void {
    if (id === '') return;
    const slot = this.slotOf(id);
    if (this.slots[slot + 1] === 0) {
      this.slots[slot] = this.hash;
      this.slots[slot + 1] = this.ids.push(id === order.id ? order.id : kept(id));
    }
    this.orders[(this.slots[slot + 1] as number) - 1] = order;
    if (4 * this.ids.length > this.slots.length) this.grow();
  }

  /** Where the id is, or else where it would go. */
  private slotOf(id: string): number {
    const { slots, ids } = this;
    let hash = 0x811c9dc5 | 0;
    for (let at = 0; at < id.length; at++) hash = Math.imul(hash ^ id.charCodeAt(at), 0x01000193);
    hash ^= hash >>> 15;
    this.hash = hash;
    for (let slot = (hash << 1) & (slots.length - 1); ; slot = (slot + 2) & (slots.length - 1)) {
      const place = slots[slot + 1] as number;
      if (place === 0 || (slots[slot] === hash && ids[place - 1] === id)) return slot;
    }
  }

  private grow(): void {
    const old = this.slots;
    const slots = new Int32Array(2 * old.length);
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = ((old[from] as number) << 1) & (slots.length - 1);
      while (slots[slot + 1] !== 0) slot = (slot + 2) & (slots.length - 1);
      slots[slot] = old[from] as number;
      slots[slot + 1] = old[from + 1] as number;
    }
    this.slots = slots;
  }
}
