const TWO_TO_THE_32 = 4_294_967_296;

/** A running 64-bit fingerprint of numbers and words. It tells runs apart; it is no defence against forgery. */
export class RunningHash {
  private low = 0x243f6a88;
  private high = 0x13198a2e;

  /** Whole numbers up to 2^53. */
  addNumber(value: number): void {
    const word = value | 0;
    this.addWord(word);
    if (word !== value) this.addWord((value / TWO_TO_THE_32) | 0);
  }

  add(value: number | string): void {
    if (typeof value === 'number') this.addNumber(value);
    else for (let index = 0; index < value.length; index++) this.addWord(value.charCodeAt(index));
  }

  toString(): string {
    return [this.high, this.low].map((word) => (word >>> 0).toString(16).padStart(8, '0')).join('');
  }

  private addWord(word: number): void {
    const mixed = Math.imul(this.low ^ word, 0x9e3779b1);
    this.low = mixed ^ (mixed >>> 15);
    this.high = (Math.imul(this.high, 0x85ebca6b) + this.low) | 0;
  }
}
