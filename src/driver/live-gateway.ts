import { OrderGateway } from '../gateway/order-gateway.js';
import { MILLISECOND_NS } from '../protocol/basics.js';
import type { Intent, IntentResult } from '../protocol/intents.js';
import type { Alert, Inbound } from '../protocol/port.js';
import type { Request } from '../protocol/requests.js';
import type { SessionPort } from '../session/client-session.js';
import { createSession } from '../session/create-session.js';
import { Link, type LinkHost } from '../stack/session-link.js';
import { Storage } from '../stack/storage.js';
import { fitsWire } from '../translate/fits-wire.js';
import { Translator } from '../translate/translator.js';
import { type ClientCodec, fixClientCodec, ouchClientCodec } from '../wire/client-codec.js';
import { fixVersionOf, rulesOn } from '../wire/protocols.js';
import { checkedRules, type Endpoint, type LiveGatewayOptions } from './options.js';
import { RealClock } from './real-clock.js';

/** The gateway, without the calls that the driver makes. */
export type GatewayView = Pick<OrderGateway, 'position' | 'exposure' | 'orderState' | 'openBreaks' | 'breaks'>;

/**
 * The bundled gateway on a socket, with its journal in a file. It connects at once, and again whenever the link is
 * lost. Each turn journals first, then stores the session's numbers, and only then writes to the socket, so a crash
 * at any moment loses a request that the gateway knows of, or repeats a report that it has booked, and nothing else.
 */
export class LiveGateway {
  private readonly gateway: OrderGateway;
  private readonly storage: Storage;
  private readonly clock: RealClock;
  private readonly translator: Translator;
  private readonly links: [trading: Link, ...dropCopy: Link[]];
  /** The three stages of a turn: what the gateway has yet to receive, the socket writes, and the user's callbacks. */
  private readonly deliveries: (() => Inbound[])[] = [];
  private readonly writes: (() => void)[] = [];
  private readonly callbacks: (() => void)[] = [];
  private timerAtNs = Number.POSITIVE_INFINITY;
  private isCallingBack = false;
  private isClosed = false;

  constructor(private readonly options: LiveGatewayOptions) {
    const { protocol, venue, dropCopy, journal, settings, sync = true } = options;
    const rules = checkedRules(options);
    const owner = [protocol, venue.user, ...(protocol === 'ouch' ? [] : [venue.targetCompId])].join(' ');
    this.storage = new Storage(journal, owner, sync, protocol === 'ouch');
    try {
      const { memory, stored } = this.storage;
      const sinceOriginNs = (Date.now() - memory.originEpochMs) * MILLISECOND_NS;
      this.clock = new RealClock(Math.max(sinceOriginNs, stored.at(-1)?.atNs ?? 0), () => this.ring());
      const port = {
        send: (request: Request) => this.links[0].session.send(this.translator.outbound(request), this.clock.nowNs),
        alert: this.alert,
        setTimer: (atNs: number) => {
          this.timerAtNs = atNs;
        },
        store: this.storage,
      };
      this.gateway = new OrderGateway({ port, rules, settings, nowNs: this.clock.nowNs, stored: stored.splice(0) });
      this.translator = new Translator(this.gateway.state, memory.amendments, this.alert);
      const codec =
        protocol === 'ouch'
          ? ouchClientCodec(venue.user, venue.password ?? '', memory, this.translator.findOrder)
          : this.fixCodec(venue, rules.session.heartbeatNs);
      const avoidsReset = rules.queries === null;
      const trading = (below: SessionPort) => createSession(rules.session, below, memory.trading, { avoidsReset });
      this.links = [new Link(venue, codec, trading, this.hostFor('inbound'))];
      if (dropCopy !== undefined) {
        const { session } = protocol === 'ouch' ? rulesOn('fix44') : rules;
        const copyCodec = this.fixCodec(dropCopy, session.heartbeatNs);
        const copying = (below: SessionPort) => createSession(session, below, memory.dropCopy);
        this.links.push(new Link(dropCopy, copyCodec, copying, this.hostFor('fromDropCopy')));
      }
    } catch (error) {
      this.storage.close();
      throw error;
    }
    this.clock.ringNoLaterThan(0);
  }

