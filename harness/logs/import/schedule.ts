import { MICROSECOND_NS, MILLISECOND_NS, SECOND_NS } from '../../../src/protocol/basics.js';
import { formatDuration } from '../../formats/duration.js';
import { quantiles } from '../audit/timing.js';
import type { LogMessage } from '../read/log-message.js';

const PAUSE_MAX_NS = 10 * SECOND_NS;
const LATENCY_MAX_NS = 400 * MILLISECOND_NS;
const UNMEASURED_LATENCY_NS = 100 * MICROSECOND_NS;

/** Maps a log's times to a scenario's, and chooses the scenario's latency. */
export class Schedule {
  /** Of each direction. */
  readonly latencyNs: number = UNMEASURED_LATENCY_NS;
  /** The times of the messages, sorted, and the scenario's time for each. */
  private readonly logTimesNs: readonly number[];
  private readonly scenarioTimesNs: readonly number[];
  /** For each time that a request has taken, a later one that may be free. */
  private readonly taken = new Map<number, number>();

  constructor(messages: readonly LogMessage[], roundTripsNs: readonly number[], notes: Set<string>) {
    const [medianNs] = quantiles(roundTripsNs, [0.5]);
    if (medianNs) {
      this.latencyNs = Math.min(LATENCY_MAX_NS, Math.max(5, Math.round(medianNs / 2000)) * 1000);
      notes.add(`Each way takes half of the log's median round trip, from 5us to ${formatDuration(LATENCY_MAX_NS)}.`);
    } else notes.add("The log's times are too coarse to measure a latency, so this one is a guess.");
    this.logTimesNs = [...new Set(messages.flatMap(({ atNs, ageNs }) => [atNs, atNs - ageNs]))].sort((a, b) => a - b);
    let elapsedNs = PAUSE_MAX_NS;
    this.scenarioTimesNs = this.logTimesNs.map((atNs, index) => {
      const pauseNs = atNs - (this.logTimesNs[index - 1] ?? atNs);
      if (pauseNs > PAUSE_MAX_NS) notes.add(`Pauses are cut to ${formatDuration(PAUSE_MAX_NS)}.`);
      elapsedNs += Math.min(pauseNs, PAUSE_MAX_NS);
      return elapsedNs;
    });
  }

  /** The scenario's time for a time in the log, in whole microseconds. */
  timeOf(atNs: number): number {
    let [low, high] = [0, this.logTimesNs.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.logTimesNs[middle] as number) <= atNs) low = middle;
      else high = middle - 1;
    }
    const exactNs = (this.scenarioTimesNs[low] ?? 0) + Math.min(atNs - (this.logTimesNs[low] ?? 0), PAUSE_MAX_NS);
    return Math.round(exactNs / MICROSECOND_NS) * MICROSECOND_NS;
  }

  /** Takes the first time from `wantedNs` at which no other request leaves, so that a `reject` step hits the right one. */
  reserve(wantedNs: number): number {
    let atNs = wantedNs;
    while (this.taken.has(atNs)) atNs = this.taken.get(atNs) as number;
    this.taken.set(wantedNs, atNs + MICROSECOND_NS).set(atNs, atNs + MICROSECOND_NS);
    return atNs;
  }
}
