import type { OrderGateway } from '../../src/gateway/order-gateway.js';
import type { GatewayState } from '../../src/gateway/state.js';
import type { Order } from '../../src/orders/order.js';
import type { OrderTracker } from '../../src/orders/order-tracker.js';
import type { OrderKey, OrderState } from '../../src/protocol/basics.js';
import type { Intent, IntentResult, NewIntent, Refusal } from '../../src/protocol/intents.js';
import type { AlertCause, Inbound } from '../../src/protocol/port.js';
import type { VenueStatus } from '../../src/protocol/reports.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import { createBundledGateway, type GatewaySetup, type Subject } from '../nodes/subject.js';

/** The bundled gateway with one mistake made in it from outside. The gateway has no switch for any of them. */
export interface Bug {
  readonly name: string;
  readonly mistake: string;
  /** The invariant that it is meant for. It counts as caught only when that one fails. */
  readonly breaks: string;
  readonly subject: Subject;
}

export function bug(name: string, breaks: string, mistake: string, subject: Subject): Bug {
  return { name, breaks, mistake, subject: { ...subject, spec: `bug:${name}` } };
}

/** `prepare` changes the gateway's setup, and `patch` changes the gateway once it is made. */
export function patched(
  patch: (gateway: OrderGateway, setup: GatewaySetup) => void,
  prepare = (setup: GatewaySetup): GatewaySetup => setup,
): Subject {
  return {
    create(setup) {
      const gateway = createBundledGateway(prepare(setup));
      patch(gateway, setup);
      return gateway;
    },
  };
}

export function withSetup(prepare: (setup: GatewaySetup) => GatewaySetup): Subject {
  return patched(() => {}, prepare);
}

/** The gateway is given rules that are not the venue's. */
export function withWrongRules(change: (rules: VenueRules) => Partial<VenueRules>): Subject {
  return withSetup((setup) => ({ ...setup, rules: { ...setup.rules, ...change(setup.rules) } }));
}

export function withoutAlerts(cause: AlertCause): Subject {
  return withSetup(({ port, ...setup }) => ({
    ...setup,
    port: { ...port, alert: (alert) => (alert.cause === cause ? undefined : port.alert(alert)) },
  }));
}

/** Replaces a method of one object. This ties a bug to the gateway's internals, so prefer `wrapped`. */
export function override<Target extends Record<Name, (...args: never[]) => unknown>, Name extends keyof Target>(
  target: Target,
  name: Name,
  wrap: (original: Target[Name]) => Target[Name],
): void {
  target[name] = wrap(target[name].bind(target) as Target[Name]);
}

/** Replaces one method of the gateway's order tracker. `wrap` is called again at each restart. */
export function patchingTracker<Name extends 'book' | 'worstQty' | 'wantCancel' | 'applyView'>(
  name: Name,
  wrap: (original: OrderTracker[Name], orders: OrderTracker) => OrderTracker[Name],
): Subject {
  return patched(({ state: { orders } }) => override(orders, name, (original) => wrap(original, orders)));
}

/** What a wrapper has to work with. */
export interface Tools extends Pick<GatewaySetup, 'port' | 'isRestart'> {
  readonly gateway: OrderGateway;
  readonly state: GatewayState;
  /** Gives the gateway an intent that the strategy did not make. */
  ask(intent: Intent): IntentResult;
  /** Runs `act` that much later, unless the gateway crashes first. */
  after(delayNs: number, act: () => unknown): void;
}

/** `pass` hands an intent or a message on to the gateway. `order` is the one that it names, if the gateway knows it. */
export interface Wrapper {
  intent?(intent: Intent, pass: (intent: Intent) => IntentResult, order: Order | undefined): IntentResult;
  receive?(message: Inbound, pass: (message: Inbound) => void, order: Order | undefined): void;
  orderState?(trueState: OrderState | undefined, key: OrderKey): OrderState | undefined;
}

