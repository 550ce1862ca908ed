const TWO_TO_THE_32 = 4_294_967_296;

/** A running 64-bit fingerprint of numbers. It tells runs apart; it is no defence against forgery. */
export class RunningHash {
  private low = 0x243f6a88;
  private high = 0x13198a2e;

  /** Whole numbers up to 2^53. Two at a time cost hardly more than one. */
  add(first: number, second: number): void {
    const mixed = Math.imul(this.low ^ folded(first), 0x9e3779b1);
    const low = mixed ^ (mixed >>> 15);
    const high = (Math.imul(this.high ^ folded(second), 0x85ebca6b) + low) | 0;
    this.low = low;
    this.high = high ^ (high >>> 13);
  }

  toString(): string {
    return [this.high, this.low].map((word) => (word >>> 0).toString(16).padStart(8, '0')).join('');
  }
}

function folded(value: number): number {
  return (value | 0) === value ? value : value ^ Math.imul(value / TWO_TO_THE_32, 0xc2b2ae35);
}
