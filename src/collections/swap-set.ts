export interface SwapSetItem {
  /** The item's index in the set that holds it, or -1. So an item can be in only one such set. */
  setIndex: number;
}

/** A set kept as an array. Deleting an item moves the last item into its place, so nothing is searched or hashed. */
export class SwapSet<Item extends SwapSetItem> {
  private readonly array: Item[] = [];

  /** The set's own array, which changes with it. Copy it before a loop that adds or deletes. */
  get items(): readonly Item[] {
    return this.array;
  }

  has(item: Item): boolean {
    return item.setIndex >= 0;
  }

  add(item: Item): void {
    if (!this.has(item)) item.setIndex = this.array.push(item) - 1;
  }

  delete(item: Item): void {
    if (!this.has(item)) return;
    const last = this.array.pop() as Item;
    if (last !== item) this.array[item.setIndex] = last;
    last.setIndex = item.setIndex;
    item.setIndex = -1;
  }
}
