import { MsgType, Tag, tagName } from '../../../src/wire/fix/tags.js';
import type { FixFields } from './fix-fields.js';
import type { LogMessage } from './log-message.js';

/** The values that the audit knows the meaning of, one character each. */
const KNOWN_VALUES: readonly (readonly [tag: number, values: string])[] = [
  [Tag.ExecType, '0123456789ABCDEFGHIL'],
  [Tag.OrdStatus, '0123456789ABCDE'],
  [Tag.ExecTransType, '0123'],
  [Tag.Side, '123456789ABCDEFG'],
  [Tag.TradeReportTransType, '012'],
];

/** Says what keeps a request or report from being judged: a value that is not known, or a field that is missing. */
export function unknownValueIn(fields: FixFields, message: LogMessage): string | undefined {
  for (const [tag, values] of KNOWN_VALUES)
    if (fields.has(tag) && !fields.isOneOf(tag, values)) return unknown(fields, tag);
  const { kind, id, side, qty, cumQty, lastQty } = message;
  if (kind === 'new') {
    if (id === '') return `a new order has no ${tagName(Tag.ClOrdID)}`;
    if (side === undefined) return 'a new order is neither a buy nor a sell';
    if (qty === undefined && !fields.has(Tag.CashOrderQty)) return `a new order has no ${tagName(Tag.OrderQty)}`;
  } else if (kind === 'fill') {
    if (side === undefined && fields.has(Tag.Side)) return 'a fill is neither a buy nor a sell';
    // These types of trade report change or break an earlier trade.
    if (fields.isOneOf(Tag.TradeReportType, '567')) return unknown(fields, Tag.TradeReportType);
  } else if (kind === 'state') {
    const isTradeCapture = fields.text(Tag.MsgType) === MsgType.TradeCaptureReport;
    if (isTradeCapture && lastQty === undefined && fields.has(Tag.TradeReportID))
      return `a trade report has no ${tagName(Tag.LastQty)}`;
    if (message.isAnswer) return undefined;
    if (!fields.has(Tag.ExecType) && !fields.has(Tag.OrdStatus))
      return `an execution report has neither ${tagName(Tag.ExecType)} nor ${tagName(Tag.OrdStatus)}`;
    // Some engines put a trade's ExecType on every report, and then OrdStatus says what it is.
    const saysFill = fields.has(Tag.ExecType)
      ? fields.isOneOf(Tag.ExecType, '12F') && !fields.isOneOf(Tag.OrdStatus, '679ABE')
      : fields.isOneOf(Tag.OrdStatus, '12');
    if (saysFill && !cumQty) return `a fill has no quantity in ${tagName(Tag.LastQty)} or ${tagName(Tag.CumQty)}`;
  }
  return undefined;
}

function unknown(fields: FixFields, tag: number): string {
  return `${tagName(tag)} is "${fields.text(tag).slice(0, 40)}", which audit does not know`;
}
