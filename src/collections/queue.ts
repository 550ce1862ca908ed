const FIRST_CAPACITY = 8;

/** A first-in, first-out ring. An array's `shift` would cost time in proportion to its length. */
export class Queue<Item> {
  private items: (Item | undefined)[] = new Array(FIRST_CAPACITY);
  private head = 0;
  length = 0;

  push(item: Item): void {
    if (this.length === this.items.length) this.grow();
    this.items[(this.head + this.length) & (this.items.length - 1)] = item;
    this.length++;
  }

  /** The item that many places from the front. */
  at(index: number): Item | undefined {
    return index < 0 || index >= this.length ? undefined : this.items[(this.head + index) & (this.items.length - 1)];
  }

  shift(): Item | undefined {
    if (this.length === 0) return undefined;
    const item = this.items[this.head];
    this.items[this.head] = undefined;
    this.head = (this.head + 1) & (this.items.length - 1);
    this.length--;
    return item;
  }

  clear(): void {
    while (this.length > 0) this.shift();
  }

  *[Symbol.iterator](): Generator<Item> {
    for (let index = 0; index < this.length; index++) yield this.at(index) as Item;
  }

  private grow(): void {
    const items = new Array<Item | undefined>(this.items.length * 2);
    for (let index = 0; index < this.length; index++) items[index] = this.at(index);
    this.items = items;
    this.head = 0;
  }
}
