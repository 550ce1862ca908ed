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

/** A trade report does not give the order's state, so its view is blank. The `Translator` fills it in. */
function tradeOf(fields: FieldReader, source: ScaleSource): ExecutionReport & WireFields {
  const kind = tradeKindOf(fields);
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

function tradeKindOf(fields: FieldReader): ExecutionReport['kind'] {
  // TradeReportTransType: 1 is cancel, 2 replace and 4 reverse.
  const transType = fields.raw(Tag.TradeReportTransType);
  if (transType === '1' || transType === '4') return 'bust';
  // TradeReportType: 5 is no/was, 6 trade report cancel and 7 locked-in trade break.
  const reportType = fields.raw(Tag.TradeReportType);
  if (transType === '2' || reportType === '5') return 'correct';
  return reportType === '6' || reportType === '7' ? 'bust' : (executionKindOf(fields) ?? 'fill');
}

/** A venue may withhold the counterparty's ids. */
function sideOf(fields: FieldReader): TradeSide {
  const venueId = fields.optionalId(Tag.OrderID) ?? NO_ORDER_ID;
  const isNamed = fields.has(Tag.ClOrdID) || fields.has(Tag.OrderID);
  return { id: isNamed ? orderIdOf(fields) : NO_ORDER_ID, venueId, side: fields.side() };
}
