import type { Side } from '../../../src/protocol/basics.js';
import type { VenueStatus } from '../../../src/protocol/reports.js';
import type { Qty } from '../../formats/log-qty.js';
import { type Kind, kept, type LogMessage, type Place } from '../read/log-message.js';

export interface Execution extends Place {
  readonly id: string;
  readonly atNs: number;
  /** As it stands after any bust or correction. */
  qty: Qty;
  readonly cumQty: Qty | undefined;
  /** Only its bust or correction has come so far. */
  isAwaited?: boolean;
  /** It was awaited, and only the answer to a query has shown it. */
  isListed?: boolean;
  /** Of its latest bust or correction. */
  amendedRank?: number;
  isBusted?: boolean;
}

/** One thing that was news about an order, kept only for an order that is being imported. */
export interface Happening {
  readonly message: LogMessage;
  /** The fill that it makes, repeats, busts or corrects. */
  readonly execution?: Execution | undefined;
  readonly isDuplicate?: boolean;
}

/** A request that waits for its answer. The orders that one mass cancel covers share it. */
export interface PendingRequest extends Place {
  readonly kind: Kind;
  readonly id: string;
  readonly origId: string;
  readonly seq: number;
  readonly atNs: number;
  /** The venue has said that it is pending. */
  isReceived: boolean;
  /** It has been reported, or is a mass cancel that has had an answer of its own. */
  isSettled: boolean;
}

/** For an order that has been replaced. */
export interface Legs {
  /** The OrderIDs of its other legs. */
  otherIds: Set<string> | undefined;
  /** Where in its history the cancel stands that may yet prove to be half of a replace. */
  cancelIndex: number | undefined;
}

/** Messages this far apart may belong to different trading days, whose ids start afresh. */
export const HOURS_APART_NS = 6 * 3600e9;

const SCANNED_MAX = 16;

/** What a log says of one order, through all of its ids. */
export class LoggedOrder {
  readonly id: string;
  symbol: string;
  contract: string;
  venueId = '';
  /** The order that had the same ClOrdID before this one. */
  namesake: LoggedOrder | undefined = undefined;
  /** It is a drop copy's word on an order that another session of the log has too. */
  isCopy = false;
  legs: Legs | undefined = undefined;
  side: Side | undefined;
  qty: Qty | undefined;
  /** `undefined` until the venue has spoken. */
  status: VenueStatus | undefined = undefined;
  /** The venue's last CumQty, the sum of the fills, and what had filled before the log began. */
  cumQty: Qty | undefined = undefined;
  filledQty: Qty = 0n;
  priorQty: Qty = 0n;
  /** What the venue leaves out of CumQty since a replace, and whether the last replace may have added to it. */
  earlierLegsQty: Qty = 0n;
  mayRestartCount = false;
  /** The most that it may fill, where the log shows that. */
  allowedQty: Qty | undefined;
  rank = 0;
  /** How many times its `new` was sent. An order that is older than the log has none. */
  sendCount = 0;
  firstAtNs: number;
  lastAtNs: number;
  ackExecId: string | undefined = undefined;
  isImmediate = false;
  /** A replace, a restatement or a correction has changed how much it may fill. */
  wasResized = false;
  /** After a bust or correction: until when an answer may be older than that, and the most that had filled before. */
  amended: { readonly staleUntilNs: number; readonly peakQty: Qty } | undefined = undefined;
  /** Where in its history it was done for the day, until a later day shows that it lives on. */
  doneForDayIndex: number | undefined = undefined;
  /** A cancel or replace is on its way, and whether a fill has crossed it. */
  change: 'none' | 'pending' | 'crossed' = 'none';
  wasChanged = false;
  /** Where the fills stopped adding up. */
  mismatch: (Place & { readonly atNs: number }) | undefined = undefined;
  hadMismatch = false;
  /** The latest report had a CumQty of 0 despite fills, which was taken to mean nothing. */
  isCumQtyBlank = false;
  /** The highest CumQty on a report that came after the order's end, and so changed nothing. */
  cumQtyAfterEnd: (Place & { readonly atNs: number; readonly qty: Qty }) | undefined = undefined;
  pending: PendingRequest[] | undefined = undefined;
  /** An answer to a query that showed less filled than the reports had. */
  doubtedAnswer: LogMessage | undefined = undefined;
  executions: Execution[] | undefined = undefined;
  history: Happening[] | undefined = undefined;
  private byExecId: Map<string, Execution> | undefined = undefined;
  /** Most orders need only one. */
  private seen: Set<string> | string | undefined = undefined;

  constructor(
    readonly index: number,
    message: LogMessage,
  ) {
    this.id = kept(message.origId || message.id || message.venueId);
    this.symbol = kept(message.symbol);
    this.contract = kept(message.contract);
    this.side = message.side;
    this.allowedQty = message.qty;
    this.qty = message.qty;
    this.firstAtNs = message.atNs;
    this.lastAtNs = message.atNs;
  }

  get isClosed(): boolean {
    return this.status !== undefined && this.status !== 'open';
  }

  /** All that has filled, in the log and before it. */
  get doneQty(): Qty {
    return this.priorQty === 0n ? this.filledQty : this.filledQty + this.priorQty;
  }

  execution(id: string): Execution | undefined {
    const named = this.byExecId?.get(id);
    if (named !== undefined || this.executions === undefined || this.executions.length > SCANNED_MAX) return named;
    return this.executions.findLast((execution) => execution.id === id);
  }

  book(execution: Execution): void {
    if (this.executions === undefined) this.executions = [execution];
    else this.executions.push(execution);
    this.filledQty += execution.qty;
    if (this.executions.length <= SCANNED_MAX) return;
    const unnamed = this.executions.length === SCANNED_MAX + 1 ? this.executions : [execution];
    for (const each of unnamed) this.name(each, each.id);
  }

  /** A correction's own id may stand for the fill from then on. */
  name(execution: Execution, id: string): void {
    this.byExecId ??= new Map();
    this.byExecId.set(kept(id), execution);
  }

  /** Whether this very report has come before. */
  repeats({ kind, execId, refExecId, id, lastQty, leavesQty }: LogMessage): boolean {
    const terms = kind === 'bust' ? refExecId : kind === 'correct' ? `${refExecId} ${lastQty}` : `${id} ${leavesQty}`;
    const report = kept(`${kind} ${execId} ${terms}`);
    if (this.seen === undefined) {
      this.seen = report;
      return false;
    }
    if (typeof this.seen === 'string') this.seen = new Set([this.seen]);
    return this.seen.size === this.seen.add(report).size;
  }
}
