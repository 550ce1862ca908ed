import {
  AckLatencyDetector,
  DEFAULT_DETECTOR_SETTINGS,
  isThrottled,
} from '../../../src/pacing/ack-latency-detector.js';
import { MILLISECOND_NS, SECOND_NS } from '../../../src/protocol/basics.js';
import { exactRaceRate, restedRaceRate } from '../../races/formula.js';
import { rateInterval } from '../../races/interval.js';
import type { LogMessage, Place } from '../read/log-message.js';
import { Listed } from './findings.js';
import type { LoggedOrder } from './logged-order.js';
import type { Timeline } from './timeline.js';

export interface Episode extends Place {
  readonly atNs: number;
  untilNs: number;
  acks: number;
  worstNs: number;
  readonly usualNs: number;
}

export interface Races {
  /** Cancels and replaces of open orders, and those of them that a fill crossed. */
  readonly cancels: number;
  readonly races: number;
  readonly lines: readonly Place[];
  readonly observed: number | null;
  readonly low: number;
  readonly high: number;
  /** Fills a second on a resting order. */
  readonly fillRate: number | null;
  readonly exact: number | null;
  readonly rested: number | null;
}

export function quantile(values: readonly number[], share: number): number | null {
  return Float64Array.from(values).sort()[Math.ceil(share * values.length) - 1] ?? null;
}

/** What the times in one session show: round trips, silent throttling and races. */
export class Timing {
  readonly roundTripsNs: number[] = [];
  readonly episodes = new Listed<Episode>();
  /** An answer to an order from before the last logon has waited for the link, and not for the venue. */
  loggedOnAtNs = Number.NEGATIVE_INFINITY;
  /** The first answer whose round trip could not be measured. */
  firstUntimed: Place | undefined;
  private detector: AckLatencyDetector | undefined;
  private episode: Episode | undefined;
  private readonly races = new Listed<Place>();
  private changeCount = 0;
  private restingFillCount = 0;
  private restingNs = 0;
  private heldNs = 0;
  private heldCount = 0;

  constructor(private readonly timeline: Timeline) {}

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

  /** Is told before the order's status changes. */
  reported(order: LoggedOrder, message: LogMessage): void {
    const { kind, atNs, file, line } = message;
    if (order.status === undefined) {
      const isFirstWord = kind === 'ack' || kind === 'rejected' || kind === 'state' || order.isImmediate;
      const isDirect = order.sendCount === 1 && !message.possDup && !message.isAnswer;
      if (isFirstWord && isDirect && order.firstAtNs >= this.loggedOnAtNs) this.sample(order.firstAtNs, message);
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

  /** The formula takes only the sum of the two latencies, which is the round trip. */
  summarizeRaces(orders: readonly LoggedOrder[], endNs: number): Races {
    const stillRestingNs = orders.reduce(
      (sum, { status, lastAtNs }) => sum + (status === 'open' ? Math.max(0, endNs - lastAtNs) : 0),
      0,
    );
    const restingNs = this.restingNs + stillRestingNs;
    const [cancels, races] = [this.changeCount, this.races.count];
    const fillRate = restingNs > 0 ? (this.restingFillCount * SECOND_NS) / restingNs : null;
    const latencyNs = quantile(this.roundTripsNs, 0.5);
    const model =
      latencyNs !== null && fillRate !== null && this.heldNs > 0 && this.heldCount > 0
        ? { latencyNs, reportDelayNs: 0, fillRate, holdNs: this.heldNs / this.heldCount }
        : null;
    return {
      cancels,
      races,
      lines: this.races.items,
      observed: cancels === 0 ? null : races / cancels,
      ...rateInterval(races, cancels, 0.05),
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
    this.timeline.roundTrip(atNs, atNs - sentAtNs);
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
