import { SECOND_NS } from '../../../src/protocol/basics.js';
import { CUT_SHORT, kept, type LogMessage, type Place, ROLES } from '../read/log-message.js';
import { Checkpoint } from './checkpoint.js';
import { Faults, Listed } from './findings.js';
import type { Arrival } from './numbering.js';
import { type BookContext, OrderBook } from './order-book.js';
import { reportRateLimit, reportReject } from './rejects.js';
import { Sender } from './sender.js';
import { Timeline } from './timeline.js';
import { Timing } from './timing.js';

/** The time between the last message of one connection and the logon of the next. */
export interface Outage extends Place {
  readonly fromNs: number;
  readonly toNs: number;
}

const LOGON_ANSWER_NS = 10 * SECOND_NS;

/** The messages between two parties. Whoever sends the orders is the client. */
export class Session {
  readonly timeline = new Timeline();
  readonly timing = new Timing(this.timeline);
  readonly faults = new Faults();
  readonly book: OrderBook;
  readonly checkpoint: Checkpoint;
  readonly outages = new Listed<Outage>();
  readonly senders: readonly [Sender, Sender];
  /** Until an order shows better, it is whoever spoke first. */
  client: Sender;
  hasAdmin = false;
  heartbeatNs = 0;
  firstAtNs = Number.POSITIVE_INFINITY;
  lastAtNs = Number.NEGATIVE_INFINITY;
  /** With no request in it, a session is a drop copy, or one half of a log. */
  hasRequests = false;
  private firstRequest: Place | undefined;
  private hasReports = false;
  private hasRoles = false;
  private copyCount = 0;
  private lastHeardNs: number | undefined;
  private readonly firstDirection: string;
  readonly label: string;
  readonly version: number;

  constructor(
    first: LogMessage,
    private readonly context: BookContext,
  ) {
    this.senders = [new Sender(kept(first.sender)), new Sender(kept(first.target))];
    this.client = this.senders[0];
    this.label = kept(first.session);
    this.version = first.version;
    this.firstDirection = first.direction;
    this.checkpoint = new Checkpoint(context);
    this.book = new OrderBook(context, this.timing, this.faults);
  }

  get venue(): Sender {
    return this.other(this.client);
  }

  accept(message: LogMessage): void {
    const { kind, atNs } = message;
    if (kind === 'openingPosition' || kind === 'earlierFill') {
      if (!this.hasReports) this.checkpoint.accept(message);
      else if (kind === 'openingPosition')
        this.context.cannotJudge(
          'checkpoint',
          message,
          'a checkpoint follows other messages, and any that came between them are lost',
        );
      return;
    }
    const role = ROLES.get(kind);
    const named = this.senderOf(message);
    const from = named ?? (role === 'report' ? this.venue : this.client);
    if (named === undefined && message.seq > 0)
      this.context.cannotJudge(
        'no-direction',
        message,
        'nothing tells the two sides apart, so their numbers are not checked',
      );
    let arrival = named && message.seq > 0 ? this.arrivalOf(message, from) : 'next';
    if (named !== undefined && message.seq > 0) named.remember(message);
    else if (named !== undefined) message.rank = named.numbering.latestRank;
    if (kind === 'cutShort') return;
    from.messageCount++;
    if (arrival === 'copy' || (arrival === 'echo' && (kind !== 'fill' || this.logsAllTwice))) {
      this.copyCount++;
      this.context.warn('logged-twice', message, 'a message is logged twice; it counts once');
      return;
    }
    if (arrival === 'echo') arrival = message.possDup ? 'resent' : 'regression';
    if (atNs < this.firstAtNs) this.firstAtNs = atNs;
    if (atNs > this.lastAtNs) this.lastAtNs = atNs;
    if ((message.isRateLimit || message.reject !== undefined) && arrival !== 'resent') this.refusal(message, named);
    if (role === 'admin') {
      this.admin(message, from);
      return;
    }
    this.lastHeardNs = atNs;
    if (role === undefined) {
      this.sideMessage(message, from);
      return;
    }
    // Either side may reject a message.
    if (!this.hasRoles && kind !== 'refused') {
      this.hasRoles = true;
      this.client = role === 'request' ? from : this.other(from);
    }
    if (kind === 'refused' && named === this.client && message.reject !== undefined) return;
    if (arrival !== 'resent') from.count(message);
    if (role === 'request') {
      this.hasRequests = true;
      if (kind !== 'query' && kind !== 'massCancel') this.firstRequest ??= { file: message.file, line: message.line };
      this.timeline.at(atNs).requests++;
      this.book.request(message, arrival);
    } else {
      this.hasReports = true;
      this.timeline.at(atNs).reports++;
      if (!this.checkpoint.includes(message)) this.book.report(message, arrival);
    }
  }

