export interface Due {
  dueAtNs: number;
  /** Its place in the heap, or -1 outside it. */
  heapIndex: number;
}

/** Items by due time, earliest first. Each knows its place, so that it can be moved or removed without a search. */
export class DueHeap<Item extends Due> {
  /** Infinite if it is empty. */
  firstDueAtNs = Number.POSITIVE_INFINITY;
  private readonly items: Item[] = [];

  get first(): Item | undefined {
    return this.items[0];
  }

  /** A copy, earliest first. */
  all(): Item[] {
    return this.items.toSorted((a, b) => a.dueAtNs - b.dueAtNs);
  }

  set(item: Item, dueAtNs: number): void {
    item.dueAtNs = dueAtNs;
    if (item.heapIndex < 0) item.heapIndex = this.items.push(item) - 1;
    if (this.items.length === 1) this.firstDueAtNs = dueAtNs;
    else this.settle(item, item.heapIndex);
  }

  remove(item: Item): void {
    const index = item.heapIndex;
    if (index < 0) return;
    item.heapIndex = -1;
    const last = this.items.pop() as Item;
    if (last !== item) this.settle(last, index);
    else if (index === 0) this.firstDueAtNs = Number.POSITIVE_INFINITY;
  }

  private settle(item: Item, from: number): void {
    let index = from;
    while (index > 0 && item.dueAtNs < this.dueAt((index - 1) >> 1)) index = this.move((index - 1) >> 1, index);
    for (let child = 2 * index + 1; child < this.items.length; child = 2 * index + 1) {
      if (child + 1 < this.items.length && this.dueAt(child + 1) < this.dueAt(child)) child++;
      if (this.dueAt(child) >= item.dueAtNs) break;
      index = this.move(child, index);
    }
    this.items[index] = item;
    item.heapIndex = index;
    this.firstDueAtNs = this.dueAt(0);
  }

  private dueAt(index: number): number {
    return (this.items[index] as Item).dueAtNs;
  }

  private move(from: number, to: number): number {
    const item = this.items[from] as Item;
    this.items[to] = item;
    item.heapIndex = to;
    return from;
  }
}
