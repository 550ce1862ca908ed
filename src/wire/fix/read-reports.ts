import { instrumentOf } from '../../protocol/instruments.js';
import type { CancelReason, OrderView, VenueStatus } from '../../protocol/reports.js';
import type { ReadMessage, WireFields } from '../messages.js';
import { WireError } from '../wire-error.js';
import { NO_ORDER_ID } from './context.js';
import { executionKindOf, factsOf, lastTradeOf, orderIdOf, partOf } from './read-fields.js';
import { readCancelReject, readMessageReject, readOrderReject, readReject } from './read-rejects.js';
import { readTradeReport, readTradeRequestAck } from './read-trades.js';
import { readQueryId } from './requests.js';
import { reportedSymbol, type ScaleSource } from './scales.js';
import { MsgType, OrdStatus, Tag } from './tags.js';
import type { FieldReader } from './values.js';

/** News, Email, SecurityStatus and TradingSessionStatus, which say nothing of any order. */
const INFORMATION_TYPES = new Set(['B', 'C', 'f', 'h']);
/** ExecTypes pending new, pending cancel, pending replace and stopped. None changes what can fill. */
const IGNORED_EXEC_TYPES = new Set(['A', '6', 'E', '7']);
/** ExecTypes done for day, suspended, calculated and restated. */
const RESTATING_EXEC_TYPES = new Set(['3', '9', 'B', 'D']);
const CLOSED_STATUSES = new Map<string | undefined, VenueStatus>([
  [OrdStatus.Filled, 'filled'],
  [OrdStatus.Canceled, 'cancelled'],
  [OrdStatus.Expired, 'cancelled'],
  [OrdStatus.Rejected, 'rejected'],
]);
export const DAY_OVER_STATUSES = new Set<string | undefined>([OrdStatus.DoneForDay, OrdStatus.Calculated]);
const CANCEL_REASONS: readonly CancelReason[] = ['requested', 'ioc', 'disconnect', 'expired', 'halted', 'venue'];

/** Reads a venue's application message. `null` if it changes no order, and `undefined` if its type is unknown. */
export function readMessage(fields: FieldReader, source: ScaleSource): ReadMessage | null | undefined {
  switch (fields.type) {
    case MsgType.ExecutionReport:
      return executionReport(fields, source);
    case MsgType.OrderCancelReject:
      return readCancelReject(fields);
    case MsgType.OrderMassCancelReport:
      if (fields.raw(Tag.MassCancelResponse) !== '0') return null;
      return readReject(fields, 'massCancel', fields.optionalId(Tag.ClOrdID) ?? 0);
    case MsgType.BusinessMessageReject:
      return readMessageReject(fields);
    case MsgType.TradeCaptureReport:
      return readTradeReport(fields, source);
    case MsgType.TradeCaptureReportRequestAck:
      return readTradeRequestAck(fields);
    default:
      return INFORMATION_TYPES.has(fields.type) ? null : undefined;
  }
}

function executionReport(fields: FieldReader, source: ScaleSource): ReadMessage | null {
  const execType = fields.text(Tag.ExecType);
  if (execType === 'I' || fields.raw(Tag.ExecTransType) === '3') return status(fields, source);
  const kind = executionKindOf(fields);
  if (kind !== undefined) {
    const ownId = fields.id(Tag.ExecID);
    const ids = kind === 'fill' ? { execId: ownId } : { execId: fields.id(Tag.ExecRefID), amendmentId: ownId };
    const order = view(fields, source);
    return Object.assign(order, lastTradeOf(fields, kind, instrumentOf(source.instruments, order.symbol)), ids);
  }
  if (IGNORED_EXEC_TYPES.has(execType)) return null;
  if (execType === '8') return readOrderReject(fields);
  const order = view(fields, source);
  if (execType === '0') return { kind: 'ack', ...order };
  if (execType === '5') {
    const id = fields.optionalId(Tag.ClOrdID) ?? order.id;
    return { kind: 'replaced', ...order, id, previousId: order.fix?.origClOrdId ?? id };
  }
  const isPartialCancel = execType === 'D' && fields.raw(Tag.ExecRestatementReason) === '5';
  if (execType === '4' || execType === 'C' || isPartialCancel) {
    const impliedReason = execType === 'C' ? 'expired' : fields.has(Tag.OrigClOrdID) ? 'requested' : 'venue';
    const reason = CANCEL_REASONS.find((name) => name === fields.raw(Tag.Text)) ?? impliedReason;
    return { kind: 'cancelled', ...(isPartialCancel ? order : closedView(order)), cancelledQty: 0, reason };
  }
  if (RESTATING_EXEC_TYPES.has(execType)) return { kind: 'restated', ...order };
  throw new WireError(`ExecType (150) ${execType} is not one of FIX 4.2 or 4.4`);
}

function view(fields: FieldReader, source: ScaleSource): OrderView & WireFields {
  const symbol = reportedSymbol(fields, source);
  const { qtyDecimals, priceDecimals } = instrumentOf(source.instruments, symbol);
  const cumQty = fields.whole(Tag.CumQty, qtyDecimals);
  const closed = CLOSED_STATUSES.get(fields.raw(Tag.OrdStatus));
  const openQty = closed === undefined ? fields.whole(Tag.LeavesQty, qtyDecimals) : 0;
  return {
    id: orderIdOf(fields),
    venueId: fields.id(Tag.OrderID),
    revision: 0,
    symbol,
    side: fields.side(),
    price: fields.has(Tag.Price) ? fields.nearestPrice(Tag.Price, priceDecimals) : null,
    status: closed ?? (openQty > 0 ? 'open' : cumQty > 0 ? 'filled' : 'cancelled'),
    cumQty,
    openQty,
    fix: factsOf(fields, fields.wholeIfValid(Tag.OrderQty, qtyDecimals)),
  };
}

/** Closes a cancelled order's view. OrdStatus gives the state of highest precedence, such as pending or done for day. */
function closedView(order: OrderView & WireFields): OrderView & WireFields {
  const ordStatus = order.fix?.ordStatus;
  if (CLOSED_STATUSES.has(ordStatus) || (order.openQty > 0 && !DAY_OVER_STATUSES.has(ordStatus))) return order;
  return { ...order, status: 'cancelled', openQty: 0, fix: { ...order.fix, ordStatus: OrdStatus.Canceled } };
}

function status(fields: FieldReader, source: ScaleSource): ReadMessage | null {
  const ordStatus = fields.raw(Tag.OrdStatus);
  const saysUnknown = fields.raw(Tag.OrdRejReason) === '5' || fields.raw(Tag.OrderID) === NO_ORDER_ID;
  const isUnknown = ordStatus === OrdStatus.Rejected && saysUnknown;
  if (fields.has(Tag.MassStatusReqID)) {
    const { queryId } = readQueryId(fields, Tag.MassStatusReqID);
    return isUnknown || fields.raw(Tag.TotNumReports) === '0'
      ? { kind: 'openOrders', queryId, orders: [], part: { count: 0, isLast: true } }
      : { kind: 'openOrders', queryId, orders: [view(fields, source)], part: partOf(fields, Tag.TotNumReports) };
  }
  // A pending status does not say what came of the request, so it is no answer.
  if (ordStatus === OrdStatus.PendingNew || ordStatus === OrdStatus.PendingReplace) return null;
  const { queryId } = readQueryId(fields, Tag.OrdStatusReqID);
  const id = fields.optionalId(Tag.OrigClOrdID) ?? orderIdOf(fields);
  return { kind: 'status', queryId, id, order: isUnknown ? null : view(fields, source) };
}