  get view(): GatewayView {
    return this.gateway;
  }

  /** Logged in, and has caught up with all that it missed. Until then new orders are refused as `offline`. */
  get isReady(): boolean {
    return !this.isClosed && !this.gateway.state.blind;
  }

  /** An order that the protocol cannot carry is `invalid`. */
  intent(intent: Intent): IntentResult {
    if (this.isClosed) throw new Error('the gateway is closed');
    let result: IntentResult = 'invalid';
    if (!fitsWire(intent, this.gateway.state, this.links[0].codec)) return result;
    this.turn(() => {
      result = this.gateway.intent(intent, this.clock.nowNs);
    });
    return result;
  }

  /** Logs out and lets go of the journal. It cancels nothing, and most venues do not after a logout. */
  async close(): Promise<void> {
    const closing: Promise<void>[] = [];
    this.turn(() => {
      for (const link of this.links) {
        link.session.sayGoodbye(this.clock.nowNs);
        closing.push(link.close());
      }
    });
    this.stop();
    await Promise.all(closing);
  }

  private stop(): void {
    this.isClosed = true;
    this.clock.stop();
    for (const link of this.links) link.abort();
    this.storage.close();
  }

  private ring(): void {
    this.turn(() => {
      const { nowNs } = this.clock;
      if (nowNs >= this.timerAtNs) {
        this.timerAtNs = Number.POSITIVE_INFINITY;
        this.gateway.timer(nowNs);
      }
      for (const { session } of this.links) if (nowNs >= session.nextDueNs) session.timer(nowNs);
    });
  }

  private turn(act: () => void): void {
    if (this.isClosed) return;
    try {
      act();
      for (const translate of this.deliveries) for (const message of translate()) this.receive(message);
      this.deliveries.length = 0;
      for (const message of this.translator.due(this.clock.nowNs)) this.receive(message);
      this.storage.saveMemory();
    } catch (error) {
      // What cannot be stored must not be sent, now or later.
      this.stop();
      throw error;
    }
    for (const write of this.writes.splice(0)) write();
    const sessionsDueNs = this.links.map(({ session }) => session.nextDueNs);
    this.clock.ringNoLaterThan(Math.min(this.timerAtNs, this.translator.nextDueNs, ...sessionsDueNs));
    this.callBack();
  }

  private receive(message: Inbound): void {
    this.gateway.receive(message, this.clock.nowNs);
    this.callbacks.push(() => this.options.onMessage?.(message));
  }

  private callBack(): void {
    if (this.isCallingBack) return;
    this.isCallingBack = true;
    try {
      while (this.callbacks.length > 0) this.callbacks.shift()?.();
    } finally {
      this.isCallingBack = false;
    }
  }

  private readonly alert = (alert: Alert): void => {
    const { onAlert = ({ cause, message }) => console.error(`gatesim ${cause}: ${message}`) } = this.options;
    this.callbacks.push(() => onAlert(alert));
  };

  private hostFor(way: 'inbound' | 'fromDropCopy'): LinkHost {
    const name = way === 'inbound' ? 'trading session' : 'drop copy';
    return {
      clock: this.clock,
      turn: (act) => this.turn(act),
      deliver: (message) => this.deliveries.push(() => this.translator[way](message, this.clock.nowNs)),
      wrote: (frame) => {
        if (way !== 'inbound') return;
        this.translator.wrote(frame);
        if (frame.kind === 'gapFill') this.deliveries.push(() => this.translator.gapFilled());
      },
      whenStored: (write) => this.writes.push(write),
      complain: (text) => this.alert({ cause: 'link', message: `${name}: ${text}` }),
    };
  }

  private fixCodec({ user, targetCompId = '', password }: Endpoint, heartbeatNs: number): ClientCodec {
    const { clock } = this;
    return fixClientCodec({
      version: fixVersionOf(this.options.protocol),
      senderCompId: user,
      targetCompId,
      password,
      heartbeatNs,
      findOrder: this.translator.findOrder,
      get originEpochMs() {
        return clock.originEpochMs;
      },
    });
  }
}
