import type { VenueMessage } from './reports.js';
import type { Request } from './requests.js';

interface Numbered {
  /** FIX's MsgSeqNum. Other sessions put no number on the wire, and send 0. */
  readonly seq: number;
  /** FIX's PossDupFlag: the frame is part of an answer to a resend request. */
  readonly possDup?: boolean | undefined;
}

export interface DataFrame<Message> extends Numbered {
  readonly kind: 'data';
  readonly message: Message;
  /** When the sender first sent it. */
  readonly sentAtNs: number;
}

/** The client's login, and the venue's acceptance of it. */
export interface LoginFrame extends Numbered {
  readonly kind: 'login';
  /** SoupBinTCP: the report that the client wants next, or that the venue starts from. Otherwise 0. */
  readonly nextSeq: number;
  /** FIX's ResetSeqNumFlag. */
  readonly reset: boolean;
}

export interface LoginRejectedFrame extends Numbered {
  readonly kind: 'loginRejected';
  readonly retryAfterNs: number;
}

export interface HeartbeatFrame extends Numbered {
  readonly kind: 'heartbeat' | 'testRequest';
  /** FIX's TestReqID, which the answering heartbeat echoes. */
  readonly testId?: string | undefined;
}

export interface LogoutFrame extends Numbered {
  readonly kind: 'logout';
  readonly text: string;
}

export interface ResendRequestFrame extends Numbered {
  readonly kind: 'resendRequest';
  readonly fromSeq: number;
  /** Inclusive; 0 asks for everything. */
  readonly toSeq: number;
}

/** FIX's SequenceReset, in its two modes. A gap fill loses nothing; a reset can. */
export interface SequenceResetFrame extends Numbered {
  readonly kind: 'gapFill' | 'sequenceReset';
  readonly newSeq: number;
}

export interface SessionRejectFrame extends Numbered {
  readonly kind: 'sessionReject';
  readonly refSeq: number;
  readonly text: string;
}

export type AdminFrame =
  | LoginFrame
  | LoginRejectedFrame
  | HeartbeatFrame
  | LogoutFrame
  | ResendRequestFrame
  | SequenceResetFrame
  | SessionRejectFrame;

export type ClientFrame = DataFrame<Request> | AdminFrame;

export type VenueFrame = DataFrame<VenueMessage> | AdminFrame;
