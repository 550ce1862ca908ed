import type { Address, Link } from '../../src/env/env.js';
import { OrderGateway, type OrderGatewaySetup } from '../../src/gateway/order-gateway.js';
import type { Port } from '../../src/protocol/port.js';
import { WireStack } from '../../src/stack/wire-stack.js';
import { InputError } from '../formats/input-error.js';
import type { AcceptedConnection, Front } from '../fronts/front.js';
import { type Fronts, openFronts } from '../fronts/open-fronts.js';
import type { ClientFrame } from '../venue/acceptor.js';
import type { WireSetup } from '../venue/wire-dialect.js';
import type { NodeContext } from './context.js';
import type { GatewayProcess, Launcher, ProcessListener } from './gateway-process.js';
import { GatewayTap } from './gateway-tap.js';
import { type SimulatedDisk, SimulatedEnv } from './simulated-env.js';
import type { Subject } from './subject.js';

const CREDENTIALS = { user: 'CLIENT', password: 'gatesim', compId: 'GATESIM' };
const LOGIN = { user: CREDENTIALS.user, password: CREDENTIALS.password, targetCompId: CREDENTIALS.compId };
const TRADING = { ...LOGIN, port: 1 };
const DROP_COPY = { ...LOGIN, port: 2 };

/**
 * Runs the bundled gateway as `LiveGateway` does, in a `WireStack`, but on a simulated `Env`. Its bytes go to the same
 * fronts that `serve` has, and only its two files survive a crash.
 */
export class ByteLauncher implements Launcher {
  private readonly disk: SimulatedDisk = new Map();
  private readonly fronts: Fronts;
  private hasConnected = false;

  constructor(
    private readonly world: NodeContext,
    private readonly subject: Subject,
    private readonly wire: WireSetup,
    private readonly listener: ProcessListener,
  ) {
    this.fronts = openFronts(world, {
      credentials: CREDENTIALS,
      isSameSecret: (offered, secret) => offered === secret,
      observer: { received: (frame) => this.withOrderKey(frame) },
      note: () => {},
    });
  }

  launch(isRestart: boolean): GatewayProcess {
    const { world, listener, disk } = this;
    const { clock, checks, rules, settings } = world;
    const { protocol, originEpochMs } = this.wire;
    let isStarted = false;
    const env = new SimulatedEnv({
      clock,
      originEpochMs,
      disk,
      accept: (address, link) => this.accept(address, link),
      wrote: (target) => isStarted && listener.wrote(target),
    });
    let tap: GatewayTap | undefined;
    /** Whether the intent that the gateway is deciding has reached its journal. */
    let isIntentStored = false;
    const tapped = (port: Port): Port => ({
      ...port,
      send: (request) => env.hasCrashed || listener.sending(request, tap?.isInTimer ?? false, port.send),
      store: {
        append: (entry) => {
          if (!env.survivesLastWrite()) return;
          isIntentStored ||= (entry as { type: string }).type === 'intent';
          listener.store.append(entry);
          port.store.append(entry);
        },
        replace: (entries) => {
          if (!env.survivesLastWrite()) return;
          const all = [...entries];
          listener.store.replace(all);
          port.store.replace(all);
        },
      },
    });
    const dropCopy = rules.dropCopyLagNs === null ? undefined : DROP_COPY;
    const stack: WireStack = new WireStack(
      env,
      { protocol, venue: TRADING, dropCopy, journal: 'journal.jsonl', settings },
      rules,
      {
        alert: (alert) => env.hasCrashed || checks.alerted(alert),
        observer: {
          wrote: (frame) => env.hasCrashed || checks.wrote(frame),
          read: (frame) => checks.read(frame),
        },
        committed: () => env.survivesLastWrite(),
        createSession: this.subject.createSession,
        createGateway: (setup) => this.createGateway({ ...setup, port: tapped(setup.port as Port) }),
        intercept: (gateway) => {
          tap = new GatewayTap(world, {
            intent: (intent, nowNs) => {
              isIntentStored = false;
              const result = stack.canCarry(intent) ? gateway.intent(intent, nowNs) : 'invalid';
              // A process that dies before it has stored an intent has not taken it on.
              return env.survivesLastWrite() || isIntentStored ? result : 'offline';
            },
            receive: (message, nowNs) => {
              gateway.receive(message, nowNs);
              env.survivesLastWrite();
            },
            timer: (nowNs) => {
              gateway.timer(nowNs);
              env.survivesLastWrite();
            },
          });
          return tap;
        },
      },
      !isRestart,
    );
    return {
      gateway: stack.gateway,
      loop: stack.loop,
      start: () => {
        env.survivesLastWrite();
        isStarted = true;
        stack.start();
      },
      run: () => void stack.transact(() => {}),
      stop: () => {
        env.crash();
        stack.stop();
      },
    };
  }

  private createGateway({ port, rules, nowNs, stored, loggedIn }: Required<OrderGatewaySetup>): OrderGateway {
    const { settings } = this.world;
    const setup = {
      port: port as Port,
      rules,
      settings,
      options: {},
      nowNs,
      stored: [...stored],
      isRestart: !loggedIn,
    };
    const gateway = this.subject.create(setup);
    if (gateway instanceof OrderGateway) return gateway;
    Promise.resolve(gateway).catch(() => {});
    throw new InputError(
      "network.protocol runs the bundled gateway's own codecs, so leave it out to test your gateway",
    );
  }

  private accept({ port }: Address, link: Link<Buffer>): AcceptedConnection {
    const { trading, dropCopy } = this.fronts;
    if (port === DROP_COPY.port) return (dropCopy as Front).accept(link);
    if (this.hasConnected) return trading.front.accept(link);
    this.hasConnected = true;
    return trading.acceptLoggedIn(link);
  }

  /** No wire carries the strategy's name for an order, which the checks need in order to follow it into the venue. */
  private withOrderKey(frame: ClientFrame): ClientFrame {
    if (frame.kind !== 'data' || frame.message.kind !== 'new') return frame;
    const { message } = frame;
    return {
      ...frame,
      message: { ...message, order: this.world.checks.facts.ledger.withId(message.id)?.key ?? message.order },
    };
  }
}