  /** Reports what only the end of the log can show. `endsNs` has the latest time in each file. */
  end(endsNs: ReadonlyMap<string, number>): void {
    const { context, firstRequest, client, venue } = this;
    for (const { cutMessages, numbering } of this.senders) {
      for (const cut of cutMessages.values()) context.cannotJudge('cut-short', cut, CUT_SHORT, cut.id);
      const { skipped } = numbering;
      if (skipped !== undefined)
        context.cannotJudge(
          'reset',
          skipped,
          `a sequence reset passes over numbers ${skipped.fromSeq} to ${skipped.toSeq}, which may have been order traffic`,
        );
    }
    if (this.hasRoles && client.firstQuote !== undefined)
      context.cannotJudge('quotes', client.firstQuote, 'the client sends quotes, which audit does not follow');
    const { unanswered } = this.book;
    if (firstRequest !== undefined && !this.hasReports && venue.messageCount === 0)
      context.cannotJudge(
        'one-sided',
        firstRequest,
        'the log has requests and nothing from the venue; give the log of the other direction too',
      );
    else if (firstRequest !== undefined && this.version === 0 && this.hasReports && !unanswered.hasAnswers)
      context.cannotJudge(
        'unmatched',
        firstRequest,
        'no report has the id of a request; the id column must name the order, in both',
      );
    unanswered.end(({ file }) => Math.max(this.lastAtNs, endsNs.get(file) ?? this.lastAtNs));
  }

  private refusal(message: LogMessage, from: Sender | undefined): void {
    const isByClient = this.hasRoles && from === this.client;
    if (message.isRateLimit && !isByClient) reportRateLimit(message, this.faults);
    else if (message.reject !== undefined) {
      const kind = from && this.other(from).kindOf(message.otherSeq);
      reportReject(
        message,
        { kind, isByClient, namesOrder: this.book.named(message.id) !== undefined },
        this.context,
        this.faults,
      );
    }
  }

  /** For a message that changes no order. A fill that is not booked from it must be booked from another. */
  private sideMessage(message: LogMessage, from: Sender): void {
    const { kind, file, line } = message;
    const { book, context } = this;
    if (kind === 'quote') from.firstQuote ??= { file, line };
    else if (kind === 'massCancelAnswer') book.unanswered.massCancelAnswered(message);
    else if (kind === 'legFill') {
      const id = kept(message.id);
      context.crossChecks.add(
        () => book.named(id)?.executions !== undefined,
        () =>
          context.cannotJudge(
            'leg-fill',
            { file, line },
            'a fill of one leg is left out, and the log has no fill of the whole order',
          ),
      );
    } else if (kind === 'copiedFill') {
      const { id, execId } = message;
      context.crossChecks.add(
        () =>
          book.named(id)?.execution(execId) !== undefined ||
          (book.named(id)?.sendCount ?? 0) === 0 ||
          context.unreadIds.has(id),
        () =>
          context.broke('drop-copy', { id }, message, `execution ${execId} of order ${id} is only on the drop copy`),
      );
    }
  }

  private arrivalOf(message: LogMessage, { numbering }: Sender): Arrival {
    if (numbering.isInEarlierFile(message) && this.book.knows(message)) return 'copy';
    return numbering.accept(message, this.hasAdmin);
  }

  /** As when both ends write to one file. */
  private get logsAllTwice(): boolean {
    return 5 * this.copyCount >= this.client.messageCount + this.venue.messageCount;
  }

  private senderOf({ sender, target, direction }: LogMessage): Sender | undefined {
    if (sender !== target) return this.senders[sender === this.senders[0].name ? 0 : 1];
    return direction === '' ? undefined : this.senders[direction === (this.firstDirection || 'out') ? 0 : 1];
  }

  private other(sender: Sender): Sender {
    return this.senders[sender === this.senders[0] ? 1 : 0];
  }

  private admin(message: LogMessage, from: Sender): void {
    const { kind, seq, atNs, file, line } = message;
    const peer = this.other(from);
    this.hasAdmin = true;
    if (kind === 'heartbeat') from.hasHeartbeats = true;
    if (kind === 'testRequest') peer.numbering.owedCount++;
    if (kind === 'resendRequest') peer.numbering.requested(message.otherSeq);
    if (kind === 'logout' && message.isAboutNumbers) peer.numbering.confirmRegression();
    if (kind !== 'logon') {
      if (kind === 'heartbeat' && from === this.venue) this.lastHeardNs = atNs;
      return;
    }
    this.heartbeatNs = message.heartbeatNs;
    this.timing.loggedOnAtNs = atNs;
    if (this.lastHeardNs !== undefined && from.messageCount > 1)
      this.outages.add({ file, line, fromNs: this.lastHeardNs, toNs: atNs });
    this.lastHeardNs = undefined;
    from.lastLogon = { seq, atNs };
    if (peer.lastLogon === undefined || Math.abs(atNs - peer.lastLogon.atNs) > LOGON_ANSWER_NS) return;
    if (seq > 1 !== peer.lastLogon.seq > 1) (seq > 1 ? peer : from).numbering.confirmRegression();
    for (const sender of this.senders) {
      sender.lastLogon = undefined;
      sender.numbering.unsignalled = undefined;
    }
  }
}
