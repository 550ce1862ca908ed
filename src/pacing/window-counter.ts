import { Queue } from '../collections/queue.js';

export interface CountedSend {
  readonly sendNumber: number;
  readonly weight: number;
  freeAtNs: number;
}

/**
 * A hard limit over a sliding window. A venue counts arrivals, and jitter can bunch sends that left evenly. So a send
 * keeps its place until one window after it is known to have arrived, or after the longest that it can travel.
 */
export class WindowCounter {
  private readonly sends = new Queue<CountedSend>();
  /** How many of `sends`, from the front, are known to have arrived. */
  private arrivedCount = 0;
  private usedWeight = 0;

  constructor(
    readonly limit: number,
    private readonly perNs: number,
    private readonly travelMaxNs: number,
  ) {}

  /** The first time at which that much weight fits, as far as is known now. It may be in the past. */
  fitsAtNs(weight: number): number {
    let excess = this.usedWeight + weight - this.limit;
    let fitsAtNs = 0;
    for (let index = 0; excess > 0 && index < this.sends.length; index++) {
      const send = this.sends.at(index) as CountedSend;
      excess -= send.weight;
      fitsAtNs = send.freeAtNs;
    }
    return fitsAtNs;
  }

  count(sendNumber: number, weight: number, nowNs: number): void {
    for (let send = this.sends.at(0); send !== undefined && send.freeAtNs <= nowNs; send = this.sends.at(0)) {
      this.usedWeight -= send.weight;
      this.sends.shift();
      if (this.arrivedCount > 0) this.arrivedCount--;
    }
    this.add({ sendNumber, weight, freeAtNs: nowNs + this.travelMaxNs + this.perNs });
  }

  /** An answer to that send has come, so it and all before it have arrived. */
  arrived(sendNumber: number, nowNs: number): void {
    for (let send = this.sends.at(this.arrivedCount); send !== undefined; send = this.sends.at(++this.arrivedCount)) {
      if (send.sendNumber > sendNumber) return;
      send.freeAtNs = Math.min(send.freeAtNs, nowNs + this.perNs);
    }
  }

  save(): CountedSend[] {
    return [...this.sends].map((send) => ({ ...send }));
  }

  load(sends: readonly CountedSend[]): void {
    for (const send of sends) this.add({ ...send });
  }

  private add(send: CountedSend): void {
    this.sends.push(send);
    this.usedWeight += send.weight;
  }
}
