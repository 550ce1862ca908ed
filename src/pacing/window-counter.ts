import { Queue } from '../collections/queue.js';

export interface CountedSend {
  readonly sendNumber: number;
  weight: number;
  readonly freeAtNs: number;
  readonly hasArrived: boolean;
}

/** How a request travels to the venue. */
export interface Travel {
  readonly maxNs: number;
  /** A later request may get there first. */
  readonly overtakes: boolean;
}

/**
 * A hard limit over a sliding window. The venue counts a request when it arrives, not when it leaves, and jitter can
 * bunch requests that left evenly. So the counter keeps each request for one full window after its reply. Without a
 * reply, it keeps it for the longest travel time and a window.
 */
export class WindowCounter {
  /** In order of sending. One that has since arrived is left with no weight. */
  private readonly inFlight = new Queue<CountedSend>();
  /** In order of arrival. */
  private readonly answered = new Queue<CountedSend>();
  private usedWeight = 0;

  constructor(
    readonly limit: number,
    private readonly perNs: number,
    private readonly travel: Travel,
  ) {}

  /** The first time at which that much weight fits, as far as is known now. It may be in the past. */
  fitsAtNs(weight: number): number {
    let excess = this.usedWeight + weight - this.limit;
    let fitsAtNs = 0;
    for (let inFlightIndex = 0, answeredIndex = 0; excess > 0; ) {
      const inFlight = this.inFlight.at(inFlightIndex);
      const answered = this.answered.at(answeredIndex);
      const send = answered === undefined || (inFlight && inFlight.freeAtNs < answered.freeAtNs) ? inFlight : answered;
      if (send === undefined) break;
      if (send === answered) answeredIndex++;
      else inFlightIndex++;
      excess -= send.weight;
      if (send.weight > 0) fitsAtNs = send.freeAtNs;
    }
    return fitsAtNs;
  }

  count(sendNumber: number, weight: number, nowNs: number): void {
    this.expire(this.inFlight, nowNs);
    this.expire(this.answered, nowNs);
    this.add({ sendNumber, weight, freeAtNs: nowNs + this.travel.maxNs + this.perNs, hasArrived: false });
  }

  /** An answer to that send has come. So it has arrived, and where nothing overtakes, so have all before it. */
  arrived(sendNumber: number, nowNs: number): void {
    const { inFlight } = this;
    for (let index = this.travel.overtakes ? this.indexOf(sendNumber) : 0; ; index++) {
      const send = inFlight.at(index);
      if (send === undefined || send.sendNumber > sendNumber) break;
      this.markArrived(send, nowNs);
    }
    while (inFlight.at(0)?.weight === 0) inFlight.shift();
  }

  save(): CountedSend[] {
    return [...this.answered, ...this.inFlight].filter(({ weight }) => weight > 0).map((send) => ({ ...send }));
  }

  load(sends: readonly CountedSend[]): void {
    for (const send of sends) this.add({ ...send });
  }

  private add(send: CountedSend): void {
    (send.hasArrived ? this.answered : this.inFlight).push(send);
    this.usedWeight += send.weight;
  }

  private markArrived(send: CountedSend, nowNs: number): void {
    const { sendNumber, weight } = send;
    if (weight === 0) return;
    const lastFreeAtNs = this.answered.at(this.answered.length - 1)?.freeAtNs ?? 0;
    const freeAtNs = Math.max(lastFreeAtNs, Math.min(send.freeAtNs, nowNs + this.perNs));
    this.answered.push({ sendNumber, weight, freeAtNs, hasArrived: true });
    send.weight = 0;
  }

  private expire(sends: Queue<CountedSend>, nowNs: number): void {
    for (let send = sends.at(0); send !== undefined && send.freeAtNs <= nowNs; send = sends.at(0)) {
      this.usedWeight -= send.weight;
      sends.shift();
    }
  }

  /** The index of the first send in flight with that number or a higher one. */
  private indexOf(sendNumber: number): number {
    let low = 0;
    let high = this.inFlight.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.inFlight.at(middle) as CountedSend).sendNumber < sendNumber) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
