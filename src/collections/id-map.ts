const FIRST_SLOTS = 16;
const SLOTS_MAX = 1 << 20;
const NO_ID = -1;

/**
 * A map for ids that mostly come from a counter. Whole numbers sit in a ring by their low bits, where neighbours in
 * time are neighbours in memory; a `Map` of the same ids misses the cache on every order. The rest go to a `Map`.
 */
export class IdMap<Value> {
  /** Each slot is two cells: an id, then its value. */
  private cells: (number | Value)[] = new Array(2 * FIRST_SLOTS).fill(NO_ID);
  private mask = FIRST_SLOTS - 1;
  private inRing = 0;
  private others: Map<string | number, Value> | null = null;

  get size(): number {
    return this.inRing + (this.others?.size ?? 0);
  }

  get(id: string | number): Value | undefined {
    const cell = this.cellOf(id);
    return cell >= 0 ? (this.cells[cell + 1] as Value) : this.others?.get(id);
  }

  set(id: string | number, value: Value): void {
    if (typeof id !== 'number' || (id & 0x3fffffff) !== id) {
      this.setOther(id, value);
      return;
    }
    let cell = (id & this.mask) << 1;
    const holder = this.cells[cell];
    if (holder !== id) {
      if (this.others !== null) this.deleteOther(id);
      if (holder !== NO_ID) cell = this.makeRoom(id);
      this.cells[cell] = id;
      this.inRing++;
    }
    this.cells[cell + 1] = value;
  }

  delete(id: string | number): void {
    const cell = this.cellOf(id);
    if (cell >= 0) this.clear(cell);
    else this.deleteOther(id);
  }

  *entries(): Generator<[string | number, Value]> {
    for (let cell = 0; cell < this.cells.length && this.inRing > 0; cell += 2) {
      if (this.cells[cell] !== NO_ID) yield [this.cells[cell] as number, this.cells[cell + 1] as Value];
    }
    if (this.others !== null) yield* this.others;
  }

  /** Where the id is in the ring, or -1. */
  private cellOf(id: string | number): number {
    if (typeof id !== 'number' || id < 0) return -1;
    const cell = (id & this.mask) << 1;
    return this.cells[cell] === id ? cell : -1;
  }

  /** A crowded ring doubles. In a sparse one, the id in the way is a long-lived straggler. Returns the free cell. */
  private makeRoom(id: number): number {
    if (this.inRing * 8 > this.mask && this.mask < SLOTS_MAX - 1) this.grow();
    const cell = (id & this.mask) << 1;
    if (this.cells[cell] === NO_ID) return cell;
    this.setOther(this.cells[cell] as number, this.cells[cell + 1] as Value);
    this.clear(cell);
    return cell;
  }

  private grow(): void {
    const { cells } = this;
    this.cells = new Array(2 * cells.length).fill(NO_ID);
    this.mask = cells.length - 1;
    for (let from = 0; from < cells.length; from += 2) {
      const id = cells[from] as number;
      if (id === NO_ID) continue;
      this.cells[(id & this.mask) << 1] = id;
      this.cells[((id & this.mask) << 1) + 1] = cells[from + 1] as Value;
    }
  }

  private clear(cell: number): void {
    this.cells[cell] = NO_ID;
    this.cells[cell + 1] = NO_ID;
    this.inRing--;
  }

  private setOther(id: string | number, value: Value): void {
    this.others ??= new Map();
    this.others.set(id, value);
  }

  private deleteOther(id: string | number): void {
    if (this.others?.delete(id) && this.others.size === 0) this.others = null;
  }
}
