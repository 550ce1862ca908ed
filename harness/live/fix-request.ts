import { NO_SYMBOL } from '../../src/wire/fix/context.js';
import type { FixMessage } from '../../src/wire/fix/framing.js';
import { MsgType, Tag, tagName } from '../../src/wire/fix/tags.js';
import { type FieldReader, SIDES } from '../../src/wire/fix/values.js';
import type { WireRequest } from '../../src/wire/messages.js';

/** None of these is in a repeating group of an order, so a second one makes the order ambiguous. */
const SINGLE_TAGS = [Tag.ClOrdID, Tag.OrigClOrdID, Tag.Symbol, Tag.Side, Tag.OrderQty, Tag.OrdType, Tag.Price];
const ORDER_TAGS = [Tag.Symbol, Tag.Side, Tag.TransactTime];
const REQUIRED_TAGS = new Map<string, readonly number[]>([
  [MsgType.NewOrderSingle, ORDER_TAGS],
  [MsgType.OrderCancelRequest, [...ORDER_TAGS, Tag.OrderQty]],
  [MsgType.OrderCancelReplaceRequest, [...ORDER_TAGS, Tag.OrdType]],
]);

/** Adds what a venue echoes or checks, and the port's request has no room for. */
export function withParticulars(request: WireRequest, message: FixMessage, fields: FieldReader): WireRequest {
  const clOrdId = fields.fitText(Tag.ClOrdID);
  if (request.kind === 'unreadable') return { ...request, clOrdId };
  if (!REQUIRED_TAGS.has(fields.type)) return request;
  const repeated = SINGLE_TAGS.find((single) => message.fields.filter(([tag]) => tag === single).length > 1);
  if (repeated !== undefined) {
    const [seq, text] = [fields.whole(Tag.MsgSeqNum), `${tagName(repeated)} comes more than once`];
    return { kind: 'unreadable', seq, type: fields.type, isUnsupported: false, clOrdId, text };
  }
  if (request.kind === 'new')
    return { ...request, echo: { fix: { side: fields.text(Tag.Side), account: fields.fitText(Tag.Account) } } };
  const [symbol, sideCode = ''] = [fields.fitText(Tag.Symbol), fields.raw(Tag.Side)];
  const side = Object.hasOwn(SIDES, sideCode) ? SIDES[sideCode] : undefined;
  return { ...request, claimed: { symbol: symbol === NO_SYMBOL ? undefined : symbol, side } };
}

/** What FIX requires, and this venue can do without, as some real ones can. */
export function omissionsOf({ version }: FixMessage, fields: FieldReader): string[] {
  const required = [...(REQUIRED_TAGS.get(fields.type) ?? [])];
  if (required.length === 0) return [];
  if (version === 'FIX.4.2' && fields.type !== MsgType.OrderCancelRequest) required.push(Tag.HandlInst);
  if (fields.flag(Tag.PossDupFlag)) required.push(Tag.OrigSendingTime);
  return required.filter((tag) => !fields.has(tag)).map((tag) => `35=${fields.type} came without ${tagName(tag)}`);
}
