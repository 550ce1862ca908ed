import type { Clock } from './env.js';

/** A timer for a deadline that often moves. Moving it later costs nothing: it rings early, and its owner sets it again. */
export class Alarm {
  private setForNs = Number.POSITIVE_INFINITY;

  constructor(
    private readonly clock: Clock,
    private readonly ring: () => void,
  ) {}

  noLaterThan(atNs: number): void {
    if (atNs < this.setForNs) this.set(atNs);
  }

  private set(atNs: number): void {
    this.setForNs = atNs;
    this.clock.at(atNs, () => {
      if (atNs !== this.setForNs) return;
      this.setForNs = Number.POSITIVE_INFINITY;
      this.ring();
    });
  }
}
