import type { FixMessage } from '../../src/wire/fix/framing.js';
import { MsgType, SIDES, Tag, TIFS, tagName } from '../../src/wire/fix/tags.js';
import type { FieldReader } from '../../src/wire/fix/values.js';
import type { WireRequest } from '../../src/wire/messages.js';
import { isInstruction, unsupportedInFix } from './instructions.js';

const TERM_TAGS = [Tag.OrderQty, Tag.OrdType, Tag.Price, Tag.TimeInForce];
/** None of these is in a repeating group of an order, so a second one makes the order ambiguous. */
const SINGLE_TAGS = [Tag.ClOrdID, Tag.OrigClOrdID, Tag.Symbol, Tag.Side, ...TERM_TAGS];
const FIX_4_4_TAG_MAX = 956;
const ORDER_TAGS = [Tag.Symbol, Tag.Side, Tag.TransactTime];
const REQUIRED_TAGS = new Map<string, readonly number[]>([
  [MsgType.NewOrderSingle, ORDER_TAGS],
  [MsgType.OrderCancelRequest, [...ORDER_TAGS, Tag.OrderQty]],
  [MsgType.OrderCancelReplaceRequest, [...ORDER_TAGS, Tag.OrdType]],
]);

/** Adds what a venue echoes or checks, and the port's request has no room for. */
export function withWireFields(request: WireRequest, message: FixMessage, fields: FieldReader): WireRequest {
  const clOrdId = fields.textIfValid(Tag.ClOrdID);
  if (request.kind === 'unreadable') return { ...request, clOrdId };
  if (!REQUIRED_TAGS.has(fields.type)) return request;
  const repeated = SINGLE_TAGS.find((single) => message.fields.filter(([tag]) => tag === single).length > 1);
  if (repeated !== undefined) {
    const [seq, text] = [fields.whole(Tag.MsgSeqNum), `${tagName(repeated)} comes more than once`];
    return { kind: 'unreadable', seq, type: fields.type, isUnsupported: false, clOrdId, text };
  }
  const unsupported = request.kind === 'cancel' ? undefined : unsupportedInFix(message, fields);
  const sideCode = fields.raw(Tag.Side) ?? '';
  if (request.kind === 'new')
    return { ...request, unsupported, echo: { fix: { side: sideCode, account: fields.textIfValid(Tag.Account) } } };
  const claimed = { symbol: fields.givenSymbol(), side: Object.hasOwn(SIDES, sideCode) ? SIDES[sideCode] : undefined };
  const givesTif = request.kind === 'replace' && unsupported === undefined && fields.has(Tag.TimeInForce);
  return { ...request, unsupported, tif: givesTif ? fields.choice(Tag.TimeInForce, TIFS) : undefined, claimed };
}

/** The tags of an order or a replace that FIX 4.4 does not define. Only their own venue knows what they ask for. */
export function customTagsOf({ fields }: FixMessage, type: string): number[] {
  if (type !== MsgType.NewOrderSingle && type !== MsgType.OrderCancelReplaceRequest) return [];
  return fields.flatMap(([tag]) => (tag > FIX_4_4_TAG_MAX && !isInstruction(tag) ? tag : []));
}

/** What FIX requires, and this venue can do without, as some real ones can. */
export function omissionsOf({ version }: FixMessage, fields: FieldReader): string[] {
  const required = [...(REQUIRED_TAGS.get(fields.type) ?? [])];
  if (required.length === 0) return [];
  if (version === 'FIX.4.2' && fields.type !== MsgType.OrderCancelRequest) required.push(Tag.HandlInst);
  if (fields.flag(Tag.PossDupFlag)) required.push(Tag.OrigSendingTime);
  return required.filter((tag) => !fields.has(tag)).map((tag) => `35=${fields.type} came without ${tagName(tag)}`);
}
