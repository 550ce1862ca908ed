import { isClosed, type Side } from '../../src/protocol/basics.js';
import type { Intent } from '../../src/protocol/intents.js';
import { isOverRate } from '../../src/protocol/reports.js';
import { isQuery } from '../../src/protocol/requests.js';
import type { Observer } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import type { Change, OrderRecord } from '../facts/order-record.js';
import { Histogram } from '../kernel/histogram.js';
import { type Measurements, type Metrics, REFUSAL_METRICS } from '../scenario/metric-names.js';
import { DetectorScore } from './detector-score.js';
import { extremeQty, totalQty } from './positions.js';

/** Measures a run from outside the gateway, so that any gateway is measured in the same way. */
export class MetricsRecorder {
  private readonly ackLatency = new Histogram();
  private readonly cancelLatency = new Histogram();
  private readonly counts = {
    orders: 0,
    sent: 0,
    cancels: 0,
    races: 0,
    fills: 0,
    refusedThrottle: 0,
    refusedExposure: 0,
    refusedState: 0,
    refusedInvalid: 0,
    refusedOffline: 0,
    refusedBackoff: 0,
    refusedKilled: 0,
    requests: 0,
    queries: 0,
    venueRejects: 0,
    throttleRejects: 0,
    resendRequests: 0,
    disconnects: 0,
    alerts: 0,
    breakAlerts: 0,
    latencyAlerts: 0,
  };

  private detectorScore: DetectorScore | null = null;

  constructor(private readonly run: Facts) {}

  /** Call it once the gateway is made. One that shows no verdict on its latency pays nothing for the score. */
  observers(): Observer[] {
    if (this.run.gateway?.latencyVerdict?.() === undefined) return [this.observer()];
    this.detectorScore = new DetectorScore(this.run);
    return [this.observer(), this.detectorScore.observer()];
  }

  private observer(): Observer {
    const { counts, run } = this;
    return {
      decided: (intent, result, order) => {
        if (result === 'sent') counts.sent++;
        else counts[REFUSAL_METRICS[result]]++;
        if (intent.kind !== 'new') this.askedToChange(intent, result === 'sent', order);
        else if (result === 'sent') counts.orders++;
      },
      sent: (request, order, isRepeat) => {
        counts.requests++;
        if (isQuery(request)) counts.queries++;
        else if (request.kind === 'replace' && order !== undefined && !isRepeat) order.replacedId = request.id;
      },
      wrote: (frame) => {
        if (frame.kind === 'resendRequest') counts.resendRequests++;
      },
      read: (frame) => {
        if (frame.kind === 'sessionReject' || frame.kind === 'loginRejected') counts.venueRejects++;
      },
      said: (message) => {
        if (message.kind === 'fill') counts.fills++;
        if (message.kind !== 'reject') return;
        counts.venueRejects++;
        if (isOverRate(message)) counts.throttleRejects++;
      },
      delivered: (message, order) => {
        if (message.kind === 'linkDown') counts.disconnects++;
        if (order === undefined || message.kind === 'copy' || (message.kind === 'status' && message.order === null))
          return;
        if (message.kind === 'reject' && message.request !== 'new') {
          const isRefusal = !['tooLate', 'unknownOrder', 'duplicateId'].includes(message.reason);
          if (isRefusal && message.id === order.replacingId && message.request === 'replace') order.replace = null;
        } else if (!order.isAcknowledged) {
          order.isAcknowledged = true;
          this.ackLatency.add(run.clock.nowNs - order.askedAtNs);
        }
      },
      heardFill: (order, fill) => {
        this.cross(order.cancel);
        if (fill.id === order.replacedId) this.cross(order.replace);
      },
      ended: (order) => {
        if (order.cancelAskedAtNs >= 0) this.cancelLatency.add(run.clock.nowNs - order.cancelAskedAtNs);
        order.cancelAskedAtNs = -1;
      },
      alerted: ({ cause }) => {
        counts.alerts++;
        if (cause === 'break') counts.breakAlerts++;
        if (cause === 'latency') counts.latencyAlerts++;
      },
    };
  }

