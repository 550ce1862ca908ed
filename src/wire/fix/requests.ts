import type { TimeInForce } from '../../protocol/basics.js';
import { DEFAULT_INSTRUMENT, type Instrument, instrumentOf } from '../../protocol/instruments.js';
import type { NewRequest, Request, RequestKind } from '../../protocol/requests.js';
import type { OrderFacts, WireFields, WireRequest } from '../messages.js';
import { WireError } from '../wire-error.js';
import { type Body, type FixContext, NO_SIDE, NO_SYMBOL } from './context.js';
import type { Field } from './framing.js';
import { givenSymbol, type ScaleSource, scalesOf } from './scales.js';
import { MsgType, Tag } from './tags.js';
import { type FieldReader, formatTime, priceField, qtyField, SIDE_CODES, TIF_CODES } from './values.js';

type Terms = Pick<NewRequest, 'qty' | 'price' | 'tif'>;

export const REQUEST_TYPES: Readonly<Record<RequestKind, string>> = {
  new: MsgType.NewOrderSingle,
  cancel: MsgType.OrderCancelRequest,
  replace: MsgType.OrderCancelReplaceRequest,
  queryStatus: MsgType.OrderStatusRequest,
  massCancel: MsgType.OrderMassCancelRequest,
  queryOpenOrders: MsgType.OrderMassStatusRequest,
  queryFills: MsgType.TradeCaptureReportRequest,
};

const KINDS = Object.keys(REQUEST_TYPES) as RequestKind[];
const NOT_IN_4_2: readonly RequestKind[] = ['massCancel', 'queryOpenOrders', 'queryFills'];
export const TIFS: Readonly<Record<string, TimeInForce>> = { 0: 'day', 1: 'gtc', 3: 'ioc' };
const MARKET = '1';
export const LIMIT = '2';
export const ONE_SYMBOL = '1';
export const ALL_ORDERS = '7';
/** How far ahead a range of trade times ends. FIX requires an end, and the venue's clock may be ahead of ours. */
const FAR_AHEAD_MS = 366 * 86_400_000;

/** The request that this MsgType stands for, if the version has it. */
export function requestKindOf(type: string | undefined, version: string): RequestKind | undefined {
  return KINDS.find((kind) => REQUEST_TYPES[kind] === type && !(version === 'FIX.4.2' && NOT_IN_4_2.includes(kind)));
}

export function writeRequest(request: Request & WireFields, seq: number, time: string, context: FixContext): Body {
  const type = REQUEST_TYPES[request.kind];
  if (requestKindOf(type, context.version) === undefined) throw new WireError(`FIX 4.2 has no ${request.kind}`);
  return { type, fields: fieldsOf(request, seq, [Tag.TransactTime, time], context) };
}

function fieldsOf(request: Request & WireFields, seq: number, time: Field, context: FixContext): Field[] {
  const order = request.kind !== 'new' && 'id' in request ? context.findOrder(request.id) : undefined;
  const scales = scalesOf(context.instruments, request.kind === 'new' ? request.symbol : order?.symbol);
  switch (request.kind) {
    case 'new':
      return [[Tag.ClOrdID, request.id], ...symbolAndSide(request), ...terms(request, scales), time];
    case 'cancel':
      return [
        [Tag.ClOrdID, request.requestId ?? `C${request.id}.${seq}`],
        [Tag.OrigClOrdID, request.id],
        [Tag.OrderID, request.venueId ?? undefined],
        ...symbolAndSide(order),
        qtyField(Tag.OrderQty, order ? order.cumQty + order.openQty : 0, scales ?? DEFAULT_INSTRUMENT),
        time,
      ];
    case 'replace':
      return [
        [Tag.ClOrdID, request.newId],
        [Tag.OrigClOrdID, request.id],
        [Tag.OrderID, order?.venueId ?? undefined],
        ...symbolAndSide(order),
        ...terms({ ...request, tif: order?.tif ?? 'day' }, scales),
        time,
      ];
    case 'massCancel':
      return [
        [Tag.ClOrdID, request.id],
        [Tag.MassCancelRequestType, request.symbol === undefined ? ALL_ORDERS : ONE_SYMBOL],
        [Tag.Symbol, request.symbol],
        [Tag.Side, request.side && SIDE_CODES[request.side]],
        time,
      ];
    case 'queryStatus':
      return [
        [Tag.ClOrdID, request.id],
        [Tag.OrdStatusReqID, context.version === 'FIX.4.2' ? undefined : request.queryId],
        ...symbolAndSide(order),
      ];
    case 'queryOpenOrders':
      return [
        [Tag.MassStatusReqID, request.queryId],
        [Tag.MassStatusReqType, ALL_ORDERS],
      ];
    case 'queryFills':
      return [[Tag.TradeRequestID, request.queryId], ...tradeRange(request.epochMs)];
  }
}

