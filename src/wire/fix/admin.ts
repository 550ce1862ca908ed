import { SECOND_NS } from '../../protocol/basics.js';
import type { AdminFrame } from '../../protocol/frames.js';
import type { Body, FixContext } from './context.js';
import { type Field, printable } from './framing.js';
import { reasonText, retryAfterNsOf } from './reasons.js';
import { MsgType, Tag } from './tags.js';
import { detached, type FieldReader } from './values.js';

const LOGON_REFUSED = 'Logon refused';
const TEXT_KEPT = 256;

export function writeAdmin(frame: AdminFrame, context: FixContext): Body {
  const body = (type: string, ...fields: Field[]): Body => ({ type, fields });
  switch (frame.kind) {
    case 'login':
      return body(
        MsgType.Logon,
        [Tag.EncryptMethod, 0],
        [Tag.HeartBtInt, Math.ceil(context.heartbeatNs / SECOND_NS)],
        [Tag.ResetSeqNumFlag, frame.reset ? 'Y' : undefined],
        ...passwordFields(context),
      );
    case 'loginRejected':
      return body(MsgType.Logout, [Tag.Text, reasonText(LOGON_REFUSED, frame.retryAfterNs)]);
    case 'logout':
      return body(MsgType.Logout, textField(frame.text));
    case 'heartbeat':
      return body(MsgType.Heartbeat, [Tag.TestReqID, frame.testId]);
    case 'testRequest':
      return body(MsgType.TestRequest, [Tag.TestReqID, frame.testId ?? frame.seq]);
    case 'resendRequest':
      return body(MsgType.ResendRequest, [Tag.BeginSeqNo, frame.fromSeq], [Tag.EndSeqNo, frame.toSeq]);
    case 'sessionReject':
      return body(MsgType.Reject, [Tag.RefSeqNum, frame.refSeq], textField(frame.text));
    default:
      return body(
        MsgType.SequenceReset,
        [Tag.GapFillFlag, frame.kind === 'gapFill' ? 'Y' : 'N'],
        [Tag.NewSeqNo, frame.newSeq],
      );
  }
}

/** `undefined` for an application message. */
export function readAdmin(fields: FieldReader, seq: number): AdminFrame | undefined {
  const text = readText(fields);
  switch (fields.type) {
    case MsgType.Logon:
      return { kind: 'login', seq, nextSeq: 0, reset: fields.flag(Tag.ResetSeqNumFlag) };
    case MsgType.Logout:
      if (!text.startsWith(LOGON_REFUSED)) return { kind: 'logout', seq, text };
      return { kind: 'loginRejected', seq, retryAfterNs: retryAfterNsOf(text) };
    case MsgType.Heartbeat:
      return { kind: 'heartbeat', seq, testId: fields.fitText(Tag.TestReqID) };
    case MsgType.TestRequest:
      return { kind: 'testRequest', seq, testId: fields.text(Tag.TestReqID) };
    case MsgType.ResendRequest:
      return { kind: 'resendRequest', seq, fromSeq: fields.whole(Tag.BeginSeqNo), toSeq: fields.whole(Tag.EndSeqNo) };
    case MsgType.Reject:
      return { kind: 'sessionReject', seq, refSeq: fields.whole(Tag.RefSeqNum), text };
    case MsgType.SequenceReset:
      return {
        kind: fields.flag(Tag.GapFillFlag) ? 'gapFill' : 'sequenceReset',
        seq,
        newSeq: fields.whole(Tag.NewSeqNo),
      };
    default:
      return undefined;
  }
}

/** The start of Text (58), fit to print. */
export function readText(fields: FieldReader): string {
  return detached(printable(fields.raw(Tag.Text)?.slice(0, TEXT_KEPT) ?? ''));
}

export function textField(text: string): Field {
  return [Tag.Text, printable(text) || undefined];
}

function passwordFields({ version, senderCompId, password }: FixContext): Field[] {
  if (!password) return [];
  if (version === 'FIX.4.2')
    return [
      [Tag.RawDataLength, password.length],
      [Tag.RawData, password],
    ];
  return [
    [Tag.Username, senderCompId],
    [Tag.Password, password],
  ];
}
