import { PeakWindow } from '../../../src/audit/peak-window.js';
import { SECOND_NS } from '../../../src/protocol/basics.js';
import { kept, type LogMessage, type Place, ROLES } from '../read/log-message.js';
import { Listed } from './findings.js';
import { type Arrival, Numbering } from './numbering.js';
import { type BookContext, OrderBook } from './order-book.js';
import { Timeline } from './timeline.js';
import { Timing } from './timing.js';

/** The time between the last message of one connection and the logon of the next. */
export interface Outage extends Place {
  readonly fromNs: number;
  readonly toNs: number;
}

const LOGON_ANSWER_NS = 10 * SECOND_NS;

/** What one side of a session sent. */
export class Sender {
  readonly numbering = new Numbering();
  messageCount = 0;
  hasHeartbeats = false;
  peak: (Place & { readonly count: number; readonly atNs: number }) | undefined;
  lastLogon: { readonly seq: number; readonly atNs: number } | undefined;
  private readonly window = new PeakWindow(SECOND_NS);
  private windowNs = 0;
  private lastNs: number | undefined;

  constructor(readonly name: string) {}

  /** A log's clock can step back, and its days can be far apart. The window's own clock does neither. */
  count({ atNs, file, line }: LogMessage): void {
    const stepNs = atNs - (this.lastNs ?? atNs);
    if (stepNs >= 0 || stepNs < -SECOND_NS) {
      this.windowNs += Math.round(Math.min(Math.abs(stepNs), SECOND_NS));
      this.lastNs = atNs;
    }
    const count = this.window.add(this.windowNs);
    if (count > (this.peak?.count ?? 0)) this.peak = { count, atNs, file, line };
  }
}

/** The messages between two parties. Whoever sends the orders is the client. */
export class Session {
  readonly timeline = new Timeline();
  readonly timing = new Timing(this.timeline);
  readonly book: OrderBook;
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
    this.book = new OrderBook(context, this.timing);
  }

  get venue(): Sender {
    return this.other(this.client);
  }

  accept(message: LogMessage): void {
    const { kind, atNs } = message;
    const role = ROLES.get(kind);
    const named = this.senderOf(message);
    const from = named ?? (role === 'report' ? this.venue : this.client);
    if (named === undefined && message.seq > 0)
      this.context.warn('no-direction', message, 'nothing tells the two sides apart, so their numbers are not checked');
    let arrival = named && message.seq > 0 ? this.arrivalOf(message, from) : 'next';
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
    if (role === 'admin') {
      this.admin(message, from);
      return;
    }
    this.lastHeardNs = atNs;
    if (role === undefined) return;
    // Either side may reject a message.
    if (!this.hasRoles && kind !== 'refused') {
      this.hasRoles = true;
      this.client = role === 'request' ? from : this.other(from);
    }
    if (kind === 'refused' && from === this.client && named !== undefined && message.otherSeq > 0) return;
    if (arrival !== 'resent') from.count(message);
    if (role === 'request') {
      this.hasRequests = true;
      this.timeline.at(atNs).requests++;
      this.book.request(message, arrival);
    } else {
      this.timeline.at(atNs).reports++;
      this.book.report(message, arrival);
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
