import type { OrderKey, Side, WireId } from '../../src/protocol/basics.js';
import type { NewIntent } from '../../src/protocol/intents.js';
import type { VenueOrder } from '../venue/venue-order.js';

export class AccountSide {
  /** What is working at the venue, or on its way there. */
  fillableQty = 0;
  /** How far busts and corrections have moved the position this way: in all, and unknown to the gateway. */
  amendedQty = 0;
  untoldQty = 0;
}

/** The truth about one symbol. */
export class Account {
  position = 0;
  maxPosition = 0;
  minPosition = 0;
  readonly buy = new AccountSide();
  readonly sell = new AccountSide();

  constructor(
    readonly symbol: string,
    readonly index: number,
  ) {}

  /** The position as seen from one side: long for `buy`, short for `sell`. */
  held(side: Side): number {
    return side === 'buy' ? this.position : 0 - this.position;
  }

  /** How far that way the position can really go. */
  reach(side: Side): number {
    return side === 'buy' ? this.position + this.buy.fillableQty : this.sell.fillableQty - this.position;
  }

  of(side: Side): AccountSide {
    return side === 'buy' ? this.buy : this.sell;
  }
}

export interface Amendment {
  readonly execId: WireId;
  readonly revision: number;
  readonly towards: AccountSide;
  readonly qty: number;
}

/** A cancel or replace intent that the gateway took on. */
export interface Change {
  isCrossed: boolean;
}

/** The terms of a replace intent, and how much the gateway had then been told was filled. */
export interface Ask {
  readonly qty: number;
  readonly price: number | null;
  readonly heardQty: number;
}

/** One order that the strategy asked for, and all that became of it, as seen from outside the gateway. */
export class Placement {
  readonly key: OrderKey;
  readonly side: Side;
  /** The first id that it had on the wire, and any others. */
  firstId: WireId | null = null;
  laterIds: WireId[] | null = null;

  /** The latest order placed for it at the venue. A gateway that retries under a new id makes more than one. */
  venueOrder: VenueOrder | null = null;
  openQty = 0;
  filledQty = 0;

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
  heardExecIds: Set<WireId> | null = null;
  untold: Amendment[] | null = null;
  /** Its place among the orders that the gateway has taken on and not been told are closed, or -1. */
  activeIndex = -1;

  // What single invariants and metrics note about it. Fields here cost less than a map of their own.
  allowedQty: number;
  askedOpenQty = 0;
  largestTotalQty: number;
  /** The replaces that have yet to go out, and the last that did. */
  asks: Ask[] | null = null;
  sentAsk: Ask | null = null;
  heardQty = 0;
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
    readonly account: Account,
    readonly askedAtNs: number,
  ) {
    this.key = intent.order;
    this.side = intent.side;
    this.allowedQty = intent.qty;
    this.largestTotalQty = intent.qty;
  }
}
