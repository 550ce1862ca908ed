import {
  AckLatencyDetector,
  DEFAULT_DETECTOR_SETTINGS,
  isThrottled,
} from '../../../src/pacing/ack-latency-detector.js';
import { MILLISECOND_NS, SECOND_NS } from '../../../src/protocol/basics.js';
import { exactRaceRate, restedRaceRate } from '../../races/formula.js';
import { rateInterval } from '../../races/interval.js';
import { CappedList, type Moment, type Place } from '../findings.js';
import type { LogMessage } from '../read/log-message.js';
import type { LoggedOrder } from './logged-order.js';
import { Timeline } from './timeline.js';

/** A run of acks that the detector calls throttled. */
export interface Episode extends Moment {
  untilNs: number;
  acks: number;
  worstNs: number;
  readonly usualNs: number;
}

/** The value at each share, such as 0.5 for the median. All are `undefined` if there are no values. */
export function quantiles(values: readonly number[], shares: readonly number[]): (number | undefined)[] {
  const sorted = Float64Array.from(values).sort();
  return shares.map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
}

/** What the times in one session show: round trips, silent throttling and races. */
export class Timing {
  readonly timeline = new Timeline();
  readonly roundTripsNs: number[] = [];
  readonly episodes = new CappedList<Episode>();
  /** Orders from before the last logon are not timed, since their answers waited for the link. */
  loggedOnAtNs = Number.NEGATIVE_INFINITY;
  /** The first answer whose round trip could not be measured. */
  firstUntimed: Place | undefined;
  private detector: AckLatencyDetector | undefined;
  private episode: Episode | undefined;
  private readonly races = new CappedList<Place>();
  private changeCount = 0;
  private restingFillCount = 0;
  /** V8 holds -0 as a float, so these sums do not make it recompile the audit when they outgrow small integers. */
  private restingNs = -0;
  private heldNs = -0;
  private heldCount = 0;

  changeSent(order: LoggedOrder, atNs: number): void {
    if (!order.isClosed && order.change === 'none') {
      this.changeCount++;
      order.change = 'pending';
      if (!order.wasChanged) {
        this.heldNs += Math.max(0, atNs - order.firstAtNs);
        this.heldCount++;
      }
    }
    order.wasChanged = true;
  }

  /** Call this before the report changes the order's status. */
  reported(order: LoggedOrder, message: LogMessage): void {
    const { kind, atNs, file, line } = message;
    if (order.status === undefined) {
      const isFirstAnswer = kind === 'ack' || kind === 'rejected' || kind === 'state' || order.isImmediate;
      const isDirect = order.sendCount === 1 && !message.possDup && !message.isAnswer;
      if (isFirstAnswer && isDirect && order.firstAtNs >= this.loggedOnAtNs) this.sample(order.firstAtNs, message);
    } else if (order.status === 'open' && !order.isImmediate) {
      this.restingNs += Math.max(0, atNs - order.lastAtNs);
      if (kind === 'fill') this.restingFillCount++;
      if (message.status === 'filled' && !order.wasChanged) this.heldNs += Math.max(0, atNs - order.firstAtNs);
    }
    order.lastAtNs = atNs;
    if (kind === 'fill' && order.change === 'pending') {
      order.change = 'crossed';
      this.races.add({ file, line });
    } else if (kind === 'replaced' || kind === 'cancelled') order.change = 'none';
  }

  /** `latencyNs` is the whole round trip, since the formula needs only the sum of the two directions. */
  summarizeRaces(orders: readonly LoggedOrder[], endNs: number, latencyNs: number | null) {
    let { restingNs } = this;
    for (const { status, lastAtNs } of orders) if (status === 'open') restingNs += Math.max(0, endNs - lastAtNs);
    const [cancels, races] = [this.changeCount, this.races.count];
    const fillRate = restingNs > 0 ? (this.restingFillCount * SECOND_NS) / restingNs : null;
    const model =
      latencyNs !== null && fillRate !== null && this.heldNs > 0 && this.heldCount > 0
        ? { latencyNs, reportDelayNs: 0, fillRate, holdNs: this.heldNs / this.heldCount }
        : null;
    return {
      /** Cancels and replaces of open orders, and those of them that a fill crossed. */
      cancels,
      races,
      lines: this.races.items,
      observed: cancels === 0 ? null : races / cancels,
      ...rateInterval(races, cancels, 0.05),
      /** Fills a second on a resting order. */
      fillRate,
      exact: model && exactRaceRate(model),
      rested: model && restedRaceRate(model),
    };
  }

  private sample(sentAtNs: number, { atNs, file, line }: LogMessage): void {
    const isMultiple = (tickNs: number): boolean => sentAtNs % tickNs === 0 && atNs % tickNs === 0;
    // Whole seconds measure nothing, and a negative time shows two clocks that differ.
    if (atNs < sentAtNs || isMultiple(SECOND_NS)) {
      this.firstUntimed ??= { file, line };
      return;
    }
    this.roundTripsNs.push(atNs - sentAtNs);
    const bucket = this.timeline.at(atNs);
    bucket.worstRoundTripNs = Math.max(bucket.worstRoundTripNs, atNs - sentAtNs);
    const minDeviationNs = isMultiple(MILLISECOND_NS) ? MILLISECOND_NS : DEFAULT_DETECTOR_SETTINGS.minDeviationNs;
    this.detector ??= new AckLatencyDetector({ minDeviationNs });
    const { state, rttNs, meanNs, admitted } = this.detector.ack(0, sentAtNs, atNs);
    if (admitted) this.episode = undefined;
    if (!isThrottled(state)) return;
    if (this.episode === undefined) {
      this.episode = { file, line, atNs, untilNs: atNs, acks: 0, worstNs: 0, usualNs: Math.round(meanNs) };
      this.episodes.add(this.episode);
    }
    this.episode.untilNs = atNs;
    this.episode.acks++;
    this.episode.worstNs = Math.max(this.episode.worstNs, rttNs);
  }
}
