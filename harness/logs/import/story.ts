import type { Side, TimeInForce } from '../../../src/protocol/basics.js';
import type { RejectReason, VenueStatus } from '../../../src/protocol/reports.js';
import type { Execution, Happening, LoggedOrder } from '../audit/logged-order.js';
import { type LogMessage, ROLES } from '../read/log-message.js';
import type { Units } from './units.js';

/** One thing that happened to an order at the venue. `source` is the message that shows it. */
export type Act = { readonly source: LogMessage } & (
  | {
      readonly kind: 'fill';
      readonly qty: number;
      readonly price: number | undefined;
      readonly isInferred: boolean;
      repeat?: LogMessage;
    }
  | { readonly kind: 'amend'; readonly nth: number; readonly qty: number; readonly byQty: number }
  | { readonly kind: 'venueCancel'; readonly qty?: number }
  /** With a `refusal` the order was open and stayed as it was. With `isMoot` it was closed already. */
  | { readonly kind: 'cancel'; readonly refusal?: RejectReason; readonly isMoot?: boolean }
  | {
      readonly kind: 'replace';
      totalQty: number;
      readonly price: number | undefined;
      readonly refusal?: RejectReason;
      readonly isMoot?: boolean;
    }
);

/** One order's life in the venue's order of events, worked out from what the venue said of it. */
export class Story {
  readonly acts: Act[] = [];
  readonly first: LogMessage;
  readonly firstAnswer: LogMessage | undefined;
  readonly side: Side;
  readonly tif: TimeInForce;
  readonly price: number | undefined;
  readonly rejection: RejectReason | undefined;
  status: VenueStatus | undefined;
  qty: number;
  cumQty = 0;
  /** It filled beyond its size, or has none in the log. */
  wasEnlarged = false;
  /** Whether a bust gave its quantity back to the order, if the log shows one. */
  bustReopens: boolean | undefined;
  private openQty: number;
  /** What busts have given back, if they do at this venue. */
  private maybeOpenQty = 0;
  private readonly fills: { execution: Execution | undefined; qty: number; act: Act }[] = [];
  private readonly requests: LogMessage[];
  /** Executions still to be told. One that was reported late is told as soon as a CumQty counts it. */
  private readonly untold: Set<Happening>;

  constructor(
    readonly order: LoggedOrder,
    private readonly units: Units,
    private readonly massCancels: readonly LogMessage[],
  ) {
    const history = order.history ?? [];
    const isRequest = ({ message }: Happening): boolean => ROLES.get(message.kind) === 'request';
    const reports = history.filter((each) => !isRequest(each) && !each.isDuplicate);
    if (reports.every(({ message }) => message.rank > 0)) reports.sort((a, b) => a.message.rank - b.message.rank);
    const sent = history.filter(isRequest).map(({ message }) => message);
    this.requests = sent.filter(({ kind }) => kind !== 'new');
    this.untold = new Set(reports.filter(({ execution }) => execution !== undefined));
    this.first = sent.find(({ kind }) => kind === 'new') ?? (history[0] as Happening).message;
    this.firstAnswer = reports[0]?.message;
    this.side = order.side as Side;
    this.tif = this.first.tif;
    this.price = units.price(this.first.price);
    const { qty, leavesQty = 0n, cumQty = 0n } = this.first;
    this.qty = Math.max(1, units.qty((qty || leavesQty + cumQty) - order.priorQty) as number);
    this.openQty = this.qty;
    this.status = order.status;
    const isRejected = order.status === 'rejected' && order.executions === undefined;
    this.rejection = isRejected
      ? reports.findLast(({ message }) => message.kind !== 'refused')?.message.reason
      : undefined;
    if (isRejected) return;
    for (const happening of reports) this.tell(happening);
    if (order.status === 'open') this.needOpen(1);
    if (order.status === 'open' && this.openQty === 0 && !this.acts.some(closes)) {
      // A list of trades says nothing of the order, so its word on the status is older than its last fill.
      if (reports.at(-1)?.message.status === undefined) this.status = 'filled';
      else this.enlarge(1);
    }
    // It filled with less than its size, so what took the rest away was lost.
    const last = this.acts.at(-1);
    if (order.status === 'filled' && this.openQty > 0 && last?.kind === 'fill' && !order.isImmediate) {
      this.acts.splice(-1, 0, { kind: 'venueCancel', source: last.source, qty: this.openQty });
      this.openQty = 0;
    }
    for (const source of this.requests.filter(({ kind }) => kind === 'cancel').slice(0, 1))
      if (order.status !== 'cancelled') this.acts.push({ kind: 'cancel', source, isMoot: this.openQty === 0 });
    for (const { execution, message } of history.filter(({ isDuplicate }) => isDuplicate)) {
      const act = this.fills.find((fill) => fill.execution === execution)?.act;
      if (act?.kind === 'fill') act.repeat ??= message;
    }
  }

