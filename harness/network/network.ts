import type { ClientFrame, VenueFrame } from '../../src/protocol/frames.js';
import { type Copy, isAnswer, type VenueMessage } from '../../src/protocol/reports.js';
import { isQuery } from '../../src/protocol/requests.js';
import type { Chooser } from '../kernel/chooser.js';
import type { Distribution } from '../kernel/distribution.js';
import type { Clock } from '../kernel/scheduler.js';
import type { Latencies } from '../scenario/resolve.js';
import type { Step } from '../scenario/scenario.js';
import type { Venue, VenuePort } from '../venue/venue.js';
import type { FaultInjector } from './fault-injector.js';

/** The gateway's end of the network. */
export interface ClientEnd {
  opened(): void;
  closed(): void;
  frame(frame: VenueFrame): void;
  copy(copy: Copy): void;
}

class Connection {
  clientHolds = true;
  venueHolds = false;
  /** An outage has cut it, whether or not either end knows. It never carries anything again. */
  isCut = false;
}

/** One direction of one stream. However its latency varies, nothing on it overtakes. */
class Lane {
  lastArrivalNs = 0;
  latencyNs: () => number;

  constructor(distribution: Distribution, chooser: Chooser, name: string) {
    this.latencyNs = chooser.delays(name, distribution);
  }

  arrivalNs(nowNs: number, heldNs: number): number {
    this.lastArrivalNs = Math.max(this.lastArrivalNs, nowNs + this.latencyNs()) + heldNs;
    return this.lastArrivalNs;
  }
}

/** The wires between the gateway and the venue, with their latency, their outages and the faults planted on them. */
export class Network implements VenuePort {
  /** Orders, reports and copies on the wire. Heartbeats and polls never stop, so they do not count. */
  inFlightCount = 0;
  /** When the last message that a fault has delayed arrives. */
  delayedUntilNs = 0;
  private venue!: Venue;
  private client!: ClientEnd;
  private clientSide = new Connection();
  private venueSide = this.clientSide;
  private downUntilNs = 0;
  private readonly toVenue: Lane;
  private readonly replies: Lane;
  private readonly events: Lane;
  private readonly copies: Lane;

  constructor(
    private readonly clock: Clock,
    public latencies: Latencies,
    private readonly chooser: Chooser,
    private readonly isOrdered: boolean,
    private readonly planted: FaultInjector,
  ) {
    this.toVenue = new Lane(latencies.toVenue, chooser, 'toVenue');
    this.replies = new Lane(latencies.fromVenue, chooser, 'fromVenue');
    this.events = isOrdered ? this.replies : new Lane(latencies.events, chooser, 'events');
    this.copies = new Lane(latencies.dropCopy, chooser, 'dropCopy');
    this.venueSide.venueHolds = true;
  }

  join(client: ClientEnd, venue: Venue): void {
    this.client = client;
    this.venue = venue;
  }

  /** What is already on the wire keeps its time. */
  changeLatency(change: NonNullable<Step['latency']>, streamName: string): void {
    for (const [direction, lane] of [
      ['toVenue', this.toVenue],
      ['fromVenue', this.replies],
    ] as const) {
      const distribution = change[direction];
      if (distribution === undefined) continue;
      this.latencies = { ...this.latencies, [direction]: distribution };
      lane.latencyNs = this.chooser.delays(`${streamName}.${direction}`, distribution);
    }
  }

  disconnect(forNs: number, isSilent: boolean): void {
    this.downUntilNs = Math.max(this.downUntilNs, this.clock.nowNs + forNs);
    this.clientSide.isCut = true;
    this.venueSide.isCut = true;
    if (isSilent) return;
    this.tellVenue(this.venueSide);
    this.tellClient(this.clientSide);
  }

  connect(): void {
    this.clientSide = new Connection();
    this.clock.at(this.clock.nowNs + this.roundTripNs(), this.finishConnecting, this.clientSide);
  }

  writeToVenue(frame: ClientFrame): void {
    const connection = this.clientSide;
    if (connection.isCut) {
      this.reset(this.tellClient, connection);
      return;
    }
    const heldNs = this.planted.travel('request', frame.kind === 'data' ? frame.message : frame);
    if (heldNs < 0) return;
    if (frame.kind === 'data' && !isQuery(frame.message)) this.inFlightCount++;
    // A request held up on the way, as in a proxy, outlives the connection that it left on.
    const isDetached = heldNs > 0 && !this.isOrdered && frame.kind === 'data';
    this.clock.at(
      this.arrivalNs(this.toVenue, heldNs, isDetached),
      this.reachVenue,
      frame,
      isDetached ? null : connection,
    );
  }

