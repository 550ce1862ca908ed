import { instrumentOf } from '../../protocol/instruments.js';
import type { ExecutionReport } from '../../protocol/reports.js';
import type { FixFacts, WireFields, WireMessage } from '../messages.js';
import { NO_ORDER_ID } from './context.js';
import { executionKindOf, lastTradeOf, orderIdOf, partOf, standInId } from './read-fields.js';
import { readReject } from './read-rejects.js';
import { readQueryId } from './requests.js';
import { reportedSymbol, type ScaleSource } from './scales.js';
import { Tag } from './tags.js';
import { type FieldReader, SIDES } from './values.js';

type TradeSide = NonNullable<FixFacts['sides']>[number];

/** TradeReportTransType (487): cancel, replace and reverse. */
const KINDS_BY_TRANS_TYPE = new Map<string | undefined, ExecutionReport['kind']>([
  ['1', 'bust'],
  ['2', 'correct'],
  ['4', 'bust'],
]);
/** TradeReportType (856): no/was, trade report cancel, and locked-in trade break. */
const KINDS_BY_REPORT_TYPE = new Map<string | undefined, ExecutionReport['kind']>([
  ['5', 'correct'],
  ['6', 'bust'],
  ['7', 'bust'],
]);
const REQUEST_REJECTED = '2';

/** One part of a list of trades. A report that no request asked for is a whole list of one, under query id 0. */
export function readTradeReport(fields: FieldReader, source: ScaleSource): WireMessage {
  const { queryId } = readQueryId(fields, Tag.TradeRequestID);
  const trade = tradeOf(fields, source);
  const isAsked = fields.has(Tag.TradeRequestID);
  const part = isAsked ? partOf(fields, Tag.TotNumTradeReports) : { count: 1, isLast: true };
  return { kind: 'fills', queryId, executions: [trade], cursor: isAsked ? (trade.epochMs ?? 0) : 0, part };
}

/** An acknowledgement is a part of the list that holds no trade, and may give the count. */
export function readTradeRequestAck(fields: FieldReader): WireMessage {
  if (fields.raw(Tag.TradeRequestStatus) === REQUEST_REJECTED) {
    return readReject(fields, 'queryFills', fields.id(Tag.TradeRequestID));
  }
  const { queryId } = readQueryId(fields, Tag.TradeRequestID);
  return { kind: 'fills', queryId, executions: [], cursor: 0, part: partOf(fields, Tag.TotNumTradeReports) };
}

/** A trade report says nothing of the order's state. The `Reviser` fills that in. */
function tradeOf(fields: FieldReader, source: ScaleSource): ExecutionReport & WireFields {
  const kind =
    KINDS_BY_TRANS_TYPE.get(fields.raw(Tag.TradeReportTransType)) ??
    KINDS_BY_REPORT_TYPE.get(fields.raw(Tag.TradeReportType)) ??
    executionKindOf(fields) ??
    'fill';
  const tradeReportId = fields.id(Tag.TradeReportID);
  const ownId = fields.optionalId(Tag.ExecID) ?? standInId(tradeReportId);
  const groups = fields.groups(Tag.Side).filter((group) => Object.hasOwn(SIDES, group.raw(Tag.Side) ?? ''));
  const sides = groups.length > 1 ? groups.map(sideOf) : [sideOf(fields)];
  // With two sides, a ClOrdID may be the counterparty's, so it cannot stand in for the symbol.
  const symbol = groups.length > 1 ? fields.text(Tag.Symbol) : reportedSymbol(fields, source);
  return {
    ...(sides[0] as TradeSide),
    revision: 0,
    symbol,
    price: null,
    status: 'open',
    cumQty: 0,
    openQty: 0,
    ...lastTradeOf(fields, kind, instrumentOf(source.instruments, symbol)),
    execId: kind === 'fill' ? ownId : (fields.optionalId(Tag.TradeReportRefID) ?? ownId),
    amendmentId: kind === 'fill' ? undefined : ownId,
    epochMs: fields.epochMs(Tag.TransactTime),
    fix: { tradeReportId, sides },
  };
}

/** A venue may withhold the counterparty's ids. */
function sideOf(fields: FieldReader): TradeSide {
  const venueId = fields.optionalId(Tag.OrderID) ?? NO_ORDER_ID;
  const isNamed = fields.has(Tag.ClOrdID) || fields.has(Tag.OrderID);
  return { id: isNamed ? orderIdOf(fields) : NO_ORDER_ID, venueId, side: fields.side() };
}
