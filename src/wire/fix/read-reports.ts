import type { WireId } from '../../protocol/basics.js';
import type { CancelReason, ExecutionReport, OrderView, VenueStatus } from '../../protocol/reports.js';
import type { RequestKind } from '../../protocol/requests.js';
import type { Particulars, WireMessage } from '../messages.js';
import { WireError } from '../wire-error.js';
import { NO_ORDER_ID } from './context.js';
import { printable } from './framing.js';
import { CANCEL_REJECT_CODES, ORDER_REJECT_CODES, reasonOf, retryAfterNsOf } from './reasons.js';
import { readQueryId, requestKindOf } from './requests.js';
import { MsgType, Tag } from './tags.js';
import type { FieldReader } from './values.js';

/** Pending new, cancel and replace, stopped, and calculated: none changes what can fill. */
const NO_NEWS = new Set(['A', '6', 'E', '7', 'B']);
const CLOSED_STATUSES = new Map<string | undefined, VenueStatus>([
  ['2', 'filled'],
  ['4', 'cancelled'],
  ['C', 'cancelled'],
  ['8', 'rejected'],
]);
const CANCEL_REASONS: readonly CancelReason[] = ['requested', 'ioc', 'disconnect', 'expired', 'halted', 'venue'];

/** Reads one application message of a venue's, in the spelling of 4.2 or of 4.4. `null` if it is no news. */
export function readMessage(fields: FieldReader): WireMessage | null {
  switch (fields.type) {
    case MsgType.ExecutionReport:
      return executionReport(fields);
    case MsgType.OrderCancelReject: {
      const request = fields.choice(Tag.CxlRejResponseTo, { 1: 'cancel', 2: 'replace' } as const);
      const id = fields.id(request === 'cancel' ? Tag.OrigClOrdID : Tag.ClOrdID);
      const code = fields.raw(Tag.CxlRejReason);
      // "Already pending" and "duplicate" answer a second copy of a replace. The first may yet succeed.
      const isCopy = request === 'replace' && (code === '3' || code === '6');
      return reject(fields, request, id, isCopy ? { duplicateId: Number(code) } : CANCEL_REJECT_CODES, code);
    }
    case MsgType.OrderMassCancelReport:
      return fields.raw(Tag.MassCancelResponse) === '0' ? reject(fields, 'massCancel', fields.id(Tag.ClOrdID)) : null;
    case MsgType.BusinessMessageReject:
      return businessReject(fields);
    case MsgType.TradeCaptureReport:
      return fields.has(Tag.TradeRequestID) ? trades(fields, [trade(fields)]) : null;
    case MsgType.TradeCaptureReportRequestAck:
      if (fields.raw(Tag.TradeRequestStatus) === '2')
        return reject(fields, 'queryFills', fields.id(Tag.TradeRequestID));
      return fields.raw(Tag.TotNumTradeReports) === '0' ? trades(fields, []) : null;
    default:
      return null;
  }
}

function executionReport(fields: FieldReader): WireMessage | null {
  const execType = fields.text(Tag.ExecType);
  if (execType === 'I' || fields.raw(Tag.ExecTransType) === '3') return status(fields);
  const kind = executionKind(fields);
  if (kind !== undefined) return { ...view(fields, orderId(fields)), ...execution(fields, kind, Tag.ExecRefID) };
  if (NO_NEWS.has(execType)) return null;
  if (execType === '8') {
    return reject(fields, 'new', fields.id(Tag.ClOrdID), ORDER_REJECT_CODES, fields.raw(Tag.OrdRejReason));
  }
  if (execType === '5') {
    return { kind: 'replaced', ...view(fields, fields.id(Tag.ClOrdID)), previousId: fields.id(Tag.OrigClOrdID) };
  }
  const order = view(fields, orderId(fields));
  if (execType === '0') return { kind: 'ack', ...order };
  const isCut = execType === 'D' && fields.raw(Tag.ExecRestatementReason) === '5';
  if (execType === '4' || execType === 'C' || isCut) {
    const unnamed = execType === 'C' ? 'expired' : fields.has(Tag.OrigClOrdID) ? 'requested' : 'venue';
    const reason = CANCEL_REASONS.find((name) => name === fields.raw(Tag.Text)) ?? unnamed;
    return { kind: 'cancelled', ...order, cancelledQty: 0, reason };
  }
  // Done for the day, suspended or restated: a view that nobody asked for.
  return { kind: 'status', queryId: 0, id: order.id, order };
}

function executionKind(fields: FieldReader): ExecutionReport['kind'] | undefined {
  const execType = fields.raw(Tag.ExecType);
  const transactionType = fields.raw(Tag.ExecTransType);
  if (execType === 'H' || transactionType === '1') return 'bust';
  if (execType === 'G' || transactionType === '2') return 'correct';
  return execType === 'F' || execType === '1' || execType === '2' ? 'fill' : undefined;
}

function execution(fields: FieldReader, kind: ExecutionReport['kind'], referenceTag: number) {
  const ownId = fields.id(fields.has(Tag.ExecID) ? Tag.ExecID : Tag.TradeReportID);
  return {
    kind,
    execId: kind === 'fill' ? ownId : fields.id(referenceTag),
    amendmentId: kind === 'fill' ? undefined : ownId,
    execQty: kind === 'bust' ? 0 : fields.whole(Tag.LastQty),
    execPrice: fields.has(Tag.LastPx) ? fields.nearestPrice(Tag.LastPx) : 0,
  };
}

