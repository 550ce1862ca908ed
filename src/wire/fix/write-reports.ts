import { DEFAULT_INSTRUMENT, instrumentOf } from '../../protocol/instruments.js';
import type { ExecutionReport, FillsAnswer, OrderReport, OrderView, RejectReport } from '../../protocol/reports.js';
import type { OrderFacts, WireFields, WireMessage } from '../messages.js';
import { textField } from './admin.js';
import { type Body, type FixContext, NO_ORDER_ID } from './context.js';
import type { Field } from './framing.js';
import { CANCEL_REJECT_CODES, ORDER_REJECT_CODES, reasonText } from './reasons.js';
import { ALL_ORDERS, ONE_SYMBOL, REQUEST_TYPES, symbolAndSide, tradeTimeFields } from './requests.js';
import { MsgType, OrdStatus, Tag } from './tags.js';
import { formatTime, priceField, qtyField, SIDE_CODES } from './values.js';

type ReportedOrder = Omit<OrderFacts, 'tif'> & WireFields;

const TRADE_TYPES = { fill: 'F', correct: 'G', bust: 'H' } as const;
const TRANSACTION_TYPES = { fill: '0', bust: '1', correct: '2' } as const;
const CLOSED_STATUSES = { filled: OrdStatus.Filled, cancelled: OrdStatus.Canceled, rejected: OrdStatus.Rejected };
const PARTIAL_DECLINE = 5;

/** Writes a venue's application message. A list must have been through `splitAnswer`. */
export function writeMessage(message: WireMessage, time: string, context: FixContext): Body {
  switch (message.kind) {
    case 'reject':
      return reject(message, time, context);
    case 'status': {
      const askedId = message.order?.id === message.id || message.order === null ? undefined : message.id;
      return status(message.order, time, context, [
        [Tag.ClOrdID, message.order?.id ?? message.id],
        [Tag.OrigClOrdID, askedId],
        [
          Tag.OrdStatusReqID,
          context.version === 'FIX.4.2' ? undefined : (message.requestId ?? (message.queryId || undefined)),
        ],
      ]);
    }
    case 'openOrders':
      return status(message.orders[0] ?? null, time, context, [
        [Tag.ClOrdID, message.orders[0]?.id],
        [Tag.MassStatusReqID, message.requestId ?? message.queryId],
        ...partFields(Tag.TotNumReports, message),
      ]);
    case 'fills':
      return trade(message, time, context);
    case 'massCancelled': {
      const scope = message.symbol === undefined ? ALL_ORDERS : ONE_SYMBOL;
      return massCancelReport(message.id, scope, [
        [Tag.MassCancelResponse, scope],
        [Tag.Symbol, message.symbol],
      ]);
    }
    case 'informational':
      return { type: MsgType.Heartbeat, fields: [] };
    case 'unreadable': {
      const { type, isUnsupported, seq, clOrdId, text } = message;
      return businessReject(type, isUnsupported, clOrdId, textField(text), seq);
    }
    default:
      return executionReport(message, time, context, [
        [Tag.ClOrdID, message.requestId ?? message.id],
        [Tag.OrigClOrdID, message.kind === 'replaced' ? message.previousId : message.requestId && message.id],
        ...eventFields(message, context),
      ]);
  }
}

function eventFields(report: OrderReport, context: FixContext): Field[] {
  const change = (execType: string): Field[] => kindFields(context, changeIdOf(report), execType);
  if (report.kind === 'ack') return change('0');
  if (report.kind === 'replaced') return change('5');
  if (report.kind === 'cancelled') {
    const why = textField(report.reason);
    if (report.status === 'open') return [...change('D'), [Tag.ExecRestatementReason, PARTIAL_DECLINE], why];
    return [...change(report.reason === 'expired' ? 'C' : '4'), why];
  }
  const execType = context.version === 'FIX.4.2' ? (report.status === 'filled' ? '2' : '1') : TRADE_TYPES[report.kind];
  return [
    ...kindFields(context, execIdOf(report), execType, TRANSACTION_TYPES[report.kind]),
    [Tag.ExecRefID, report.kind === 'fill' ? undefined : report.execId],
    ...lastFields(report, context),
  ];
}

