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
  /** The highest id that has been moved from the ring to `others`. A higher one need not be looked for there. */
  private highestMovedId = NO_ID;

  get size(): number {
    return this.inRing + (this.others?.size ?? 0);
  }

  get(id: string | number): Value | undefined {
    if (fitsRing(id)) {
      const cell = this.cellOf(id);
      if (this.cells[cell] === id) return this.cells[cell + 1] as Value;
      if (id > this.highestMovedId) return undefined;
    }
    return this.others?.get(id);
  }

  set(id: string | number, value: Value): void {
    if (!fitsRing(id) || (id <= this.highestMovedId && this.others?.has(id))) {
      this.setOther(id, value);
      return;
    }
    const holder = this.cells[this.cellOf(id)];
    if (holder !== id && holder !== NO_ID) this.makeRoom(id);
    if (holder !== id) this.inRing++;
    this.put(this.cellOf(id), id, value);
  }

  delete(id: string | number): void {
    if (fitsRing(id) && this.cells[this.cellOf(id)] === id) this.clear(this.cellOf(id));
    else this.others?.delete(id);
  }

  *entries(): Generator<[string | number, Value]> {
    for (let cell = 0; cell < this.cells.length && this.inRing > 0; cell += 2) {
      if (this.cells[cell] !== NO_ID) yield [this.cells[cell] as number, this.cells[cell + 1] as Value];
    }
    if (this.others !== null) yield* this.others;
  }

  private cellOf(id: number): number {
    return (id & this.mask) << 1;
  }

  /** Frees the id's slot. A crowded ring doubles. In a sparse one, the id in the way is an old one, and is moved out. */
  private makeRoom(id: number): void {
    if (this.inRing * 8 > this.mask && this.mask < SLOTS_MAX - 1) this.grow();
    const cell = this.cellOf(id);
    const holder = this.cells[cell] as number;
    if (holder === NO_ID) return;
    this.highestMovedId = Math.max(this.highestMovedId, holder);
    this.setOther(holder, this.cells[cell + 1] as Value);
    this.clear(cell);
  }

  private grow(): void {
    const { cells } = this;
    this.cells = new Array(2 * cells.length).fill(NO_ID);
    this.mask = cells.length - 1;
    for (let from = 0; from < cells.length; from += 2) {
      const id = cells[from] as number;
      if (id !== NO_ID) this.put(this.cellOf(id), id, cells[from + 1] as Value);
    }
  }

  private put(cell: number, id: number, value: Value | number): void {
    this.cells[cell] = id;
    this.cells[cell + 1] = value;
  }

  private clear(cell: number): void {
    this.put(cell, NO_ID, NO_ID);
    this.inRing--;
  }

  private setOther(id: string | number, value: Value): void {
    this.others ??= new Map();
    this.others.set(id, value);
  }
}

function fitsRing(id: string | number): id is number {
  return typeof id === 'number' && (id & 0x3fffffff) === id;
}