  /** Positions and exposures are sums over the symbols, or those of the one named. */
  read(symbol?: string): Metrics {
    return Object.fromEntries(
      Object.entries(this.measure(symbol)).filter(([, value]) => value !== undefined),
    ) as Metrics;
  }

  private measure(symbol: string | undefined): Measurements {
    const { gateway, ledger, venue, clock, delivered } = this.run;
    const accounts = ledger.accounts.filter((account) => (symbol ?? account.symbol) === account.symbol);
    const sum = (of: (symbol: string) => number): number => totalQty(accounts, (account) => of(account.symbol));
    const exposure = gateway?.exposure?.bind(gateway);
    const worst = (side: Side): number | undefined => exposure && sum((name) => exposure(name, side));
    const unfinished = ledger.active.flatMap(({ cancelAskedAtNs }) =>
      cancelAskedAtNs < 0 ? [] : [clock.nowNs - cancelAskedAtNs],
    );
    return {
      position: gateway === null ? undefined : sum((name) => gateway.position(name)),
      worstLong: worst('buy'),
      worstShort: worst('sell'),
      openOrders: this.openOrders(symbol),
      venuePosition: sum((name) => ledger.account(name).position),
      maxPosition: extremeQty(accounts, Math.max, (account) => account.maxPosition),
      minPosition: extremeQty(accounts, Math.min, (account) => account.minPosition),
      ...this.counts,
      bans: venue.banCount,
      venueQueue: venue.queueLength,
      venueQueueMax: venue.queueLengthMax,
      breaks: gateway?.openBreaks?.(),
      ackP50Ns: this.ackLatency.quantile(0.5),
      ackP99Ns: this.ackLatency.quantile(0.99),
      ackMaxNs: this.ackLatency.quantile(1),
      ackLastNs: this.ackLatency.last,
      cancelP50Ns: this.cancelLatency.quantile(0.5, unfinished),
      cancelP99Ns: this.cancelLatency.quantile(0.99, unfinished),
      cancelMaxNs: this.cancelLatency.quantile(1, unfinished),
      blindNs: delivered.blindNs,
      events: clock.eventCount,
      ...this.detectorScore?.read(),
      fees: ledger.fees?.total(symbol),
    };
  }

  private openOrders(symbol: string | undefined): number | undefined {
    const { gateway, ledger } = this.run;
    if (gateway?.orderState === undefined) return undefined;
    let count = 0;
    for (const order of ledger.all()) {
      if ((symbol ?? order.account.symbol) !== order.account.symbol) continue;
      if (!isClosed(gateway.orderState(order.key) ?? 'rejected')) count++;
    }
    return count;
  }

  private askedToChange(
    intent: Exclude<Intent, { kind: 'new' }>,
    wasSent: boolean,
    order: OrderRecord | undefined,
  ): void {
    const change: Change | null = wasSent ? { isCrossed: false } : null;
    if (wasSent) this.counts.cancels++;
    if (intent.kind === 'replace') {
      if (order !== undefined && wasSent) order.replace = change;
    } else if (intent.kind === 'cancel') {
      if (order !== undefined && order.activeIndex >= 0) this.askedToCancel(order, change);
    } else
      for (const each of this.run.ledger.activeIn(intent.kind === 'kill' ? {} : intent))
        this.askedToCancel(each, change);
  }

  /** A cancel's latency runs from the first time that it was asked for, even if that was refused. */
  private askedToCancel(order: OrderRecord, change: Change | null): void {
    order.cancel ??= change;
    if (order.cancelAskedAtNs < 0) order.cancelAskedAtNs = this.run.clock.nowNs;
  }

  private cross(change: Change | null): void {
    if (change === null || change.isCrossed) return;
    change.isCrossed = true;
    this.counts.races++;
  }
}
