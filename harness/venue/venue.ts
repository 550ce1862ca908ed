import type { WireId } from '../../src/protocol/basics.js';
import type { VenueFrame } from '../../src/protocol/frames.js';
import type { Copy, OrderReport, ReplacedReport, VenueMessage } from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
import type { MessageClass } from '../../src/protocol/venue-rules.js';
import { Alarm } from '../kernel/alarm.js';
import type { Clock } from '../kernel/scheduler.js';
import type { Profile } from '../profiles/profile.js';
import { Engine, type EngineListener } from './engine.js';
import { Intake } from './intake.js';
import { OrderDesk, type Refusal } from './order-desk.js';
import { QueryDesk } from './query-desk.js';
import type { Acceptor } from './sessions/acceptor.js';
import { FixAcceptor } from './sessions/fix-acceptor.js';
import { StreamAcceptor } from './sessions/stream-acceptor.js';
import type { VenueOrder } from './venue-order.js';

/** The venue's wires. */
export interface VenuePort {
  write(frame: VenueFrame): void;
  close(): void;
  copy(copy: Copy): void;
}

/** The misbehaviour that a scenario has ordered for messages still to come. */
export interface PlantedFaults {
  refusal(request: { readonly kind: MessageClass }): Refusal | null;
  /** How long after this message a second copy should follow, or -1 for none. */
  echoAfterNs(channel: 'report' | 'request', message: { readonly kind: string }): number;
}

/** What happens inside the venue, for those who judge by it. */
export interface VenueWatcher extends EngineListener {
  /** The venue has dealt with a request, one way or the other. */
  handled(request: Request, arrivedAtNs: number): void;
  /** A report or answer is made. A stall may hold it before it is `sequenced`. */
  said(message: VenueMessage): void;
  sequenced(message: VenueMessage): void;
  forgot(keptCount: number): void;
}

/** One client's venue. It does no I/O, so it runs the same on a simulated clock and on a real one. */
export class Venue {
  readonly engine: Engine;
  readonly desk: OrderDesk;
  readonly intake: Intake;
  readonly session: Acceptor;
  /** Reports and answers that a stall holds back. */
  readonly held: VenueMessage[] = [];
  /** Second copies and cancels on disconnect that are still to come. */
  private laterCount = 0;
  private stalledUntilNs = 0;
  private readonly stallAlarm: Alarm;
  private readonly queries: QueryDesk | null;
  /** The venue id that the request in hand may replace. */
  private legVenueId = 0;

  constructor(
    readonly profile: Profile,
    private readonly clock: Clock,
    private readonly port: VenuePort,
    private readonly faults: PlantedFaults,
    private readonly watcher: VenueWatcher,
  ) {
    this.engine = new Engine(profile, {
      changed: (order, report, addedOpenQty, addedFilledQty) => {
        watcher.changed(order, report, addedOpenQty, addedFilledQty);
        this.queries?.changed(order, report);
        if (report !== null) this.report(report);
      },
    });
    this.queries = profile.queries === false ? null : new QueryDesk(this.engine, clock, profile.queries.lag);
    this.desk = new OrderDesk(profile, this.engine, {
      rejected: (reject) => this.say(reject),
      asked: (query) => this.say((this.queries as QueryDesk).answer(query)),
    });
    this.intake = new Intake(profile, clock, {
      admitted: (request, refusal, arrivedAtNs) => this.handle(request, refusal, arrivedAtNs),
      plantedRefusal: (request) => faults.refusal(request),
      terminate: () => this.session.hangUp(),
    });
    this.session = new (profile.session === 'fix' ? FixAcceptor : StreamAcceptor)(profile, clock, {
      write: (frame) => port.write(frame),
      close: () => port.close(),
      request: (request, sentAtNs) => this.receive(request, sentAtNs),
      judgeLogin: () => this.intake.judgeLogin(),
      ended: (isGraceful) => this.sessionEnded(isGraceful),
      forgot: (keptCount) => watcher.forgot(keptCount),
    });
    this.stallAlarm = new Alarm(clock, () => this.endStall());
  }

