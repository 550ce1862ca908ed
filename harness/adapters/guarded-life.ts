import type { Gateway, Port } from '../../src/protocol/port.js';
import { GatewayError, type GatewayFactory, type GatewaySetup, rethrowAsGatewayError } from '../nodes/subject.js';
import { copyJson, shown } from './json-value.js';
import * as schema from './port-schema.js';
import { checked, checkedRequest } from './port-schema.js';
import type { Supervisor } from './supervisor.js';

/** Far above real use, and low enough that a loop ends before memory does. */
const EFFECTS_PER_CALL_MAX = 1_000_000;

const REQUIRED = ['intent', 'receive', 'position'] as const;
const OPTIONAL = ['timer', 'exposure', 'orderState', 'openBreaks', 'latencyVerdict'] as const;

/** The name of the call that makes a run's first gateway. */
export const FIRST_START = 'its factory';

const ignore = (): void => {};

/** One life of a foreign gateway. All that crosses the port is copied, and all that comes out is checked. */
export class GuardedLife {
  private isInHandler = false;
  private effectCount = 0;
  private hasSetTimer = false;
  private hasTimer = true;

  constructor(
    private readonly supervisor: Supervisor,
    private readonly usedAfterRun: (message: string) => void,
  ) {}

  start(factory: GatewayFactory, setup: GatewaySetup): Gateway | Promise<Gateway> {
    const port = this.guardPort(setup.port);
    const own = { ...setup, port, rules: copyJson(setup.rules), settings: copyJson(setup.settings) };
    return this.handle(
      setup.isRestart ? 'its factory, on a restart,' : FIRST_START,
      () => factory(own),
      (gateway) => this.guardGateway(gateway),
    );
  }

  private guardGateway(made: unknown): Gateway {
    if (typeof made !== 'object' || made === null)
      throw new GatewayError(`the factory must return a gateway, and returned ${shown(made)}`);
    const inner = made as Required<Gateway>;
    for (const name of [...REQUIRED, ...OPTIONAL.filter((each) => inner[each] !== undefined)]) {
      if (typeof inner[name] !== 'function')
        throw new GatewayError(`the gateway's "${name}" must be a function, and is ${shown(inner[name])}`);
    }
    this.hasTimer = inner.timer !== undefined;
    this.requireTimer();
    const result = (value: unknown) => checked(schema.result, value, 'gave a bad result for an intent');
    const gateway: Gateway = {
      declares: checked(schema.declaration, inner.declares ?? {}, 'has a bad declaration'),
      intent: (intent, nowNs) =>
        this.handle(`intent(${intent.kind})`, () => inner.intent({ ...intent }, nowNs), result),
      receive: (message, nowNs) =>
        this.handle(`receive(${message.kind})`, () => inner.receive(copyJson(message), nowNs), ignore),
      position: (symbol) => this.whole('position()', () => inner.position(symbol)),
    };
    if (this.hasTimer) gateway.timer = (nowNs) => this.handle('timer()', () => inner.timer(nowNs), ignore);
    if (inner.exposure !== undefined)
      gateway.exposure = (symbol, side) => this.whole('exposure()', () => inner.exposure(symbol, side));
    if (inner.openBreaks !== undefined) gateway.openBreaks = () => this.whole('openBreaks()', () => inner.openBreaks());
    if (inner.orderState !== undefined) {
      gateway.orderState = (order) =>
        checked(
          schema.orderState,
          this.view('orderState()', () => inner.orderState(order)),
          'showed a bad orderState()',
        );
    }
    if (inner.latencyVerdict !== undefined) {
      const read = () => this.view('latencyVerdict()', () => inner.latencyVerdict());
      gateway.latencyVerdict = () => checked(schema.latencyVerdict, read(), 'showed a bad latencyVerdict()');
    }
    return gateway;
  }

  private guardPort(port: Port): Port {
    return {
      send: (request) => this.effect('send', () => port.send(checkedRequest(request))),
      alert: (alert) => this.effect('alert', () => port.alert(checked(schema.alert, alert, 'raised a bad alert'))),
      setTimer: (atNs) =>
        this.effect('setTimer', () => {
          this.hasSetTimer = true;
          this.requireTimer();
          port.setTimer(checked(schema.time, atNs, 'set a bad timer'));
        }),
      store: {
        append: (entry) => this.effect('store.append', () => port.store.append(copyJson(entry))),
        replace: (entries) => this.effect('store.replace', () => port.store.replace(copyJson([...entries]))),
      },
    };
  }

  private requireTimer(): void {
    if (this.hasSetTimer && !this.hasTimer)
      throw new GatewayError('the gateway set a timer, and has no "timer" handler');
  }

  private effect(name: string, act: () => void): void {
    const { supervisor } = this;
    if (supervisor.hasFault) return;
    if (!this.isInHandler || supervisor.isOver) {
      const advice = 'await the work in the handler, or ask for a later turn with port.setTimer';
      const message = `the gateway called port.${name} outside a handler; ${advice}`;
      if (supervisor.isOver) this.usedAfterRun(message);
      else supervisor.blame(new GatewayError(message));
    } else if (++this.effectCount > EFFECTS_PER_CALL_MAX) {
      supervisor.blame(new GatewayError(`the gateway used its port over a million times in ${supervisor.inHand}`));
    } else {
      try {
        act();
      } catch (error) {
        const isExplained = error instanceof GatewayError;
        supervisor.blame(isExplained ? error : new GatewayError(`port.${name} failed: ${error}`, { cause: error }));
      }
    }
  }

  private handle<Value>(name: string, call: () => unknown, check: (value: unknown) => Value): Value | Promise<Value> {
    this.supervisor.enter(name);
    this.isInHandler = true;
    this.effectCount = 0;
    const finish = (value: unknown): Value => {
      this.leave();
      return check(value);
    };
    let outcome: unknown;
    try {
      outcome = call();
    } catch (error) {
      this.threw(error);
    }
    if (typeof (outcome as PromiseLike<unknown> | undefined)?.then !== 'function') return finish(outcome);
    return Promise.resolve(outcome).then(finish, (error) => this.threw(error));
  }

  private whole(name: string, read: () => unknown): number {
    const value = this.view(name, read);
    // Adding 0 turns -0 into 0.
    return (
      (Number.isSafeInteger(value) ? (value as number) : checked(schema.quantity, value, `showed a bad ${name}`)) + 0
    );
  }

  private view(name: string, read: () => unknown): unknown {
    // The judge may look while a handler is still sending.
    const isNested = this.isInHandler;
    if (!isNested) this.supervisor.enter(name);
    try {
      const value = read();
      if (!isNested) this.leave();
      return value;
    } catch (error) {
      this.threw(error);
    }
  }

  private leave(): void {
    // An answer that comes after the time limit must not set the abandoned run going again.
    if (this.supervisor.isOver) throw new GatewayError('the run is over');
    this.isInHandler = false;
    this.supervisor.leave();
  }

  private threw(error: unknown): never {
    this.leave();
    rethrowAsGatewayError(error);
  }
}