  closeFromClient(): void {
    const connection = this.clientSide;
    if (!connection.clientHolds) return;
    connection.clientHolds = false;
    this.clock.at(this.toVenue.arrivalNs(this.clock.nowNs, 0), this.finish, this.tellVenue, connection);
  }

  write(frame: VenueFrame): void {
    const connection = this.venueSide;
    if (connection.isCut) {
      this.reset(this.tellVenue, connection);
      return;
    }
    const isData = frame.kind === 'data';
    const heldNs = this.planted.travel('report', isData ? frame.message : frame);
    if (heldNs < 0) return;
    if (isData && !isAnswer(frame.message)) this.inFlightCount++;
    const lane = isData && !this.isOrdered && isEvent(frame.message) ? this.events : this.replies;
    this.clock.at(this.arrivalNs(lane, heldNs, isData && !this.isOrdered), this.reachClient, frame, connection);
  }

  close(): void {
    const connection = this.venueSide;
    connection.venueHolds = false;
    this.clock.at(this.replies.arrivalNs(this.clock.nowNs, 0), this.finish, this.tellClient, connection);
  }

  /** The drop copy is a session of its own, which outages of the trading session leave alone. */
  copy(copy: Copy): void {
    const echoAfterNs = this.planted.echoAfterNs('copy', copy);
    const arrivalNs = this.arrivalNs(this.copies, this.planted.travel('copy', copy), false);
    this.inFlightCount += echoAfterNs < 0 ? 1 : 2;
    this.clock.at(arrivalNs, this.reachDropCopy, copy);
    if (echoAfterNs >= 0) this.clock.at(arrivalNs + echoAfterNs, this.reachDropCopy, copy);
  }

  private arrivalNs(lane: Lane, heldNs: number, mayBeOvertaken: boolean): number {
    if (heldNs === 0) return lane.arrivalNs(this.clock.nowNs, 0);
    const arrivalNs = mayBeOvertaken
      ? lane.arrivalNs(this.clock.nowNs, 0) + heldNs
      : lane.arrivalNs(this.clock.nowNs, heldNs);
    this.delayedUntilNs = Math.max(this.delayedUntilNs, arrivalNs);
    return arrivalNs;
  }

  private roundTripNs(): number {
    return this.toVenue.latencyNs() + this.replies.latencyNs();
  }

  /** Once the outage is over, writing to a connection that it cut brings back a reset. */
  private reset(tell: (connection: Connection) => void, connection: Connection): void {
    if (this.clock.nowNs >= this.downUntilNs) this.clock.at(this.clock.nowNs + this.roundTripNs(), tell, connection);
  }

  private readonly finishConnecting = (connection: Connection): void => {
    if (!connection.clientHolds) return;
    if (connection.isCut || this.clock.nowNs < this.downUntilNs || !this.venue.acceptsConnections) {
      this.tellClient(connection);
      return;
    }
    this.tellVenue(this.venueSide);
    this.venueSide = connection;
    connection.venueHolds = true;
    for (const lane of [this.toVenue, this.replies, this.events]) lane.lastArrivalNs = 0;
    this.venue.session.connected();
    this.client.opened();
  };

  private readonly reachVenue = (frame: ClientFrame, connection: Connection | null): void => {
    if (frame.kind === 'data' && !isQuery(frame.message)) this.inFlightCount--;
    if (connection === null) {
      if (frame.kind === 'data') this.venue.receive(frame.message, frame.sentAtNs);
    } else if (connection.venueHolds && !connection.isCut) this.venue.session.frame(frame);
  };

  private readonly reachClient = (frame: VenueFrame, connection: Connection): void => {
    if (frame.kind === 'data' && !isAnswer(frame.message)) this.inFlightCount--;
    if (connection.clientHolds && !connection.isCut) this.client.frame(frame);
  };

  private readonly reachDropCopy = (copy: Copy): void => {
    this.inFlightCount--;
    this.client.copy(copy);
  };

  /** The other end's close arrives, unless an outage has cut it off. */
  private readonly finish = (tell: (connection: Connection) => void, connection: Connection): void => {
    if (!connection.isCut) tell(connection);
  };

  private readonly tellVenue = (connection: Connection): void => {
    if (!connection.venueHolds) return;
    connection.venueHolds = false;
    this.venue.session.disconnected();
  };

  private readonly tellClient = (connection: Connection): void => {
    if (!connection.clientHolds) return;
    connection.clientHolds = false;
    this.client.closed();
  };
}

/** What no request asked for comes on the event stream, where a venue has one. */
function isEvent(message: VenueMessage): boolean {
  if (message.kind === 'cancelled') return message.reason !== 'requested';
  return message.kind === 'fill' || message.kind === 'bust' || message.kind === 'correct';
}
