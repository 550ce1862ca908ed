import { Queue } from '../../src/collections/queue.js';
import type { Intent, IntentResult } from '../../src/protocol/intents.js';
import type { Gateway, Inbound, Port } from '../../src/protocol/port.js';
import type { Request } from '../../src/protocol/requests.js';
import { createSession } from '../../src/session/create-session.js';
import type { Network } from '../network/network.js';
import { SessionHost } from './session-host.js';
import type { Stage } from './stage.js';
import { type GatewaySetup, rethrowAsGatewayError, type Subject } from './subject.js';

/** Whoever made an intent, and wants its result. */
export type Asker = (result: IntentResult, intent: Intent) => void;

const TIMER = { kind: 'timer' } as const;
const RESTART = { kind: 'restart' } as const;

type Turn = Intent | Inbound | typeof TIMER | typeof RESTART;

export interface HostOptions {
  readonly subject: Subject;
  readonly options: GatewaySetup['options'];
  /** Whether anything will read the store. If not, what is written to it is let go. */
  readonly keepsStore: boolean;
  rejected(reject: Inbound): void;
}

/** Stands around the gateway under test: gives it one turn at a time, carries out its effects, and crashes it. */
export class GatewayHost {
  gateway: Gateway | null = null;
  stored: unknown[] = [];
  readonly session: SessionHost;
  private readonly turns = new Queue<Turn>();
  private readonly askers = new Queue<Asker | null>();
  /** Nearly always there is one turn to take, and a field costs a third of what the queues do. */
  private firstTurn: Turn | null = null;
  private firstAsker: Asker | null = null;
  /** The drop copy and a kill wait for a gateway that is down. */
  private readonly waiting: [Turn, Asker | null][] = [];
  /** Each life has a port of its own, which goes dead with it. */
  private life = 0;
  private restartAtNs = 0;
  /** Requests sent while it is being made wait until those who judge them are in place. */
  private earlyRequests: Request[] | null = null;
  private crashAtNextSend: (() => void) | null = null;
  private isInTimer = false;

  constructor(
    private readonly run: Stage,
    network: Network,
    private readonly notify: Stage['checks'],
    private readonly options: HostOptions,
  ) {
    const create = options.subject.createSession ?? createSession;
    this.session = new SessionHost(run, network, notify, create, (message) => this.enqueue(message, null));
  }

  get hasTurns(): boolean {
    return this.firstTurn !== null;
  }

  ask(intent: Intent, asker: Asker): void {
    this.enqueue(intent, asker);
  }

  /** Makes the gateway. `ready` runs before anything that it sent goes out. */
  async start(isRestart: boolean, ready: (gateway: Gateway) => void): Promise<void> {
    const { rules, settings, clock } = this.run;
    const { subject, options } = this.options;
    const stored = [...this.stored];
    const earlyRequests: Request[] = [];
    this.earlyRequests = earlyRequests;
    try {
      const port = this.portFor(this.life);
      this.gateway = await subject.create({ port, rules, settings, options, nowNs: clock.nowNs, stored, isRestart });
    } catch (error) {
      rethrowAsGatewayError(error);
    }
    this.earlyRequests = null;
    this.session.start(isRestart);
    ready(this.gateway);
    for (const request of earlyRequests) this.send(request);
  }

  crash(forNs: number): void {
    this.restartAtNs = Math.max(this.restartAtNs, this.run.clock.nowNs + forNs);
    this.run.clock.at(this.restartAtNs, () => this.enqueue(RESTART, null));
    this.life++;
    this.gateway = null;
    this.session.crash();
    this.notify.gatewayCrashed();
  }

  /** The next request that an intent leads to leaves, and then `crash` runs: nothing after it is stored or sent. */
  afterNextSend(crash: (() => void) | null): void {
    this.crashAtNextSend = crash;
  }

