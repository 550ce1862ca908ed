/** A FIX reject may name a request only by its MsgSeqNum, or by a cancel's own ClOrdID. This finds it by either. */
import type { WireId } from '../protocol/basics.js';
import type { ClientFrame } from '../protocol/frames.js';
import type { RejectReport } from '../protocol/reports.js';
import { isQuery, type Request } from '../protocol/requests.js';
import type { WireFields } from '../wire/messages.js';

/** A request, as a reject names it at the port. */
export type RequestName = Pick<RejectReport, 'request' | 'id'>;

/** A reject comes within a round trip, so this is far more than are ever unanswered. */
const REQUESTS_MAX = 65_536;

export class SentRequests {
  private readonly ring: (RequestName & { readonly seq: number; readonly cancelId: string | undefined })[] = [];
  private lastSeq = 0;

  wrote(frame: ClientFrame): void {
    if (frame.possDup) return;
    // After a reset the numbers are used again.
    if (frame.seq <= this.lastSeq) this.ring.length = 0;
    this.lastSeq = frame.seq;
    if (frame.kind !== 'data') return;
    const request: Request & WireFields = frame.message;
    const id = isQuery(request) ? request.queryId : request.kind === 'replace' ? request.newId : request.id;
    this.ring[frame.seq % REQUESTS_MAX] = { request: request.kind, id, seq: frame.seq, cancelId: request.requestId };
  }

  bySeq(seq: number | undefined): RequestName | undefined {
    const sent = seq === undefined ? undefined : this.ring[seq % REQUESTS_MAX];
    return sent?.seq === seq ? sent : undefined;
  }

  cancelByClOrdId(clOrdId: WireId | undefined): RequestName | undefined {
    return clOrdId === undefined ? undefined : this.ring.find((sent) => sent?.cancelId === clOrdId);
  }
}
