import { SECOND_NS } from '../../src/protocol/basics.js';
import type { ClientFrame, VenueFrame } from '../../src/protocol/frames.js';
import type { Gateway } from '../../src/protocol/port.js';
import type { OrderReport } from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
import type { WireFields, WireFrame, WireMessage, WireRequest } from '../../src/wire/messages.js';
import { isMisnamed } from '../../src/wire/messages.js';
import { Observers } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import type { OrderRecord } from '../facts/order-record.js';
import { arrivalLimit } from '../invariants/arrival-limit.js';
import { cancelAbandoned } from '../invariants/cancel-abandoned.js';
import type { Violation } from '../invariants/invariant.js';
import { positionLimit } from '../invariants/position-limit.js';
import { resendStorm } from '../invariants/resend-storm.js';
import { retryAfter } from '../invariants/retry-after.js';
import { unfaithfulRequest } from '../invariants/unfaithful-request.js';
import { worstCaseLimit } from '../invariants/worst-case-limit.js';
import type { VenueOrder } from '../venue/venue-order.js';
import { INVARIANTS, Judge } from './judge.js';

/** A client over a wire declares nothing, and shows nothing. */
export const UNSEEN_GATEWAY = { declares: {} } as Gateway;

/** How long a client that is logged in has to repeat a cancel, after any wait that it was told of. */
export const CANCEL_PATIENCE_NS = 10 * SECOND_NS;

/** Feeds the invariants that a venue can see: some as the desk takes a request, and some as it crosses the socket. */
export class Referee {
  readonly observers = new Observers();
  readonly judge: Judge;
  private readonly atSocket = new Observers();
  private readonly socketJudge: Judge;
  private readonly toldToWait = new WeakSet<object>();
  /** The last login, or the end of the last Retry-After. */
  private freeSinceNs = 0;

  constructor(
    private readonly run: Facts,
    private readonly jitterNs: number,
  ) {
    this.judge = new Judge(run, this.observers);
    this.socketJudge = new Judge(run, this.atSocket);
  }

  get violations(): Violation[] {
    return [...this.judge.violations, ...this.socketJudge.violations].sort((a, b) => a.atNs - b.atNs);
  }

  start(): void {
    const atDesk = [positionLimit, worstCaseLimit, unfaithfulRequest, cancelAbandoned];
    const atSocket = [arrivalLimit(this.jitterNs), retryAfter, resendStorm];
    this.run.ledger.keepsNamed = false;
    this.judge.watch(UNSEEN_GATEWAY, atDesk);
    this.socketJudge.watch(UNSEEN_GATEWAY, atSocket);
    for (const { name } of INVARIANTS) {
      if (![...atDesk, ...atSocket].some((seen) => seen.name === name)) this.judge.skip(name, 'a venue cannot see it');
    }
  }

  arrived(frame: WireFrame<WireRequest>): void {
    if (frame.kind === 'login') this.freeSinceNs = Math.max(this.freeSinceNs, this.run.clock.nowNs);
    if (frame.kind !== 'data') this.atSocket.notify.wrote(frame as ClientFrame);
    else if (frame.message.kind !== 'unreadable' && !frame.possDup)
      this.atSocket.notify.sent(frame.message, undefined, false);
  }

  /** `isStillConnected` is asked once the frame has had time to arrive. */
  written(frame: WireFrame<WireMessage>, isStillConnected: () => boolean): void {
    this.atSocket.notify.read(frame as VenueFrame);
    if (frame.kind !== 'data' || frame.message.kind !== 'reject' || this.toldToWait.has(frame.message)) return;
    const { clock, rules } = this.run;
    const reject = frame.message;
    // OUCH has no way to say it. In FIX, what crosses the warning on the wire ignores nothing.
    if (reject.retryAfterNs === 0 || rules.session.kind !== 'fix') return;
    const retryAfterNs = reject.retryAfterNs - 2 * this.jitterNs;
    this.toldToWait.add(reject);
    this.freeSinceNs = Math.max(this.freeSinceNs, clock.nowNs + reject.retryAfterNs);
    clock.at(clock.nowNs + 2 * this.jitterNs, () => {
      if (retryAfterNs > 0 && isStillConnected()) this.atSocket.notify.warned({ ...reject, retryAfterNs });
    });
  }

  /** With no strategy to see, each new order stands for the intent behind it. */
  handling(request: Request & WireFields): void {
    const { ledger, venue, clock } = this.run;
    const { notify } = this.observers;
    if (request.kind === 'new') {
      const isRepeat = venue.reusesId(request);
      const isLawfulReuse = !isRepeat && ledger.withKey(request.order) !== undefined;
      const order = isRepeat ? ledger.withId(request.id) : ledger.intended(request);
      if (order !== undefined && !isLawfulReuse) notify.sent(request, order, ledger.sent(request, order));
    } else if (request.kind === 'replace' || request.kind === 'cancel') {
      const order = ledger.withId(request.id);
      if (isMisnamed(request, venue.findOrder(request.id))) {
        const text = `a ${request.kind} of ${request.id} gives another symbol or side than the order has`;
        this.judge.fail(unfaithfulRequest.name, text, order?.key);
      }
      if (order === undefined || order.openQty === 0 || request.keptQty !== undefined) return;
      if (request.kind === 'cancel') order.cancelAskedAtNs = clock.nowNs;
      notify.sent(request, order, ledger.sent(request, order));
    }
  }

  changed(venueOrder: VenueOrder, report: OrderReport | null, addedOpenQty: number, addedFilledQty: number): void {
    const { ledger } = this.run;
    const order = ledger.changed(venueOrder, report, addedOpenQty, addedFilledQty);
    if (order === undefined) return;
    this.observers.notify.changed(order, report, addedFilledQty);
    if (order.openQty === 0 && order.activeIndex >= 0) ledger.end(order);
  }

  /** A cancel counts as abandoned only if the client had the time and the link to repeat it. */
  finish(): void {
    const { ledger, clock, venue } = this.run;
    const isOverdue = (order: OrderRecord): boolean =>
      venue.isLoggedIn && clock.nowNs > Math.max(order.cancelAskedAtNs, this.freeSinceNs) + CANCEL_PATIENCE_NS;
    for (const order of ledger.active) {
      if (!order.mustClose || isOverdue(order)) continue;
      order.mustClose = false;
      this.judge.skip(cancelAbandoned.name, 'the run ended while a cancel could still have been repeated');
    }
    this.judge.failUnsettled();
  }
}
