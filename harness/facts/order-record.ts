import type { OrderKey, Side, WireId } from '../../src/protocol/basics.js';
import { formatQty, type Instrument } from '../../src/protocol/instruments.js';
import type { NewIntent } from '../../src/protocol/intents.js';
import type { ExecutionReport } from '../../src/protocol/reports.js';
import type { VenueOrder } from '../venue/venue-order.js';

/** Whether this names an order that follows settling. Those count down from 0, and a strategy's count up from 1. */
export function isProbe(key: OrderKey | undefined): boolean {
  return typeof key === 'number' && key <= 0;
}

export const NO_REPORTS: readonly string[] = [];

export class SideRecord {
  /** What is working at the venue, or on its way there. */
  fillableQty = 0;
  /** How far busts and corrections have moved the position this way: in all, and unknown to the gateway. */
  amendedQty = 0;
  untoldQty = 0;
  /** What its orders have filled, and how much of that the gateway has been told. */
  filledQty = 0;
  heardQty = 0;
  /** The sum of its orders' `countableQty`. */
  countableQty = 0;
}

/** The truth about one symbol. */
export class SymbolRecord {
  position = 0;
  maxPosition = 0;
  minPosition = 0;
  readonly buy = new SideRecord();
  readonly sell = new SideRecord();

  constructor(
    readonly symbol: string,
    readonly index: number,
    readonly instrument: Instrument,
  ) {}

  /** A quantity as a decimal, for people. */
  text(qty: number): string {
    return formatQty(qty, this.instrument);
  }

  /** The position as seen from one side: long for `buy`, short for `sell`. */
  held(side: Side): number {
    return side === 'buy' ? this.position : 0 - this.position;
  }

  /** How far that way the position can really go. */
  reach(side: Side): number {
    return side === 'buy' ? this.position + this.buy.fillableQty : this.sell.fillableQty - this.position;
  }

  of(side: Side): SideRecord {
    return side === 'buy' ? this.buy : this.sell;
  }
}

export interface Amendment {
  readonly execId: WireId;
  readonly revision: number;
  readonly towards: SideRecord;
  readonly qty: number;
}

/** A cancel or replace intent that the gateway took on. */
export interface Change {
  isCrossed: boolean;
}

/** The terms of a replace intent, and what the gateway had then been told of the order's fills. */
export interface ReplaceTerms {
  readonly qty: number;
  readonly price: number | null;
  readonly heardQty: number;
  /** The part of the order's `amendedQty` that the gateway had been told of. */
  readonly toldAmendedQty: number;
}

/** One order that the strategy asked for, and all that became of it, as seen from outside the gateway. */
export class OrderRecord {
  readonly key: OrderKey;
  readonly side: Side;
  /** The first id that it had on the wire, and any others. */
  firstId: WireId | null = null;
  laterIds: WireId[] | null = null;

  /** The latest order placed for it at the venue. A gateway that retries under a new id makes more than one. */
  venueOrder: VenueOrder | null = null;
  openQty = 0;
  filledQty = 0;
  /** How far busts and corrections have moved `filledQty`, up and down together. */
  amendedQty = 0;
  /** When its latest new or replace request went out. */
  sentAtNs = 0;

  /** A new order on its way, and a replace on its way; each with the time after which it cannot arrive. */
  travellingQty = 0;
  replacingQty = 0;
  replacingId: WireId | null = null;
  travelsUntilNs = 0;
  /** What it adds to its side's `fillableQty`, and how much the last request added to that. */
  fillableQty = 0;
  lastAddedQty = 0;

  /** The gateway has been told that it is open, and nothing since says otherwise. */
  isKnownOpen = false;
  /** The latest report of each execution that has reached the gateway, and what they add up to. */
  heardExecutions: Map<WireId, ExecutionReport> | null = null;
  heardQty = 0;
  /** The reports that the gateway has yet to get in answer to the latest replace request. */
  replaceReportsDue: readonly string[] = NO_REPORTS;
  untold: Amendment[] | null = null;
  /** Its place among the orders that the gateway has taken on and not been told are closed, or -1. */
  activeIndex = -1;

  // What single invariants and metrics note about it. Fields here cost less than a map of their own.
  allowedQty: number;
  askedOpenQty = 0;
  largestTotalQty: number;
  /** The replaces that have yet to go out, and the last that did. */
  asks: ReplaceTerms[] | null = null;
  sentAsk: ReplaceTerms | null = null;
  /** A second order has been placed for it, to carry out a replace. */
  hasStandIn = false;
  /** The most that the gateway can be counting for it against its limit. */
  countableQty = 0;
  /** It has been sent a cancel that has been neither refused nor lost, and this many were. */
  isCancelOnWire = false;
  failedCancels = 0;
  /** The gateway has sent a cancel for it that only a replace explains. */
  isCancelledForReplace = false;
  /** It went unanswered for long enough that the gateway may cancel it. */
  wasInDoubt = false;
  mustClose = false;
  isCancelAsked = false;
  wasCancelSent = false;
  isAcknowledged = false;
  cancelAskedAtNs = -1;
  cancel: Change | null = null;
  replace: Change | null = null;
  replacedId: WireId | null = null;

  constructor(
    readonly intent: NewIntent,
    readonly account: SymbolRecord,
    readonly askedAtNs: number,
  ) {
    this.key = intent.order;
    this.side = intent.side;
    this.allowedQty = intent.qty;
    this.largestTotalQty = intent.qty;
  }

  /** The part of `amendedQty` that the gateway has yet to be told of. */
  get untoldQty(): number {
    return this.untold?.reduce((sum, { qty }) => sum + qty, 0) ?? 0;
  }

  /** A bust has put it back to work, and the gateway may still take it to be closed. */
  get isReopenedUnheard(): boolean {
    return this.venueOrder?.wasReopened === true && this.untoldQty > 0;
  }

  /** The gateway knows that it is working, and is waiting for no answer to its new or replace request. */
  get isConfirmedOpen(): boolean {
    return this.isKnownOpen && this.openQty > 0 && this.replaceReportsDue.length === 0;
  }
}
