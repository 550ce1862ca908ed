import { MICROSECOND_NS, MILLISECOND_NS, type TimeInForce } from '../../../src/protocol/basics.js';
import type { RejectReason } from '../../../src/protocol/reports.js';
import { DEFAULT_SYMBOL, type Step } from '../../scenario/scenario.js';
import type { LogMessage, Place } from '../read/log-message.js';
import { type Act, closes, type Story } from './story.js';

/** A step, and the line that it comes from. */
export interface Sourced {
  readonly step: Step & { readonly at: number };
  readonly source: Place;
  readonly remark?: string | undefined;
  /** It disturbs the gateway, which may then refuse or delay what the log's gateway did not. */
  readonly fault?: { readonly name: string; readonly fallback?: Step };
}

export interface Plan {
  readonly latencyNs: number;
  /** A log's time as the scenario's. */
  timeOf(atNs: number): number;
  /** The first time from then at which no other request leaves, so that a planted reject meets the right one. */
  reserve(atNs: number): number;
  note(text: string): void;
}

export interface Terms {
  readonly id: string;
  readonly price: number | null;
  /** Is added to every limit price. */
  readonly priceShift: number;
  readonly isImmediate: boolean;
}

const TICK_NS = MICROSECOND_NS;
const SLOW_ACK_NS = 100 * MILLISECOND_NS;
/** A gateway that is told one of these holds back, or doubts what it knows. */
const DISTURBING: readonly RejectReason[] = [
  'throttle',
  'banned',
  'tooLate',
  'unknownOrder',
  'stale',
  'unsupported',
  'halted',
];

/** Times one order's steps so that, at the plan's latency, they happen at the venue in the order that they did. */
export class OrderSteps {
  readonly steps: Sourced[] = [];
  /** A right gateway repeats a cancel that got nowhere, so the order does not end as in the log. */
  endsOtherwise = false;
  /** When the venue last did something to the order, and when its last request was answered. */
  private venueNs = 0;
  private answeredNs = 0;
  private sentNs = 0;
  private readonly filled: { atNs: number; qty: number }[] = [];

  constructor(
    private readonly story: Story,
    private readonly terms: Terms,
    private readonly plan: Plan,
  ) {
    this.place();
    const acts = story.acts.filter((act, index) => this.isKept(act, index));
    let waiting: Act[] = [];
    for (const act of acts) {
      if (act.kind !== 'cancel' && act.kind !== 'replace') waiting.push(act);
      else {
        this.request(act, waiting);
        waiting = [];
      }
    }
    this.happen(waiting, Number.POSITIVE_INFINITY);
  }

  private isKept(act: Act, index: number): boolean {
    const { story, terms, plan } = this;
    if (terms.isImmediate) return act.kind === 'fill' || act.kind === 'amend';
    if (act.kind !== 'cancel' || act.isMoot) {
      // A bust that reopens the order would bring a cancel that came too late back to life.
      return act.kind !== 'cancel' || story.acts.slice(index).every(({ kind }) => kind !== 'amend');
    }
    const later = story.acts.slice(index + 1);
    const end = later.findIndex(closes);
    if (act.refusal !== undefined && later.slice(0, end < 0 ? undefined : end).some(({ kind }) => kind !== 'cancel')) {
      plan.note('A refused cancel is left out where the order went on trading, since a gateway would repeat it.');
      return false;
    }
    this.endsOtherwise ||= story.status !== 'cancelled';
    return true;
  }

  private place(): void {
    const { story, plan } = this;
    const { id, price, priceShift, isImmediate } = this.terms;
    const { first: source, firstAnswer, side, qty, order } = story;
    const isOlder = source.kind !== 'new';
    const at = this.send(plan.timeOf(source.atNs - source.ageNs) - (isOlder ? 4 * plan.latencyNs : 0));
    const tif: TimeInForce = isImmediate ? (price === null ? 'day' : 'ioc') : story.tif === 'ioc' ? 'day' : story.tif;
    const options: { tif?: TimeInForce; symbol?: string } = {
      ...(tif !== 'day' && { tif }),
      ...(order.symbol && order.symbol !== DEFAULT_SYMBOL && { symbol: order.symbol }),
    };
    const step: Sourced['step'] = {
      at,
      new: { id, side, qty, price: price === null ? null : price + priceShift, ...options },
    };
    this.steps.push({ step, source, remark: isOlder ? 'placed before the log begins' : undefined });
    if (story.rejection !== undefined) this.reject('new', story.rejection, firstAnswer ?? source);
    else if (firstAnswer?.kind === 'ack' && !isOlder) {
      const lateNs = plan.timeOf(firstAnswer.atNs) - this.answeredNs;
      const isSlow = lateNs > Math.max(SLOW_ACK_NS, 20 * plan.latencyNs) && firstAnswer.atNs % 1e9 !== 0;
      if (firstAnswer.possDup) this.fault({ at: this.venueNs, drop: { report: 'ack' } }, firstAnswer, 'lost ack');
      else if (isSlow) this.fault({ at: this.venueNs, delay: { report: 'ack', by: lateNs } }, firstAnswer, 'slow ack');
    }
  }