/** The gateway's orders have numbers for ids and its cancels do not, so a report under a cancel's id can be told. */
function orderId(fields: FieldReader): WireId {
  const id = fields.id(Tag.ClOrdID);
  return typeof id === 'string' && fields.has(Tag.OrigClOrdID) ? fields.id(Tag.OrigClOrdID) : id;
}

function view(fields: FieldReader, id: WireId): OrderView {
  const cumQty = fields.whole(Tag.CumQty);
  const closed = CLOSED_STATUSES.get(fields.raw(Tag.OrdStatus));
  const openQty = closed === undefined ? fields.whole(Tag.LeavesQty) : 0;
  const isDoneForDay = fields.raw(Tag.OrdStatus) === '3';
  const status = closed ?? (openQty > 0 ? 'open' : cumQty > 0 && !isDoneForDay ? 'filled' : 'cancelled');
  const price = fields.has(Tag.Price) ? fields.nearestPrice(Tag.Price) : null;
  return { ...identity(fields), id, price, status, cumQty, openQty };
}

function identity(fields: FieldReader): Pick<OrderView, 'venueId' | 'revision' | 'symbol' | 'side'> {
  return { venueId: fields.id(Tag.OrderID), revision: 0, symbol: fields.text(Tag.Symbol), side: fields.side() };
}

function status(fields: FieldReader): WireMessage | null {
  const isUnknown =
    fields.raw(Tag.OrdStatus) === '8' &&
    (fields.raw(Tag.OrdRejReason) === '5' || fields.raw(Tag.OrderID) === NO_ORDER_ID);
  if (fields.has(Tag.MassStatusReqID)) {
    const isEmpty = isUnknown || fields.raw(Tag.TotNumReports) === '0';
    const orders = isEmpty ? [] : [view(fields, settledId(fields))];
    const { queryId } = readQueryId(fields, Tag.MassStatusReqID);
    return { kind: 'openOrders', queryId, orders, part: part(fields, Tag.TotNumReports, isEmpty) };
  }
  // A venue that is still working on a request has not yet said what came of it.
  if (fields.raw(Tag.OrdStatus) === 'A' || fields.raw(Tag.OrdStatus) === 'E') return null;
  const { queryId } = readQueryId(fields, Tag.OrdStatusReqID);
  const id = fields.id(fields.has(Tag.OrigClOrdID) ? Tag.OrigClOrdID : Tag.ClOrdID);
  return { kind: 'status', queryId, id, order: isUnknown ? null : view(fields, orderId(fields)) };
}

/** While a replace is pending, ClOrdID is already the new id and the quantities are still the old ones. */
function settledId(fields: FieldReader): WireId {
  return fields.raw(Tag.OrdStatus) === 'E' && fields.has(Tag.OrigClOrdID)
    ? fields.id(Tag.OrigClOrdID)
    : orderId(fields);
}

/** A trade report says nothing of the order's state. The `Reviser` fills that in. */
function trade(fields: FieldReader): ExecutionReport & Particulars {
  return {
    ...identity(fields),
    id: fields.id(Tag.ClOrdID),
    price: null,
    status: 'open',
    cumQty: 0,
    openQty: 0,
    ...execution(fields, executionKind(fields) ?? 'fill', Tag.TradeReportRefID),
    epochMs: fields.epochMs(Tag.TransactTime),
  };
}

function trades(fields: FieldReader, executions: (ExecutionReport & Particulars)[]): WireMessage {
  const { queryId } = readQueryId(fields, Tag.TradeRequestID);
  const cursor = executions[0]?.epochMs ?? 0;
  return {
    kind: 'fills',
    queryId,
    executions,
    cursor,
    part: part(fields, Tag.TotNumTradeReports, executions.length === 0),
  };
}

function part(fields: FieldReader, countTag: number, isEmpty: boolean): Particulars['part'] {
  if (isEmpty) return { count: 0, isLast: true };
  return {
    count: fields.has(countTag) ? fields.whole(countTag) : undefined,
    isLast: fields.has(Tag.LastRptRequested) ? fields.flag(Tag.LastRptRequested) : undefined,
  };
}

function businessReject(fields: FieldReader): WireMessage {
  const request = requestKindOf(fields.raw(Tag.RefMsgType), 'FIX.4.4');
  if (request === undefined || request === 'cancel' || !fields.has(Tag.BusinessRejectRefID)) {
    const about = `${fields.raw(Tag.RefSeqNum) ?? '?'} (35=${fields.raw(Tag.RefMsgType)})`;
    throw new WireError(printable(`the venue refused message ${about}: ${fields.raw(Tag.Text) ?? 'no reason given'}`));
  }
  const id = fields.id(Tag.BusinessRejectRefID);
  return reject(fields, request, id, { unsupported: 3 }, fields.raw(Tag.BusinessRejectReason));
}

function reject(
  fields: FieldReader,
  request: RequestKind,
  id: WireId,
  codes?: Parameters<typeof reasonOf>[1],
  code?: string,
): WireMessage {
  const text = fields.raw(Tag.Text);
  return { kind: 'reject', request, id, reason: reasonOf(text, codes, code), retryAfterNs: retryAfterNsOf(text) };
}
