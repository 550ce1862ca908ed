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
 * A hard limit over a sliding window. A venue counts arrivals, and jitter can bunch sends that left evenly. So a send
 * keeps its place until one window after it is known to have arrived, or after the longest that it can travel.
 */
export class WindowCounter {
  /** In order of sending. One that has since arrived is left with no weight. */
  private readonly travelling = new Queue<CountedSend>();
  /** In order of arrival. */
  private readonly landed = new Queue<CountedSend>();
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
    for (let travellingIndex = 0, landedIndex = 0; excess > 0; ) {
      const travelling = this.travelling.at(travellingIndex);
      const landed = this.landed.at(landedIndex);
      const send = landed === undefined || (travelling && travelling.freeAtNs < landed.freeAtNs) ? travelling : landed;
      if (send === undefined) break;
      if (send === landed) landedIndex++;
      else travellingIndex++;
      excess -= send.weight;
      if (send.weight > 0) fitsAtNs = send.freeAtNs;
    }
    return fitsAtNs;
  }

  count(sendNumber: number, weight: number, nowNs: number): void {
    this.expire(this.travelling, nowNs);
    this.expire(this.landed, nowNs);
    this.add({ sendNumber, weight, freeAtNs: nowNs + this.travel.maxNs + this.perNs, hasArrived: false });
  }

  /** An answer to that send has come. So it has arrived, and where nothing overtakes, so have all before it. */
  arrived(sendNumber: number, nowNs: number): void {
    const { travelling } = this;
    for (let index = this.travel.overtakes ? this.placeOf(sendNumber) : 0; ; index++) {
      const send = travelling.at(index);
      if (send === undefined || send.sendNumber > sendNumber) break;
      this.land(send, nowNs);
    }
    while (travelling.at(0)?.weight === 0) travelling.shift();
  }

  save(): CountedSend[] {
    return [...this.landed, ...this.travelling].filter(({ weight }) => weight > 0).map((send) => ({ ...send }));
  }

  load(sends: readonly CountedSend[]): void {
    for (const send of sends) this.add({ ...send });
  }

  private add(send: CountedSend): void {
    (send.hasArrived ? this.landed : this.travelling).push(send);
    this.usedWeight += send.weight;
  }

  private land(send: CountedSend, nowNs: number): void {
    const { sendNumber, weight } = send;
    if (weight === 0) return;
    const lastFreeAtNs = this.landed.at(this.landed.length - 1)?.freeAtNs ?? 0;
    const freeAtNs = Math.max(lastFreeAtNs, Math.min(send.freeAtNs, nowNs + this.perNs));
    this.landed.push({ sendNumber, weight, freeAtNs, hasArrived: true });
    send.weight = 0;
  }

  private expire(sends: Queue<CountedSend>, nowNs: number): void {
    for (let send = sends.at(0); send !== undefined && send.freeAtNs <= nowNs; send = sends.at(0)) {
      this.usedWeight -= send.weight;
      sends.shift();
    }
  }

  /** The index of the first travelling send with that number or a higher one. */
  private placeOf(sendNumber: number): number {
    let low = 0;
    let high = this.travelling.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.travelling.at(middle) as CountedSend).sendNumber < sendNumber) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
