/** One token, in the bucket's unit. A rate in tokens a second then adds that many units each nanosecond. */
const NANO_TOKENS = 1_000_000_000;

export interface BucketState {
  readonly nanoTokens: number;
  readonly spentAtNs: number;
}

/** Passes at most `burst + rate × T` messages in any time T. Whole rates keep every sum exact. */
export class TokenBucket {
  private nanoTokens: number;
  private spentAtNs = 0;

  constructor(
    private readonly ratePerSecond: number,
    private readonly burst: number,
  ) {
    this.nanoTokens = burst * NANO_TOKENS;
  }

  /** The first time at which it holds that many tokens, if none is spent before. It may be in the past. */
  holdsAtNs(tokens: number): number {
    const missing = tokens * NANO_TOKENS - this.nanoTokens;
    return missing <= 0 ? this.spentAtNs : this.spentAtNs + Math.ceil(missing / this.ratePerSecond);
  }

  spend(nowNs: number): void {
    const refilled = this.nanoTokens + this.ratePerSecond * (nowNs - this.spentAtNs);
    // The count stops at 0. Replaying a journal from a higher rate would take it far below, and hold back cancels.
    this.nanoTokens = Math.max(0, Math.min(this.burst * NANO_TOKENS, refilled) - NANO_TOKENS);
    this.spentAtNs = nowNs;
  }

  save(): BucketState {
    return { nanoTokens: this.nanoTokens, spentAtNs: this.spentAtNs };
  }

  load(state: BucketState): void {
    this.nanoTokens = state.nanoTokens;
    this.spentAtNs = state.spentAtNs;
  }
}