  /** Nothing is queued, held or planned. */
  get isIdle(): boolean {
    return this.held.length + this.intake.queue.length + this.laterCount === 0;
  }

  get isLoggedIn(): boolean {
    return this.session.isLoggedIn;
  }

  get queueLength(): number {
    return this.intake.queue.length;
  }

  get queueLengthMax(): number {
    return this.intake.queueLengthMax;
  }

  get banCount(): number {
    return this.intake.throttles.bans;
  }

  findOrder(id: WireId): VenueOrder | undefined {
    return this.engine.find(id);
  }

  reusesId(request: Request): boolean {
    return this.desk.reusesId(request);
  }

  get acceptsConnections(): boolean {
    return this.clock.nowNs >= this.intake.portClosedUntilNs;
  }

  receive(request: Request, sentAtNs: number): void {
    const echoAfterNs = this.faults.echoAfterNs('request', request);
    this.intake.arrive(request, sentAtNs);
    if (echoAfterNs >= 0) this.later(echoAfterNs, () => this.intake.arrive(request, sentAtNs));
  }

  stall(forNs: number): void {
    this.stalledUntilNs = Math.max(this.stalledUntilNs, this.clock.nowNs + forNs);
    this.stallAlarm.noLaterThan(this.stalledUntilNs);
  }

  protected handle(request: Request, refusal: Refusal | null, arrivedAtNs: number): void {
    if (request.kind === 'replace') this.legVenueId = this.engine.find(request.id)?.venueId ?? 0;
    this.desk.handle(request, refusal, arrivedAtNs);
    this.watcher.handled(request, arrivedAtNs);
  }

  private report(report: OrderReport): void {
    if (report.kind === 'replaced' && this.profile.replaceAs !== 'oneReport') this.sayTwoLegs(report);
    else this.say(report);
    if (this.profile.dropCopy !== false && report.kind !== 'ack' && report.kind !== 'replaced') {
      this.port.copy({ kind: 'copy', report });
    }
  }

  private sayTwoLegs({ kind: _kind, previousId: _previousId, ...view }: ReplacedReport): void {
    const ended = { venueId: this.legVenueId, status: 'cancelled', openQty: 0 } as const;
    const legs: OrderReport[] = [
      { kind: 'ack', ...view },
      { kind: 'cancelled', ...view, ...ended, cancelledQty: 0, reason: 'requested' },
    ];
    for (const leg of this.profile.replaceAs === 'ackFirst' ? legs : legs.reverse()) this.say(leg);
  }

  protected say(message: VenueMessage): void {
    this.watcher.said(message);
    const echoAfterNs = this.faults.echoAfterNs('report', message);
    this.send(message);
    if (echoAfterNs >= 0) this.later(echoAfterNs, () => this.send(message));
  }

  private send(message: VenueMessage): void {
    if (this.held.length > 0 || this.clock.nowNs < this.stalledUntilNs) this.held.push(message);
    else this.sequence(message);
  }

  private sequence(message: VenueMessage): void {
    this.watcher.sequenced(message);
    this.session.send(message);
  }

  private endStall(): void {
    if (this.clock.nowNs < this.stalledUntilNs) this.stallAlarm.noLaterThan(this.stalledUntilNs);
    else for (const message of this.held.splice(0)) this.sequence(message);
  }

  private sessionEnded(isGraceful: boolean): void {
    const { cancelOnDisconnect } = this.profile;
    this.intake.queue.clear();
    if (isGraceful || cancelOnDisconnect === false) return;
    const covered = new Set<VenueOrder>(this.engine.open.filter((order) => order.tif !== 'gtc'));
    const cancel = (): void => void this.desk.cancelAll((order) => covered.has(order), 'disconnect');
    if (cancelOnDisconnect === true) cancel();
    else this.later(cancelOnDisconnect.after, cancel);
  }

  private later(afterNs: number, act: () => void): void {
    this.laterCount++;
    this.clock.at(this.clock.nowNs + afterNs, () => {
      this.laterCount--;
      act();
    });
  }
}
