import type { Side, TimeInForce, WireId } from '../protocol/basics.js';
import type { AdminFrame, DataFrame } from '../protocol/frames.js';
import type { OrderFilter } from '../protocol/intents.js';
import type { OrderView, RejectReason, VenueMessage, VenueStatus } from '../protocol/reports.js';
import type { Request, RequestKind } from '../protocol/requests.js';

/** What a wire asks about an order that a request or a reject leaves unsaid. */
export interface OrderFacts {
  readonly id: WireId;
  readonly venueId: WireId | null;
  readonly symbol: string;
  readonly side: Side;
  readonly tif: TimeInForce;
  readonly price: number | null;
  readonly status: VenueStatus;
  readonly cumQty: number;
  readonly openQty: number;
}

/** Finds an order by any id that it has had. */
export type OrderLookup = (id: WireId) => OrderFacts | undefined;

/** What a wire says beyond the port's own messages. */
export interface WireFields {
  /** The client's id for a cancel or a query, which its answer echoes. */
  readonly requestId?: string | undefined;
  /** The order that a reject speaks of, as it was then. */
  readonly subject?: OrderFacts | undefined;
  /** The OrderQty of an order that no longer works. */
  readonly orderQty?: number | undefined;
  readonly tif?: TimeInForce | undefined;
  /** The time in force that an OUCH replace gives. */
  readonly tifSeconds?: number | undefined;
  /** An OUCH cancel may leave some of the order working. */
  readonly keptQty?: number | undefined;
  readonly averagePrice?: number | undefined;
  /** The ExecID of a bust or correction. A later one may name it in place of the fill. */
  readonly amendmentId?: WireId | undefined;
  /** When an execution happened, or from when a query wants them, in milliseconds since 1970. */
  readonly epochMs?: number | undefined;
  /** What a new order said that the venue does not act on, and its reports repeat. */
  readonly echo?: Echo | undefined;
  /** What a cancel or replace says its order is. */
  readonly claimed?: { readonly symbol: string | undefined; readonly side: Side | undefined } | undefined;
  /** An instruction of an order or a replace that the venue does not carry out, and so refuses. */
  readonly unsupported?: Unsupported | undefined;
  /** The request has gone out before under this id: FIX's PossResend. */
  readonly isCopy?: boolean | undefined;
  readonly fix?: FixFacts | undefined;
  /** FIX sends a list one item a message. */
  readonly part?: { readonly count: number | undefined; readonly isLast: boolean | undefined } | undefined;
}

export interface Unsupported {
  /** Names the instruction. */
  readonly text: string;
  /** OUCH's reject reason for it, if it has one. */
  readonly ouchReason?: string;
}

/** What a FIX report says that has a meaning only beside the gateway's own record of the order. */
export interface FixFacts {
  readonly ordStatus?: string | undefined;
  readonly orderQty?: number | undefined;
  readonly origClOrdId?: WireId | undefined;
  readonly orderId?: WireId | undefined;
  readonly execId?: WireId | undefined;
  readonly isPossDup?: boolean;
  readonly isPossResend?: boolean;
  readonly tradeReportId?: WireId | undefined;
  /** Every side of a trade capture report. One may be the counterparty's. */
  readonly sides?: readonly Pick<OrderView, 'id' | 'venueId' | 'side'>[];
}

export interface Echo {
  readonly fix?: { readonly side: string; readonly account: string | undefined };
  readonly ouch?: {
    readonly side: string;
    readonly tif: number;
    readonly firm: string;
    readonly display: string;
    readonly capacity: string;
    readonly sweep: string;
  };
}

/** A well-framed message that cannot be acted on. It still uses up its number. */
export interface Unreadable {
  readonly kind: 'unreadable';
  readonly seq: number;
  readonly type: string;
  readonly isUnsupported: boolean;
  readonly clOrdId?: string | undefined;
  readonly text: string;
}

/** A FIX session Reject (35=3) or business reject (35=j). Each way of naming the refused message is optional. */
export interface MessageReject {
  readonly kind: 'messageReject';
  readonly refSeq: number | undefined;
  readonly refType: string | undefined;
  readonly request: RequestKind | undefined;
  /** The refused message's ClOrdID, or its query id. */
  readonly refId: WireId | undefined;
  readonly reason: RejectReason;
  readonly retryAfterNs: number;
  readonly text: string;
}

/** The venue has changed an order unasked, or says that it is suspended or done for the day. */
export interface Restated extends OrderView {
  readonly kind: 'restated';
}

/** FIX confirms a mass cancel as a whole. The port hears only of each order. */
export interface MassCancelled extends OrderFilter {
  readonly kind: 'massCancelled';
  readonly id: WireId;
}

/** A message that is no news of any order, and still counts in the sequence, such as OUCH's start of day. */
export interface SequencedFiller {
  readonly kind: 'aside';
}

export type WireRequest = (Request | Unreadable) & WireFields;

/** No wire carries `revision`: a decoded report has 0 there, until a `Reviser` has placed it. */
export type WireMessage = (VenueMessage | MassCancelled | SequencedFiller | Unreadable) & WireFields;

/** What a client can read: also what other venues send, and `serve` does not. */
export type ReadMessage = WireMessage | ((MessageReject | Restated) & WireFields);

export type WireFrame<Message> = DataFrame<Message> | AdminFrame;

const COUNTER_ID = /^[1-9]\d{0,14}$/;

/** Text that a counter could have written is a number again, and all else stays text. `String` undoes it exactly. */
export function idFromText(text: string): WireId {
  return COUNTER_ID.test(text) ? Number(text) : text;
}

/** Cuts a list into the messages that FIX sends it as. Anything else comes back alone. */
export function splitAnswer(message: WireMessage): WireMessage[] {
  if (message.part !== undefined || (message.kind !== 'openOrders' && message.kind !== 'fills')) return [message];
  const count = message.kind === 'fills' ? message.executions.length : message.orders.length;
  return Array.from({ length: Math.max(count, 1) }, (_, index) => {
    const part = { count, isLast: index >= count - 1 };
    return message.kind === 'fills'
      ? { ...message, part, executions: message.executions.slice(index, index + 1) }
      : { ...message, part, orders: message.orders.slice(index, index + 1) };
  });
}

/** Whether a cancel or replace gives another symbol or side than its order has. */
export function isMisnamed({ claimed }: WireFields, order: { symbol: string; side: Side } | undefined): boolean {
  if (claimed === undefined || order === undefined) return false;
  return (claimed.symbol ?? order.symbol) !== order.symbol || (claimed.side ?? order.side) !== order.side;
}
