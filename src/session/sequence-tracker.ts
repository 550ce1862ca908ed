/** What one numbered message turned out to be. */
export type Arrival = 'inOrder' | 'ahead' | 'duplicate' | 'regression' | 'overflow';

/** Missing numbers, both ends included. */
export interface SequenceRange {
  readonly fromSeq: number;
  readonly toSeq: number;
}

export const DEFAULT_BUFFER_MAX = 10_000;

/** Follows one direction of a numbered stream. It never moves past a missing number, and never backwards, unless told. */
export class SequenceTracker<Item> {
  private readonly ahead = new Map<number, Item>();
  private nextSeq: number;

  constructor(
    firstSeq = 1,
    private readonly bufferMax = DEFAULT_BUFFER_MAX,
  ) {
    this.nextSeq = firstSeq;
  }

  get expectedSeq(): number {
    return this.nextSeq;
  }

  get hasGap(): boolean {
    return this.ahead.size > 0;
  }

  /** An item that is `inOrder` is the caller's to use; it should then `release` what waited behind it. */
  accept(seq: number, possDup: boolean, item: Item): Arrival {
    if (seq < this.nextSeq) return possDup ? 'duplicate' : 'regression';
    if (seq === this.nextSeq) {
      this.nextSeq++;
      return 'inOrder';
    }
    if (this.ahead.has(seq)) return 'duplicate';
    if (this.ahead.size >= this.bufferMax) return 'overflow';
    this.ahead.set(seq, item);
    return 'ahead';
  }

  /** The buffered item whose turn has come, if there is one. */
  release(): Item | undefined {
    const item = this.ahead.get(this.nextSeq);
    if (this.ahead.delete(this.nextSeq)) this.nextSeq++;
    return item;
  }

  /** The sender says that nothing below `newSeq` will come. Returns, in order, the buffered items that this passes. */
  skipTo(newSeq: number): Item[] {
    if (newSeq <= this.nextSeq) return [];
    this.nextSeq = newSeq;
    const passed = [...this.ahead].filter(([seq]) => seq < newSeq).sort(([a], [b]) => a - b);
    for (const [seq] of passed) this.ahead.delete(seq);
    return passed.map(([, item]) => item);
  }

  /** The runs still missing, lowest first. */
  gaps(): SequenceRange[] {
    const gaps: SequenceRange[] = [];
    let fromSeq = this.nextSeq;
    for (const seq of [...this.ahead.keys()].sort((a, b) => a - b)) {
      if (seq > fromSeq) gaps.push({ fromSeq, toSeq: seq - 1 });
      fromSeq = seq + 1;
    }
    return gaps;
  }

  /** Empties the buffer and expects `nextSeq`. */
  reset(nextSeq: number): void {
    this.ahead.clear();
    this.nextSeq = nextSeq;
  }
}
