import type { WireId } from '../../protocol/basics.js';
import type { RequestKind } from '../../protocol/requests.js';
import { idFromText, type MessageReject, type WireMessage } from '../messages.js';
import { readText } from './admin.js';
import { factsOf, orderIdOf } from './read-fields.js';
import { CANCEL_REJECT_CODES, type Codes, ORDER_REJECT_CODES, reasonOf, retryAfterNsOf } from './reasons.js';
import { requestKindOf } from './requests.js';
import { MsgType, Tag } from './tags.js';
import type { FieldReader } from './values.js';

/** "Already pending" and "duplicate ClOrdID": either may answer a second copy of a replace. */
const SECOND_COPY_CODES = ['3', '6'];

/** An ExecutionReport with ExecType Rejected. If its ClOrdID is a cancel's, it rejects that cancel. */
export function readOrderReject(fields: FieldReader): WireMessage {
  const isOfCancel = typeof fields.optionalId(Tag.ClOrdID) === 'string' && fields.has(Tag.OrigClOrdID);
  return readReject(fields, isOfCancel ? 'cancel' : 'new', orderIdOf(fields), ORDER_REJECT_CODES);
}

export function readCancelReject(fields: FieldReader): WireMessage {
  const request = fields.choice(Tag.CxlRejResponseTo, { 1: 'cancel', 2: 'replace' } as const);
  const id = fields.id(request === 'cancel' ? Tag.OrigClOrdID : Tag.ClOrdID);
  const code = fields.raw(Tag.CxlRejReason);
  const isOfCopy = request === 'replace' && SECOND_COPY_CODES.includes(code ?? '');
  const reject = readReject(fields, request, id, isOfCopy ? { duplicateId: Number(code) } : CANCEL_REJECT_CODES);
  return { ...reject, requestId: fields.textIfValid(Tag.ClOrdID) };
}

/** A session Reject or a business reject. It never throws: neither can be a fill, so a malformed one loses nothing. */
export function readMessageReject(fields: FieldReader): MessageReject {
  const text = fields.raw(Tag.Text);
  const refType = fields.textIfValid(Tag.RefMsgType);
  const refId = fields.textIfValid(Tag.BusinessRejectRefID);
  return {
    kind: 'messageReject',
    refSeq: fields.wholeIfValid(Tag.RefSeqNum),
    refType,
    request: requestKindOf(refType, 'FIX.4.4'),
    refId: refId === undefined ? undefined : idFromText(refId),
    reason:
      fields.type === MsgType.Reject
        ? reasonOf(text, { unsupported: 11 }, fields.raw(Tag.SessionRejectReason))
        : reasonOf(text, { unsupported: 3 }, fields.raw(Tag.BusinessRejectReason)),
    retryAfterNs: retryAfterNsOf(text),
    text: readText(fields),
  };
}

export function readReject(fields: FieldReader, request: RequestKind, id: WireId, codes: Codes = {}): WireMessage {
  const text = fields.raw(Tag.Text);
  const code = fields.raw(fields.type === MsgType.OrderCancelReject ? Tag.CxlRejReason : Tag.OrdRejReason);
  const reason = reasonOf(text, codes, code);
  return { kind: 'reject', request, id, reason, retryAfterNs: retryAfterNsOf(text), fix: factsOf(fields) };
}
