const WAITING_MAX = 20_000;

/** Checks that a later message may still satisfy. Each is settled when the log ends, or after many more have come. */
export class CrossChecks {
  private readonly waiting: { readonly holds: () => boolean; readonly fail: () => void }[] = [];

  add(holds: () => boolean, fail: () => void): void {
    if (!holds() && this.waiting.push({ holds, fail }) > WAITING_MAX) this.settle(WAITING_MAX / 2);
  }

  settle(count = this.waiting.length): void {
    for (const { holds, fail } of this.waiting.splice(0, count)) if (!holds()) fail();
  }
}