/** Puts a wrapper, with state and timers of its own, around the gateway. Each restart gets a new one. */
export function wrapped(wrap: (tools: Tools) => Wrapper): Subject {
  return patched((gateway, { port, isRestart }) => {
    const { state, intent, receive } = gateway;
    const ask = (asked: Intent): IntentResult => intent.call(gateway, asked, state.nowNs);
    const tell = (message: Inbound): void => receive.call(gateway, message, state.nowNs);
    let later: { readonly atNs: number; readonly act: () => unknown }[] = [];
    const after: Tools['after'] = (delayNs, act) => {
      later.push({ atNs: state.nowNs + delayNs, act });
      port.setTimer(state.nowNs + delayNs);
    };
    const wrapper = wrap({ gateway, state, port, isRestart, ask, after });
    gateway.intent = (asked, nowNs) => {
      state.nowNs = nowNs;
      return (
        wrapper.intent?.(asked, ask, 'order' in asked ? state.store.byKey.get(asked.order) : undefined) ?? ask(asked)
      );
    };
    gateway.receive = (message, nowNs) => {
      state.nowNs = nowNs;
      const named = message.kind === 'copy' ? message.report : message;
      if (wrapper.receive === undefined) tell(message);
      else wrapper.receive(message, tell, 'id' in named ? state.store.byId.get(named.id) : undefined);
    };
    override(gateway, 'timer', (timer) => (nowNs) => {
      timer(nowNs);
      const due = later.filter(({ atNs }) => atNs <= nowNs);
      later = later.filter(({ atNs }) => atNs > nowNs);
      for (const { act } of due) act();
    });
    const { orderState: show } = wrapper;
    if (show !== undefined) override(gateway, 'orderState', (orderState) => (key) => show(orderState(key), key));
  });
}

interface MessageContext extends Tools {
  readonly order: Order | undefined;
  pass(message: Inbound): void;
}

/** `handle` gets each inbound message in the gateway's place, and passes on what it likes. */
export function onMessage(handle: (message: Inbound, context: MessageContext) => void): Subject {
  return wrapped((tools) => ({ receive: (message, pass, order) => handle(message, { ...tools, order, pass }) }));
}

/** Runs `act` just before the gateway gets a message about an order that it knows. */
export function beforeMessages(act: (message: Inbound, order: Order, gateway: OrderGateway) => void): Subject {
  return onMessage((message, { gateway, order, pass }) => {
    if (order !== undefined) act(message, order, gateway);
    pass(message);
  });
}

/** `handle` gets each intent in the gateway's place, and passes on what it likes. */
export function onIntent(
  handle: (intent: Intent, pass: Tools['ask'], gateway: OrderGateway, order: Order | undefined) => IntentResult,
): Subject {
  return wrapped(({ gateway }) => ({ intent: (intent, pass, order) => handle(intent, pass, gateway, order) }));
}

/** Refuses the intents of one kind that match. */
export function refusing<Kind extends Intent['kind']>(
  kind: Kind,
  refusal: Refusal,
  matches: (intent: Intent & { kind: Kind }, gateway: OrderGateway) => boolean | undefined,
): Subject {
  return onIntent((intent, pass, gateway) =>
    intent.kind === kind && matches(intent as Intent & { kind: Kind }, gateway) ? refusal : pass(intent),
  );
}

/** Changes each inbound message before the gateway gets it. */
export function mapMessages(change: (message: Inbound) => Inbound): Subject {
  return onMessage((message, { pass }) => pass(change(message)));
}

/** Changes some fields of each new order before the gateway gets it. */
export function mapNewOrders(change: (order: NewIntent, gateway: OrderGateway) => Partial<NewIntent>): Subject {
  return onIntent((intent, pass, gateway) =>
    pass(intent.kind === 'new' ? { ...intent, ...change(intent, gateway) } : intent),
  );
}

/** `orderState` shows one state as another. */
export function showingState(trueState: OrderState, shown: OrderState | undefined): Subject {
  return wrapped(() => ({ orderState: (state) => (state === trueState ? shown : state) }));
}

/** Closes an order that the venue has not closed. */
export function closeLocally({ state }: OrderGateway, order: Order, status: VenueStatus): void {
  if (order.status !== 'open') return;
  Object.assign(order, { status, openQty: 0, cumQty: order.filledQty, replace: null });
  state.orders.recount(order);
}

export function raiseBreak({ state }: OrderGateway, message: string): void {
  state.breaks.open('impossible', message, state.nowNs);
}