export function symbolAndSide(order: Pick<OrderFacts, 'symbol' | 'side'> | undefined, sideCode?: string): Field[] {
  return [
    [Tag.Symbol, order?.symbol ?? NO_SYMBOL],
    [Tag.Side, order === undefined ? NO_SIDE : (sideCode ?? SIDE_CODES[order.side])],
  ];
}

/** A replace of an unknown order may have no scales. It then has no numbers either, and the venue refuses it. */
function terms({ qty, price, tif }: Terms, scales: Instrument | undefined): Field[] {
  if (scales === undefined) return [];
  return [
    [Tag.HandlInst, 1],
    qtyField(Tag.OrderQty, qty, scales),
    [Tag.OrdType, price === null ? MARKET : LIMIT],
    priceField(Tag.Price, price, scales),
    [Tag.TimeInForce, TIF_CODES[tif]],
  ];
}

function tradeRange(fromEpochMs = 0): Field[] {
  if (fromEpochMs === 0) return [[Tag.TradeRequestType, 0]];
  const times = [formatTime(fromEpochMs, 0), formatTime(fromEpochMs + FAR_AHEAD_MS, 0)];
  return [[Tag.TradeRequestType, 1], [Tag.NoDates, 2], ...times.flatMap(tradeTimeFields)];
}

export function tradeTimeFields(time: string): Field[] {
  return [
    [Tag.TradeDate, time.slice(0, 8)],
    [Tag.TransactTime, time],
  ];
}

export function readRequest(kind: RequestKind, fields: FieldReader, source: ScaleSource): WireRequest {
  switch (kind) {
    case 'new': {
      const id = fields.id(Tag.ClOrdID);
      const symbol = fields.text(Tag.Symbol);
      const { qtyDecimals, priceDecimals } = instrumentOf(source.instruments, symbol);
      const isLimit = fields.choice(Tag.OrdType, { [MARKET]: false, [LIMIT]: true });
      const price = isLimit ? fields.price(Tag.Price, priceDecimals) : null;
      const tif = fields.has(Tag.TimeInForce) ? fields.choice(Tag.TimeInForce, TIFS) : 'day';
      const qty = fields.whole(Tag.OrderQty, qtyDecimals);
      return { kind, id, order: id, symbol, side: fields.side(), qty, price, tif };
    }
    case 'cancel': {
      const venueId = fields.optionalId(Tag.OrderID);
      return { kind, id: fields.id(Tag.OrigClOrdID), venueId, requestId: fields.text(Tag.ClOrdID) };
    }
    case 'replace': {
      const [id, newId] = [fields.id(Tag.OrigClOrdID), fields.id(Tag.ClOrdID)];
      // The order's own symbol comes first, since it is that order which the numbers will be applied to.
      const scales = scalesOf(source.instruments, source.findOrder(id)?.symbol ?? givenSymbol(fields));
      if (scales === undefined)
        throw new WireError('Symbol (55) is missing, and OrigClOrdID (41) names no known order');
      const qty = fields.whole(Tag.OrderQty, scales.qtyDecimals);
      return { kind, id, newId, qty, price: fields.price(Tag.Price, scales.priceDecimals) };
    }
    case 'massCancel': {
      const hasSymbol = fields.choice(Tag.MassCancelRequestType, { [ONE_SYMBOL]: true, [ALL_ORDERS]: false });
      const symbol = hasSymbol ? fields.text(Tag.Symbol) : undefined;
      return { kind, id: fields.id(Tag.ClOrdID), symbol, side: fields.has(Tag.Side) ? fields.side() : undefined };
    }
    case 'queryStatus':
      return { kind, id: fields.id(Tag.ClOrdID), ...readQueryId(fields, Tag.OrdStatusReqID) };
    case 'queryOpenOrders':
      fields.choice(Tag.MassStatusReqType, { [ALL_ORDERS]: true });
      fields.text(Tag.MassStatusReqID);
      return { kind, ...readQueryId(fields, Tag.MassStatusReqID) };
    case 'queryFills': {
      fields.text(Tag.TradeRequestID);
      const epochMs = fields.has(Tag.NoDates) && fields.has(Tag.TransactTime) ? fields.epochMs(Tag.TransactTime) : 0;
      return { kind, cursor: 0, epochMs, ...readQueryId(fields, Tag.TradeRequestID) };
    }
  }
}

/** A client's query id may be any text. `queryId` is then 0, and `requestId` holds the text, for the answer to repeat. */
export function readQueryId(fields: FieldReader, tag: number): { queryId: number; requestId: string | undefined } {
  const id = fields.optionalId(tag);
  return { queryId: typeof id === 'number' ? id : 0, requestId: id?.toString() };
}
