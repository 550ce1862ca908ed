import type { Clock } from './scheduler.js';

/** A deadline that often moves. Moving it later costs nothing: the alarm rings early, and its owner sets it again. */
export class Alarm {
  private setForNs = Number.POSITIVE_INFINITY;

  constructor(
    private readonly clock: Clock,
    private readonly ring: () => void,
  ) {}

  noLaterThan(atNs: number): void {
    if (atNs >= this.setForNs) return;
    this.setForNs = atNs;
    this.clock.at(atNs, this.fire, atNs);
  }

  private readonly fire = (setForNs: number): void => {
    if (setForNs !== this.setForNs) return;
    this.setForNs = Number.POSITIVE_INFINITY;
    this.ring();
  };
}
