export interface Due {
  dueAtNs: number;
  /** Its place in the heap, or -1 outside it. */
  heapIndex: number;
  /** Of two items that are due together, the one with the lower `rank` is first. */
  readonly rank?: number;
}

/** Items by due time, earliest first. Each knows its place, so that it can be moved or removed without a search. */
export class DueHeap<Item extends Due> {
  private readonly items: Item[] = [];

  get first(): Item | undefined {
    return this.items[0];
  }

  /** Infinite if it is empty. */
  get firstDueAtNs(): number {
    return this.items.length === 0 ? Number.POSITIVE_INFINITY : this.at(0).dueAtNs;
  }

  /** A copy, earliest first. */
  all(): Item[] {
    return this.items.toSorted(compare);
  }

  set(item: Item, dueAtNs: number): void {
    item.dueAtNs = dueAtNs;
    this.sift(item, item.heapIndex < 0 ? this.items.push(item) - 1 : item.heapIndex);
  }

  remove(item: Item): void {
    const index = item.heapIndex;
    if (index < 0) return;
    item.heapIndex = -1;
    const last = this.items.pop() as Item;
    if (last !== item) this.sift(last, index);
  }

  /** Moves the item up or down from that index to where it belongs. */
  private sift(item: Item, from: number): void {
    let index = from;
    while (index > 0 && compare(item, this.at((index - 1) >> 1)) < 0) index = this.move((index - 1) >> 1, index);
    for (let child = 2 * index + 1; child < this.items.length; child = 2 * index + 1) {
      if (child + 1 < this.items.length && compare(this.at(child + 1), this.at(child)) < 0) child++;
      if (compare(item, this.at(child)) <= 0) break;
      index = this.move(child, index);
    }
    this.items[index] = item;
    item.heapIndex = index;
  }

  private at(index: number): Item {
    return this.items[index] as Item;
  }

  private move(from: number, to: number): number {
    const item = this.at(from);
    this.items[to] = item;
    item.heapIndex = to;
    return from;
  }
}

function compare(a: Due, b: Due): number {
  return a.dueAtNs - b.dueAtNs || (a.rank ?? 0) - (b.rank ?? 0);
}
