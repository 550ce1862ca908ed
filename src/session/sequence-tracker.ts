/** How a message's sequence number compares with the one expected. */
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
  private announcedSeq = 0;

  constructor(
    public expectedSeq = 1,
    private readonly bufferMax = DEFAULT_BUFFER_MAX,
  ) {}

  get hasGap(): boolean {
    return this.ahead.size > 0 || this.announcedSeq > this.expectedSeq;
  }

  /** An item that is `inOrder` is the caller's to use; it should then `release` what waited behind it. */
  accept(seq: number, possDup: boolean, item: Item): Arrival {
    if (seq < this.expectedSeq) return possDup ? 'duplicate' : 'regression';
    if (seq === this.expectedSeq) {
      this.expectedSeq++;
      return 'inOrder';
    }
    if (this.ahead.has(seq)) return 'duplicate';
    if (this.ahead.size >= this.bufferMax) return 'overflow';
    this.ahead.set(seq, item);
    return 'ahead';
  }

  /** The buffered item whose turn has come, if there is one. */
  release(): Item | undefined {
    const item = this.ahead.get(this.expectedSeq);
    if (this.ahead.delete(this.expectedSeq)) this.expectedSeq++;
    return item;
  }

  /** The sender says that nothing below `newSeq` will come. Returns, in order, the buffered items that this passes. */
  skipTo(newSeq: number): Item[] {
    if (newSeq <= this.expectedSeq) return [];
    const passed = this.bufferedBelow(newSeq).map((seq) => {
      const item = this.ahead.get(seq) as Item;
      this.ahead.delete(seq);
      return item;
    });
    this.expectedSeq = newSeq;
    return passed;
  }

  /** Everything below `nextSeq` is known to have been sent, so any of it that has not come is a gap. */
  announce(nextSeq: number): void {
    this.announcedSeq = Math.max(this.announcedSeq, nextSeq);
  }

  /** The last number of the run that is missing now, or of its first `countMax`. */
  firstGapEndSeq(countMax: number): number {
    let seq = this.expectedSeq;
    while (seq - this.expectedSeq + 1 < countMax && !this.ahead.has(seq + 1)) seq++;
    return seq;
  }

  /** The runs still missing, lowest first. `seqAfter` is for buffered items that stand for several numbers, as gap fills do. */
  gaps(seqAfter?: (item: Item) => number): SequenceRange[] {
    const gaps: SequenceRange[] = [];
    let fromSeq = this.expectedSeq;
    for (const seq of this.bufferedBelow(Number.POSITIVE_INFINITY)) {
      if (seq > fromSeq) gaps.push({ fromSeq, toSeq: seq - 1 });
      fromSeq = Math.max(fromSeq, seq + 1, seqAfter?.(this.ahead.get(seq) as Item) ?? 0);
    }
    if (this.announcedSeq > fromSeq) gaps.push({ fromSeq, toSeq: this.announcedSeq - 1 });
    return gaps;
  }

  /** Empties the buffer and expects `nextSeq`. */
  reset(nextSeq: number): void {
    this.ahead.clear();
    this.expectedSeq = nextSeq;
    this.announcedSeq = 0;
  }

  /** Walks the shorter of the range and the buffer, so that many small skips do not each pay for a full buffer. */
  private bufferedBelow(endSeq: number): number[] {
    const length = endSeq - this.expectedSeq;
    if (length > this.ahead.size) return [...this.ahead.keys()].filter((seq) => seq < endSeq).sort((a, b) => a - b);
    return Array.from({ length }, (_, index) => this.expectedSeq + index).filter((seq) => this.ahead.has(seq));
  }
}
