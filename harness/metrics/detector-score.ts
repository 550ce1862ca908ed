import type { Inbound } from '../../src/protocol/port.js';
import type { Request } from '../../src/protocol/requests.js';
import type { Facts } from '../facts/facts.js';
import type { OrderRecord } from '../facts/order-record.js';
import type { DetectorMetrics } from '../scenario/metric-names.js';

/** A new order's time in the venue's queue. */
interface QueueTime {
  readonly arrivedAtNs: number;
  readonly waitedNs: number;
}

/** An unbroken run of acknowledgements whose orders waited in the queue. */
class Episode {
  private waitedNs = 0;
  private noticedWaitNs = 0;
  private alarmAtNs: number | null = null;
  private lastAckAtNs = 0;

  constructor(private readonly startNs: number) {}

  /** Weighing by the wait gives no credit to an alarm that rings by chance, or falls silent as the queue grows. */
  get isMissed(): boolean {
    return 2 * this.noticedWaitNs < this.waitedNs;
  }

  /** A missed episode counts in full, or missing would look quick. */
  get delayNs(): number {
    return Math.max(0, (this.isMissed ? this.lastAckAtNs : (this.alarmAtNs as number)) - this.startNs);
  }

  add(waitedNs: number, nowNs: number, alarmAtNs: number | null): void {
    this.waitedNs += waitedNs;
    this.lastAckAtNs = nowNs;
    this.alarmAtNs ??= alarmAtNs;
    if (alarmAtNs !== null) this.noticedWaitNs += waitedNs;
  }
}

const NOT_ACKNOWLEDGEMENTS: readonly Inbound['kind'][] = ['copy', 'reject', 'status', 'openOrders', 'fills'];

/** Compares a gateway's verdict on each acknowledgement with how long that order really waited at the venue. */
export class DetectorScore {
  /** `null` once the order is scored. */
  private readonly queueTimes = new WeakMap<OrderRecord, QueueTime | null>();
  /** The order whose acknowledgement the gateway is being given. */
  private current: QueueTime | null = null;
  private healthyAcks = 0;
  private falseAlarms = 0;
  private episode: Episode | null = null;
  private past = { throttleEpisodes: 0, missedEpisodes: 0, detectionDelayNs: 0 };
  /** When the alarm that is now on began. */
  private alarmAtNs: number | null = null;
  private backoffNs = 0;
  private backoffAreaNs2 = 0;
  private readAtNs = 0;

  constructor(private readonly facts: Facts) {}

  handled(request: Request, arrivedAtNs: number): void {
    const { clock, ledger } = this.facts;
    const order = request.kind === 'new' ? ledger.withKey(request.order) : undefined;
    if (order === undefined || this.queueTimes.has(order)) return;
    this.queueTimes.set(order, { arrivedAtNs, waitedNs: clock.nowNs - arrivedAtNs });
  }

  delivered(message: Inbound, order: OrderRecord | undefined): void {
    if (order === undefined || NOT_ACKNOWLEDGEMENTS.includes(message.kind)) return;
    this.current = this.queueTimes.get(order) ?? null;
    this.queueTimes.set(order, null);
  }

  reacted(): void {
    this.readVerdict();
    if (this.current !== null) this.score(this.current);
    this.current = null;
  }

  read(): DetectorMetrics {
    const { healthyAcks, falseAlarms } = this;
    const { nowNs } = this.facts.clock;
    const { throttleEpisodes, missedEpisodes, detectionDelayNs } = this.episodes();
    return {
      healthyAcks,
      falseAlarms,
      falseAlarmRate: healthyAcks === 0 ? undefined : falseAlarms / healthyAcks,
      throttleEpisodes,
      missedEpisodes,
      detectionDelayNs: throttleEpisodes === 0 ? undefined : detectionDelayNs,
      backoffMeanNs: nowNs === 0 ? undefined : Math.round(this.backoffAreaUntil(nowNs) / nowNs),
      backoffLastNs: this.facts.gateway === null ? undefined : this.backoffNs,
    };
  }

  /** Reads the gateway's verdict. */
  readVerdict(): void {
    const { clock, gateway } = this.facts;
    const verdict = gateway?.latencyVerdict?.();
    this.alarmAtNs = verdict?.throttled ? (this.alarmAtNs ?? clock.nowNs) : null;
    this.backoffAreaNs2 = this.backoffAreaUntil(clock.nowNs);
    this.readAtNs = clock.nowNs;
    this.backoffNs = Math.round(verdict?.backoffNs ?? 0);
  }

  private score({ arrivedAtNs, waitedNs }: QueueTime): void {
    if (waitedNs > 0) {
      this.episode ??= new Episode(arrivedAtNs);
      this.episode.add(waitedNs, this.facts.clock.nowNs, this.alarmAtNs);
      return;
    }
    this.past = this.episodes();
    this.episode = null;
    this.healthyAcks++;
    if (this.alarmAtNs !== null) this.falseAlarms++;
  }

  /** The past ones, and any that is still going on. */
  private episodes(): DetectorScore['past'] {
    const { past, episode } = this;
    if (episode === null) return past;
    return {
      throttleEpisodes: past.throttleEpisodes + 1,
      missedEpisodes: past.missedEpisodes + Number(episode.isMissed),
      detectionDelayNs: Math.max(past.detectionDelayNs, episode.delayNs),
    };
  }

  private backoffAreaUntil(nowNs: number): number {
    return this.backoffAreaNs2 + this.backoffNs * (nowNs - this.readAtNs);
  }
}