  private tell(happening: Happening): void {
    const { message, execution } = happening;
    if (message.kind === 'refused') {
      this.refuse(message);
      return;
    }
    if (execution !== undefined && !this.untold.has(happening)) return;
    const cumQty = this.sinceStart(message.cumQty);
    const leavesQty = this.units.qty(message.leavesQty);
    const isEnd = message.kind === 'cancelled' || message.kind === 'expired' || message.status === 'cancelled';
    this.confirmReplace(
      message,
      cumQty === undefined || leavesQty === undefined || isEnd ? undefined : cumQty + leavesQty,
    );
    this.untold.delete(happening);
    if (message.kind === 'fill' && cumQty !== undefined)
      this.catchUp(cumQty - (this.units.qty(message.lastQty) ?? 0), message);
    // The report of a partial cancel may be lost, and then the next fill shows the order's new size.
    if (
      message.kind === 'fill' &&
      !isEnd &&
      leavesQty !== undefined &&
      this.sinceStart(message.qty) === (cumQty ?? 0) + leavesQty
    )
      this.reduceTo(leavesQty + (this.units.qty(message.lastQty) ?? 0), message);
    if (execution !== undefined) this.execute(happening);
    // Some venues write a CumQty of 0 on whatever is no trade.
    if (cumQty !== undefined && (cumQty > 0 || execution !== undefined || message.isAnswer))
      this.catchUp(cumQty, message);
    this.needOpen(isEnd ? 1 : (leavesQty ?? 0));
    if (isEnd && this.openQty > 0) this.close(message);
    else if (message.kind === 'state' && leavesQty && cumQty === this.cumQty) this.reduceTo(leavesQty, message);
  }

  private reduceTo(openQty: number, source: LogMessage): void {
    if (openQty >= this.openQty || this.order.isImmediate) return;
    this.acts.push({ kind: 'venueCancel', source, qty: this.openQty - openQty });
    this.openQty = openQty;
  }

  private sinceStart(qty: bigint | undefined): number | undefined {
    return qty === undefined ? undefined : this.units.qty(qty - this.order.priorQty);
  }

  private take(matches: (request: LogMessage) => boolean): LogMessage | undefined {
    const index = this.requests.findIndex(matches);
    return index < 0 ? undefined : this.requests.splice(index, 1)[0];
  }

  /** Any report under a replace's new id shows that it took effect, but for the one that says it is pending. */
  private confirmReplace(message: LogMessage, totalQty: number | undefined): void {
    if (message.kind === 'state' && !message.isAnswer) return;
    const isItsAnswer = ({ kind, id, origId }: LogMessage): boolean =>
      kind === 'replace' && id === message.id && (id !== origId || message.kind === 'replaced');
    const source =
      this.take(isItsAnswer) ??
      (message.kind === 'replaced' ? (this.take(({ kind }) => kind === 'replace') ?? message) : undefined);
    if (source === undefined) return;
    if (message.kind === 'replaced') this.catchUp(this.sinceStart(message.cumQty) || this.cumQty, message);
    const total = (totalQty || this.sinceStart(source.qty)) ?? this.cumQty + this.openQty;
    this.needOpen(1);
    if (total <= this.cumQty || this.openQty === 0) return;
    this.acts.push({ kind: 'replace', source, totalQty: total, price: this.units.price(source.price) });
    this.openQty = total - this.cumQty;
  }

  private refuse({ id, otherSeq, reason, atNs }: LogMessage): void {
    const source =
      this.take((request) => request.id === id || (otherSeq > 0 && request.seq === otherSeq)) ??
      this.take((request) => request.kind === 'cancel' && request.atNs <= atNs);
    // One request that came too late stands for its repeats.
    if (source === undefined || this.acts.some((act) => act.kind === source.kind && 'isMoot' in act)) return;
    const outcome = this.openQty === 0 ? { isMoot: true } : { refusal: reason };
    const totalQty = this.sinceStart(source.qty) ?? this.qty;
    if (source.kind === 'cancel') this.acts.push({ kind: 'cancel', source, ...outcome });
    else this.acts.push({ kind: 'replace', source, totalQty, price: this.units.price(source.price), ...outcome });
  }

  private catchUp(cumQty: number, source: LogMessage): void {
    for (const late of this.untold) {
      const lateCumQty = this.sinceStart(late.message.cumQty);
      const isFill = late.message.kind === 'fill';
      if (this.cumQty === cumQty || (this.cumQty > cumQty && (isFill || lateCumQty !== undefined))) break;
      if (lateCumQty !== undefined && (lateCumQty > cumQty || !isFill)) continue;
      this.execute(late);
    }
    const mayLackFills =
      this.order.mismatch !== undefined || this.order.amended !== undefined || this.order.cumQty === undefined;
    if (cumQty > this.cumQty && mayLackFills) this.fill(cumQty - this.cumQty, source, undefined);
  }

