const FIRST_SLOTS = 16;
const SLOTS_MAX = 1 << 20;

/**
 * A map for ids that mostly come from a counter. Whole numbers sit in a ring by their low bits, where neighbours in
 * time are neighbours in memory; a `Map` of the same ids misses the cache on every order. The rest go to a `Map`.
 */
export class IdMap<Value> {
  private ids: number[] = new Array(FIRST_SLOTS).fill(-1);
  private values: (Value | undefined)[] = new Array(FIRST_SLOTS).fill(undefined);
  private readonly others = new Map<string | number, Value>();
  private inRing = 0;

  get size(): number {
    return this.inRing + this.others.size;
  }

  get(id: string | number): Value | undefined {
    if (fitsRing(id)) {
      const slot = id & (this.ids.length - 1);
      if (this.ids[slot] === id) return this.values[slot];
    }
    return this.others.size === 0 ? undefined : this.others.get(id);
  }

  set(id: string | number, value: Value): void {
    if (!fitsRing(id)) {
      this.others.set(id, value);
      return;
    }
    let slot = id & (this.ids.length - 1);
    if (this.ids[slot] !== id) {
      if (this.others.size > 0) this.others.delete(id);
      if (this.ids[slot] !== -1) this.makeRoom(slot);
      slot = id & (this.ids.length - 1);
      if (this.ids[slot] !== -1) this.evict(slot);
      this.ids[slot] = id;
      this.inRing++;
    }
    this.values[slot] = value;
  }

  delete(id: string | number): void {
    const slot = fitsRing(id) ? id & (this.ids.length - 1) : -1;
    if (slot >= 0 && this.ids[slot] === id) this.clear(slot);
    else this.others.delete(id);
  }

  *entries(): Generator<[string | number, Value]> {
    for (let slot = 0; slot < this.ids.length && this.inRing > 0; slot++) {
      if (this.ids[slot] !== -1) yield [this.ids[slot] as number, this.values[slot] as Value];
    }
    yield* this.others;
  }

  /** A crowded ring doubles. In a sparse one, the id in the way is a long-lived straggler. */
  private makeRoom(slot: number): void {
    const { ids, values } = this;
    if (this.inRing * 8 < ids.length || ids.length >= SLOTS_MAX) {
      this.evict(slot);
      return;
    }
    this.ids = new Array(ids.length * 2).fill(-1);
    this.values = new Array(ids.length * 2).fill(undefined);
    for (let from = 0; from < ids.length; from++) {
      const id = ids[from] as number;
      if (id === -1) continue;
      this.ids[id & (this.ids.length - 1)] = id;
      this.values[id & (this.ids.length - 1)] = values[from];
    }
  }

  private evict(slot: number): void {
    this.others.set(this.ids[slot] as number, this.values[slot] as Value);
    this.clear(slot);
  }

  private clear(slot: number): void {
    this.ids[slot] = -1;
    this.values[slot] = undefined;
    this.inRing--;
  }
}

function fitsRing(id: string | number): id is number {
  return typeof id === 'number' && (id & 0x3fffffff) === id;
}