  /** Returns a promise only if the gateway did, so that a synchronous one pays nothing. */
  takeTurn(): Promise<void> | undefined {
    const { gateway, firstAsker: asker } = this;
    const turn = this.dequeue();
    this.isInTimer = turn === TIMER;
    if (gateway !== null && asker !== null) return this.giveIntent(gateway, turn as Intent, asker);
    if (gateway !== null)
      return turn === RESTART ? undefined : this.giveMessage(gateway, turn as Inbound | typeof TIMER);
    if (turn === RESTART) return this.run.clock.nowNs >= this.restartAtNs ? this.restart() : undefined;
    if (turn.kind === 'copy' || turn.kind === 'kill') this.waiting.push([turn, asker]);
    else if (asker !== null) return this.giveIntent(null, turn as Intent, asker);
    return undefined;
  }

  private enqueue(turn: Turn, asker: Asker | null): void {
    if (this.firstTurn === null) {
      this.firstTurn = turn;
      this.firstAsker = asker;
    } else {
      this.turns.push(turn);
      this.askers.push(asker);
    }
  }

  private dequeue(): Turn {
    const turn = this.firstTurn as Turn;
    this.firstTurn = null;
    if (this.turns.length > 0) this.enqueue(this.turns.shift() as Turn, this.askers.shift() ?? null);
    return turn;
  }

  private restart(): Promise<void> {
    return this.start(true, (gateway) => {
      this.notify.gatewayStarted(gateway, true);
      // Whatever was asked at this very moment must not reach the gateway before the news that it is offline.
      while (this.hasTurns) {
        const asker = this.firstAsker;
        this.waiting.push([this.dequeue(), asker]);
      }
      this.enqueue({ kind: 'linkDown', reason: 'restart' }, null);
      for (const [turn, asker] of this.waiting.splice(0)) this.enqueue(turn, asker);
    });
  }

  private giveIntent(gateway: Gateway | null, intent: Intent, asker: Asker): Promise<void> | undefined {
    this.notify.intended(intent);
    let result: IntentResult | Promise<IntentResult>;
    try {
      result = gateway === null ? 'offline' : gateway.intent(intent, this.run.clock.nowNs);
    } catch (error) {
      rethrowAsGatewayError(error);
    }
    if (typeof result !== 'string')
      return result.then((settled) => this.decided(intent, settled, asker), rethrowAsGatewayError);
    this.decided(intent, result, asker);
    return undefined;
  }

  private decided(intent: Intent, result: IntentResult, asker: Asker): void {
    this.notify.decided(intent, result);
    asker(result, intent);
  }

  private giveMessage(gateway: Gateway, turn: Inbound | typeof TIMER): Promise<void> | undefined {
    const { clock } = this.run;
    if (turn.kind !== 'timer') this.notify.delivering(turn);
    if (turn.kind === 'reject') this.options.rejected(turn);
    let done: unknown;
    try {
      done = turn.kind === 'timer' ? gateway.timer?.(clock.nowNs) : gateway.receive(turn, clock.nowNs);
    } catch (error) {
      rethrowAsGatewayError(error);
    }
    if (done instanceof Promise) return done.then(() => this.notify.reacted(), rethrowAsGatewayError);
    this.notify.reacted();
    return undefined;
  }

  private send(request: Request): void {
    const crash = this.crashAtNextSend;
    const isFatal = crash !== null && this.notify.carriesOutIntent(request, this.isInTimer);
    this.notify.sent(request);
    this.session.send(request);
    if (!isFatal) return;
    this.crashAtNextSend = null;
    crash();
  }

  private portFor(life: number): Port {
    const { keepsStore } = this.options;
    const ring = (): void => {
      if (life === this.life) this.enqueue(TIMER, null);
    };
    return {
      send: (request) => {
        if (this.earlyRequests !== null) this.earlyRequests.push(request);
        else if (life === this.life) this.send(request);
      },
      alert: (alert) => {
        if (life === this.life) this.notify.alerted(alert);
      },
      setTimer: (atNs) => this.run.clock.at(Math.ceil(atNs), ring),
      store: {
        append: (entry) => {
          if (keepsStore && life === this.life) this.stored.push(entry);
        },
        replace: (entries) => {
          if (keepsStore && life === this.life) this.stored = [...entries];
        },
      },
    };
  }
}