  private send(wantedNs: number): number {
    this.sentNs = this.plan.reserve(Math.max(wantedNs, this.sentNs));
    this.venueNs = this.sentNs + this.plan.latencyNs;
    this.answeredNs = this.venueNs + this.plan.latencyNs;
    return this.sentNs;
  }

  private request(act: Extract<Act, { kind: 'cancel' | 'replace' }>, before: readonly Act[]): void {
    const { plan, terms } = this;
    const { source } = act;
    const lastNs = this.venueNs;
    // A gateway keeps one change in flight, and what came before this one needs room at the venue.
    const isAfterReplace = this.steps.some(({ step }) => step.replace !== undefined);
    const readyNs = act.kind === 'replace' || isAfterReplace ? this.answeredNs + TICK_NS : 0;
    // A gateway that has not heard of a bust may take the order for filled, and refuse the request.
    const hearingNs = before.some(({ kind }) => kind === 'amend') ? 2 * plan.latencyNs : 0;
    const roomNs = lastNs + (before.length + 1) * TICK_NS - plan.latencyNs + hearingNs;
    const at = this.send(Math.max(plan.timeOf(source.atNs - source.ageNs), readyNs, roomNs));
    const arrivalNs = this.venueNs;
    this.venueNs = lastNs;
    this.happen(before, arrivalNs - hearingNs);
    this.venueNs = arrivalNs;
    if (act.kind === 'cancel') this.steps.push({ step: { at, cancel: terms.id }, source });
    else {
      const knownQty = this.filled.reduce((sum, { atNs, qty }) => sum + (atNs + plan.latencyNs < at ? qty : 0), 0);
      const price = act.price === undefined ? {} : { price: act.price + terms.priceShift };
      this.steps.push({
        step: { at, replace: { id: terms.id, qty: Math.max(1, act.totalQty - knownQty), ...price } },
        source,
      });
    }
    const isRepeat = act.kind === 'cancel' && this.steps.filter(({ step }) => step.cancel !== undefined).length > 1;
    if (act.refusal !== undefined && !isRepeat) this.reject(act.kind, act.refusal, source);
  }

  private happen(acts: readonly Act[], beforeNs: number): void {
    const { plan } = this;
    const { id, isImmediate } = this.terms;
    for (const [index, act] of acts.entries()) {
      const { source } = act;
      const loggedNs = plan.timeOf(source.atNs - source.ageNs) - plan.latencyNs;
      const isOnArrival = isImmediate && act.kind === 'fill';
      if (!isOnArrival)
        this.venueNs = Math.max(this.venueNs + TICK_NS, Math.min(loggedNs, beforeNs - (acts.length - index) * TICK_NS));
      const at = isOnArrival ? this.sentNs : this.venueNs;
      if (act.kind === 'fill') {
        const { qty, price, repeat, isInferred } = act;
        if (isInferred || source.possDup || source.isAnswer)
          this.fault({ at, drop: { report: 'fill' } }, source, 'lost fill');
        if (repeat !== undefined) {
          const after = Math.max(0, plan.timeOf(repeat.atNs) - plan.timeOf(source.atNs));
          this.steps.push({ step: { at, duplicate: { report: 'fill', ...(after > 0 && { after }) } }, source: repeat });
        }
        const fill = { id, qty, ...(price !== undefined && { price }), ...(isOnArrival && { onArrival: true }) };
        this.steps.push({ step: { at, fill }, source, remark: isInferred ? 'shown only by CumQty' : undefined });
        this.filled.push({ atNs: this.venueNs, qty });
      } else if (act.kind === 'amend') {
        const { nth: fill, qty } = act;
        this.steps.push({ step: qty === 0 ? { at, bust: { id, fill } } : { at, correct: { id, fill, qty } }, source });
        this.filled.push({ atNs: at, qty: act.byQty });
      } else if (act.kind === 'venueCancel') {
        this.steps.push({ step: { at, venueCancel: { id, ...(act.qty !== undefined && { qty: act.qty }) } }, source });
      }
    }
  }

  private reject(request: 'new' | 'cancel' | 'replace', given: RejectReason, source: LogMessage): void {
    const reason = given === 'duplicateId' ? 'other' : given;
    const at = this.venueNs;
    const fault = {
      name: `reject's reason (${reason})`,
      fallback: { at, reject: { request, reason: 'other' } },
    } as const;
    this.steps.push({
      step: { at, reject: { request, reason } },
      source,
      ...(DISTURBING.includes(reason) && { fault }),
    });
  }

  private fault(step: Sourced['step'], source: Place, name: string): void {
    this.steps.push({ step, source, fault: { name } });
  }
}