function reject(report: RejectReport & WireFields, time: string, context: FixContext): Body {
  const { request, id, reason, requestId } = report;
  const order = report.subject ?? context.findOrder(id);
  const detail = reason === 'unsupported' && report.unsupported ? `; ${report.unsupported.text}` : '';
  const why = textField(reasonText(reason + detail, report.retryAfterNs));
  if (request === 'new') {
    // The reject shows no OrderID and no fills, so that the reject of a duplicate does not describe the first order.
    const refused = order && ({ ...order, venueId: null, status: 'rejected', cumQty: 0, openQty: 0 } as const);
    return executionReport(refused, time, context, [
      [Tag.ClOrdID, id],
      ...kindFields(context, `R${time.replace(/\D/g, '')}.${id}`, '8'),
      [Tag.OrdRejReason, ORDER_REJECT_CODES[reason] ?? 0],
      why,
    ]);
  }
  if (request === 'massCancel') {
    return massCancelReport(id, ALL_ORDERS, [[Tag.MassCancelResponse, 0], [Tag.MassCancelRejectReason, 0], why]);
  }
  if (request !== 'cancel' && request !== 'replace') {
    return businessReject(REQUEST_TYPES[request], reason === 'unsupported', requestId ?? id, why);
  }
  const fields: Field[] = [
    [Tag.OrderID, order?.venueId ?? NO_ORDER_ID],
    [Tag.ClOrdID, request === 'cancel' ? (requestId ?? `C${id}`) : id],
    [Tag.OrigClOrdID, request === 'cancel' ? id : (order?.id ?? NO_ORDER_ID)],
    [Tag.OrdStatus, statusCode(order)],
    [Tag.CxlRejResponseTo, request === 'cancel' ? 1 : 2],
    [Tag.CxlRejReason, CANCEL_REJECT_CODES[reason] ?? 2],
    why,
  ];
  return { type: MsgType.OrderCancelReject, fields };
}

function businessReject(type: string, isUnsupported: boolean, refId: Field[1], why: Field, refSeq?: number): Body {
  const fields: Field[] = [
    [Tag.RefMsgType, type],
    [Tag.BusinessRejectReason, isUnsupported ? 3 : 0],
    [Tag.RefSeqNum, refSeq],
    [Tag.BusinessRejectRefID, refId],
    why,
  ];
  return { type: MsgType.BusinessMessageReject, fields };
}

function massCancelReport(id: OrderView['id'], scope: string, more: Field[]): Body {
  const fields: Field[] = [[Tag.ClOrdID, id], [Tag.OrderID, `M${id}`], [Tag.MassCancelRequestType, scope], ...more];
  return { type: MsgType.OrderMassCancelReport, fields };
}

function status(view: OrderView | null, time: string, context: FixContext, more: Field[]): Body {
  const order = view ?? undefined;
  return executionReport(order, time, context, [
    ...more,
    ...kindFields(context, '0', context.version === 'FIX.4.2' ? statusCode(order) : 'I', '3'),
    [Tag.OrdRejReason, view === null ? ORDER_REJECT_CODES.unknownOrder : undefined],
  ]);
}

