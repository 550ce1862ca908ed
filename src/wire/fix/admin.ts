import { SECOND_NS } from '../../protocol/basics.js';
import type { AdminFrame } from '../../protocol/frames.js';
import type { Body, FixContext } from './context.js';
import { type Field, printable } from './framing.js';
import { reasonText, retryAfterNsOf } from './reasons.js';
import { MsgType, Tag } from './tags.js';
import { copyString, type FieldReader } from './values.js';

const LOGON_REFUSED = 'Logon refused';
const TEXT_LENGTH_MAX = 256;

export function writeAdmin(frame: AdminFrame, context: FixContext): Body {
  const body = (type: string, ...fields: Field[]): Body => ({ type, fields });
  switch (frame.kind) {
    case 'login': {
      const password = context.password || undefined;
      const isOld = context.version === 'FIX.4.2';
      return body(
        MsgType.Logon,
        [Tag.EncryptMethod, 0],
        [Tag.HeartBtInt, Math.ceil(context.heartbeatNs / SECOND_NS)],
        [Tag.ResetSeqNumFlag, frame.reset ? 'Y' : undefined],
        isOld ? [Tag.RawDataLength, password?.length] : [Tag.Username, password && context.senderCompId],
        [isOld ? Tag.RawData : Tag.Password, password],
      );
    }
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
    case 'gapFill':
      return body(MsgType.SequenceReset, [Tag.GapFillFlag, 'Y'], [Tag.NewSeqNo, frame.newSeq]);
    case 'sequenceReset':
      return body(MsgType.SequenceReset, [Tag.GapFillFlag, 'N'], [Tag.NewSeqNo, frame.newSeq]);
  }
}

/** `undefined` for an application message. */
export function readAdmin(fields: FieldReader, seq: number): AdminFrame | undefined {
  switch (fields.type) {
    case MsgType.Logon:
      return { kind: 'login', seq, nextSeq: 0, reset: fields.flag(Tag.ResetSeqNumFlag) };
    case MsgType.Logout: {
      const text = readText(fields);
      if (!text.startsWith(LOGON_REFUSED)) return { kind: 'logout', seq, text };
      return { kind: 'loginRejected', seq, retryAfterNs: retryAfterNsOf(text) };
    }
    case MsgType.Heartbeat:
      return { kind: 'heartbeat', seq, testId: fields.textIfValid(Tag.TestReqID) };
    case MsgType.TestRequest:
      return { kind: 'testRequest', seq, testId: fields.text(Tag.TestReqID) };
    case MsgType.ResendRequest:
      return { kind: 'resendRequest', seq, fromSeq: fields.whole(Tag.BeginSeqNo), toSeq: fields.whole(Tag.EndSeqNo) };
    case MsgType.Reject:
      return { kind: 'sessionReject', seq, refSeq: fields.whole(Tag.RefSeqNum), text: readText(fields) };
    case MsgType.SequenceReset: {
      const kind = fields.flag(Tag.GapFillFlag) ? 'gapFill' : 'sequenceReset';
      return { kind, seq, newSeq: fields.whole(Tag.NewSeqNo) };
    }
    default:
      return undefined;
  }
}

/** The start of Text (58), with unprintable characters replaced. */
export function readText(fields: FieldReader): string {
  return copyString(printable(fields.raw(Tag.Text)?.slice(0, TEXT_LENGTH_MAX) ?? ''));
}

export function textField(text: string): Field {
  return [Tag.Text, printable(text) || undefined];
}