  private execute(happening: Happening): void {
    const { message: source, execution } = happening;
    this.untold.delete(happening);
    // A fill that only a later list of trades tells of still came before its bust or correction.
    if (source.kind !== 'fill')
      for (const late of this.untold)
        if (late.execution === execution && late.message.kind === 'fill') this.execute(late);
    const qty = this.units.qty(source.lastQty) ?? 0;
    if (source.kind !== 'fill' && !this.fills.some((fill) => fill.execution === execution)) this.supplyFill(happening);
    const nth = this.fills.findIndex((fill) => fill.execution === execution) + 1;
    const fill = source.kind === 'fill' ? undefined : this.fills[nth - 1];
    if (fill === undefined) {
      this.fill(qty, source, execution);
      return;
    }
    const byQty = qty - fill.qty;
    this.acts.push({ kind: 'amend', source, nth, qty, byQty });
    // FIX 4.0 has no LeavesQty.
    const { status, qty: orderQty, cumQty } = source;
    const impliedQty = status === 'open' && orderQty && cumQty !== undefined ? orderQty - cumQty : undefined;
    const leavesQty = this.units.qty(source.leavesQty ?? impliedQty);
    const canReopen = byQty < 0 && !this.order.isImmediate && !this.acts.some(closes);
    if (canReopen && leavesQty !== undefined) this.bustReopens = leavesQty > this.openQty;
    if (canReopen && this.bustReopens) this.openQty -= byQty;
    else if (canReopen && this.bustReopens === undefined) this.maybeOpenQty -= byQty;
    this.cumQty += byQty;
    fill.qty = qty;
  }

  /** A bust or correction names a fill that the log never shows. A CumQty may have, or else the order's end does. */
  private supplyFill({ message, execution }: Happening): void {
    const qty = this.units.qty(message.lastQty) ?? 0;
    const cumQty = this.sinceStart(message.cumQty);
    const inferred = this.fills.findLast((fill) => !fill.execution && this.cumQty - fill.qty + qty === cumQty);
    if (inferred !== undefined) inferred.execution = execution;
    else if (message.status === 'filled' && cumQty === this.cumQty + qty && qty < this.openQty)
      this.fill(this.openQty, message, execution);
  }

  private fill(wantedQty: number, source: LogMessage, execution: Execution | undefined): void {
    this.needOpen(wantedQty);
    if (wantedQty > this.openQty && !this.acts.some(closes)) this.enlarge(wantedQty - this.openQty);
    const qty = Math.min(wantedQty, this.openQty);
    if (qty <= 0) return;
    const act: Act = { kind: 'fill', source, qty, price: this.units.price(source.lastPrice), isInferred: !execution };
    this.acts.push(act);
    this.fills.push({ execution, qty, act });
    this.cumQty += qty;
    this.openQty -= qty;
  }

  private enlarge(byQty: number): void {
    const replace = this.acts.findLast((act) => act.kind === 'replace' && act.refusal === undefined && !act.isMoot);
    if (replace?.kind === 'replace') replace.totalQty += byQty;
    else this.qty += byQty;
    this.openQty += byQty;
    this.wasEnlarged = true;
  }

  /** The order is seen to work beyond what it had left, so its busts must have reopened it. */
  private needOpen(qty: number): void {
    if (qty <= this.openQty || this.maybeOpenQty === 0) return;
    this.bustReopens = true;
    this.openQty += this.maybeOpenQty;
    this.maybeOpenQty = 0;
  }

  private close(message: LogMessage): void {
    // A fill that is reported after the cancel still happened before it.
    const lastFill = [...this.untold].findLastIndex((late) => late.message.kind === 'fill');
    for (const late of [...this.untold].slice(0, lastFill + 1)) this.execute(late);
    if (this.openQty === 0) return;
    const isBefore = ({ atNs }: LogMessage): boolean => atNs <= message.atNs || message.seq > 0;
    const covers = ({ atNs, symbol, side }: LogMessage): boolean =>
      atNs >= this.first.atNs &&
      atNs <= message.atNs &&
      (symbol || this.order.symbol) === this.order.symbol &&
      (side ?? this.side) === this.side;
    const source =
      message.kind === 'expired'
        ? undefined
        : (this.take((each) => each.kind === 'cancel' && isBefore(each)) ?? this.massCancels.findLast(covers));
    this.acts.push(source === undefined ? { kind: 'venueCancel', source: message } : { kind: 'cancel', source });
    this.openQty = 0;
  }
}

export function closes(act: Act): boolean {
  return act.kind === 'cancel'
    ? act.refusal === undefined && !act.isMoot
    : act.kind === 'venueCancel' && act.qty === undefined;
}