function trade(answer: FillsAnswer & WireFields, time: string, context: FixContext): Body {
  const report: (ExecutionReport & WireFields) | undefined = answer.executions[0];
  const requestId: Field = [Tag.TradeRequestID, answer.requestId ?? answer.queryId];
  if (report === undefined) {
    const none: Field[] = [
      [Tag.TotNumTradeReports, 0],
      [Tag.TradeRequestResult, 0],
      [Tag.TradeRequestStatus, 1],
    ];
    return { type: MsgType.TradeCaptureReportRequestAck, fields: [requestId, [Tag.TradeRequestType, 0], ...none] };
  }
  const fields: Field[] = [
    [Tag.TradeReportID, execIdOf(report)],
    [Tag.TradeReportRefID, report.kind === 'fill' ? undefined : report.execId],
    requestId,
    [Tag.ExecID, execIdOf(report)],
    [Tag.ExecType, TRADE_TYPES[report.kind]],
    ...partFields(Tag.TotNumTradeReports, answer),
    [Tag.PreviouslyReported, 'Y'],
    [Tag.Symbol, report.symbol],
    ...lastFields(report, context),
    ...tradeTimeFields(report.epochMs === undefined ? time : formatTime(report.epochMs, 0)),
    [Tag.NoSides, 1],
    [Tag.Side, SIDE_CODES[report.side]],
    [Tag.OrderID, report.venueId],
    [Tag.ClOrdID, report.id],
  ];
  return { type: MsgType.TradeCaptureReport, fields };
}

function executionReport(order: ReportedOrder | undefined, time: string, context: FixContext, more: Field[]): Body {
  // With no order, every number is 0 in any scale.
  const scales = order === undefined ? DEFAULT_INSTRUMENT : instrumentOf(context.instruments, order.symbol);
  const price = order?.price ?? null;
  const isExpiry = more.some(([tag, value]) => tag === Tag.ExecType && value === 'C');
  const workingQty = order?.status === 'open' || order?.status === 'filled' ? order.cumQty + order.openQty : undefined;
  const fields: Field[] = [
    [Tag.OrderID, order?.venueId ?? NO_ORDER_ID],
    ...more,
    [Tag.OrdStatus, isExpiry ? OrdStatus.Expired : statusCode(order)],
    [Tag.Account, order?.echo?.fix?.account],
    ...symbolAndSide(order, order?.echo?.fix?.side),
    qtyField(Tag.OrderQty, order?.orderQty ?? workingQty, scales),
    priceField(Tag.Price, price, scales),
    qtyField(Tag.LeavesQty, order?.openQty ?? 0, scales),
    qtyField(Tag.CumQty, order?.cumQty ?? 0, scales),
    priceField(Tag.AvgPx, order?.averagePrice ?? (order?.cumQty ? (price ?? 0) : 0), scales),
    [Tag.TransactTime, order?.epochMs === undefined ? time : formatTime(order.epochMs, 0)],
  ];
  return { type: MsgType.ExecutionReport, fields };
}

function statusCode(order: ReportedOrder | undefined): string {
  if (order?.status === 'open') return order.cumQty > 0 ? OrdStatus.PartiallyFilled : OrdStatus.New;
  return CLOSED_STATUSES[order?.status ?? 'rejected'];
}

/** Only FIX 4.2 has ExecTransType. */
function kindFields({ version }: FixContext, execId: Field[1], execType: string, transactionType = '0'): Field[] {
  return [
    [Tag.ExecID, execId],
    [Tag.ExecTransType, version === 'FIX.4.2' ? transactionType : undefined],
    [Tag.ExecType, execType],
  ];
}

function lastFields({ symbol, execQty, execPrice }: ExecutionReport, context: FixContext): Field[] {
  const scales = instrumentOf(context.instruments, symbol);
  return [qtyField(Tag.LastQty, execQty, scales), priceField(Tag.LastPx, execPrice, scales)];
}

function partFields(countTag: number, { part }: WireFields): Field[] {
  return [
    [countTag, part?.count],
    [Tag.LastRptRequested, part?.isLast === false ? 'N' : 'Y'],
  ];
}

function execIdOf(report: ExecutionReport): Field[1] {
  return report.kind === 'fill' ? report.execId : changeIdOf(report);
}

function changeIdOf({ venueId, revision }: OrderView): string {
  return `${venueId}.${revision}`;
}
