import type { OrderGateway } from '../../src/gateway/order-gateway.js';
import type { Order } from '../../src/orders/order.js';
import type { Intent, IntentResult } from '../../src/protocol/intents.js';
import type { Alert, AlertCause, Inbound } from '../../src/protocol/port.js';
import type { VenueStatus } from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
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

type Patch = (gateway: OrderGateway, setup: GatewaySetup) => void;

/** Changes the gateway once it is made, and what it is made from before that. */
export function patched(patch: Patch, prepare = (setup: GatewaySetup): GatewaySetup => setup): Subject {
  return {
    create(setup) {
      const gateway = createBundledGateway(prepare(setup));
      patch(gateway, setup);
      return gateway;
    },
  };
}

export function madeFrom(prepare: (setup: GatewaySetup) => GatewaySetup): Subject {
  return patched(() => {}, prepare);
}

/** The gateway believes something about the venue that is not so. */
export function believing(belief: (rules: VenueRules) => Partial<VenueRules>): Subject {
  return madeFrom((setup) => ({ ...setup, rules: { ...setup.rules, ...belief(setup.rules) } }));
}

/** Some requests never leave. */
export function withholding(isWithheld: (request: Request, gateway: OrderGateway) => boolean): Patch {
  return (gateway) => {
    const send = gateway.sender.send.bind(gateway.sender);
    gateway.sender.send = (request) => (isWithheld(request, gateway) ? undefined : send(request));
  };
}

export interface Hearing {
  readonly gateway: OrderGateway;
  /** The order that the message names, if the gateway knows it. */
  readonly order: Order | undefined;
  /** Hands a message to the gateway. */
  pass(message: Inbound): void;
}

/** `hear` stands between the venue and the gateway, and passes on what it likes. */
export function intercepting(hear: (message: Inbound, hearing: Hearing) => void): Patch {
  return (gateway) => {
    const receive = gateway.receive.bind(gateway);
    gateway.receive = (message, nowNs) => {
      const named = message.kind === 'copy' ? message.report : message;
      const order = 'id' in named ? gateway.state.store.byId.get(named.id) : undefined;
      gateway.state.nowNs = nowNs;
      hear(message, { gateway, order, pass: (passed) => receive(passed, nowNs) });
    };
  };
}

export function hearing(hear: Parameters<typeof intercepting>[0]): Subject {
  return patched(intercepting(hear));
}

/** `decide` stands between the strategy and the gateway. */
export function deciding(
  decide: (intent: Intent, pass: (intent: Intent) => IntentResult, gateway: OrderGateway) => IntentResult,
): Subject {
  return wrapped(({ gateway }) => ({ intent: (intent, pass) => decide(intent, pass, gateway) }));
}

/** What a wrapper has to work with. */
export interface Tools extends Pick<GatewaySetup, 'port' | 'isRestart'> {
  readonly gateway: OrderGateway;
  /** Gives the gateway an intent that the strategy did not make. */
  ask(intent: Intent): IntentResult;
  /** Runs `act` that much later, unless the gateway crashes first. */
  after(delayNs: number, act: () => unknown): void;
}

export interface Wrapper {
  intent?(intent: Intent, pass: (intent: Intent) => IntentResult): IntentResult;
  receive?(message: Inbound, pass: (message: Inbound) => void): void;
}

/** Puts a wrapper, with state and timers of its own, around each life of the gateway. */
export function wrapped(wrap: (tools: Tools) => Wrapper): Subject {
  return patched((gateway, { port, isRestart }) => {
    const { state } = gateway;
    const [intent, receive, timer] = [gateway.intent, gateway.receive, gateway.timer];
    const ask = (asked: Intent): IntentResult => intent.call(gateway, asked, state.nowNs);
    const tell = (message: Inbound): void => receive.call(gateway, message, state.nowNs);
    let later: { readonly atNs: number; readonly act: () => unknown }[] = [];
    const after: Tools['after'] = (delayNs, act) => {
      later.push({ atNs: state.nowNs + delayNs, act });
      port.setTimer(state.nowNs + delayNs);
    };
    const wrapper = wrap({ gateway, port, isRestart, ask, after });
    gateway.intent = (asked, nowNs) => {
      state.nowNs = nowNs;
      return wrapper.intent?.(asked, ask) ?? ask(asked);
    };
    gateway.receive = (message, nowNs) => {
      state.nowNs = nowNs;
      if (wrapper.receive === undefined) tell(message);
      else wrapper.receive(message, tell);
    };
    gateway.timer = (nowNs) => {
      timer.call(gateway, nowNs);
      const due = later.filter(({ atNs }) => atNs <= nowNs);
      later = later.filter(({ atNs }) => atNs > nowNs);
      for (const { act } of due) act();
    };
  });
}

/** Only the alerts that pass the filter are raised. Each life of the gateway gets a filter of its own. */
export function alerting(createFilter: () => (alert: Alert, nowNs: number) => boolean): Subject {
  return {
    create(setup) {
      const isRaised = createFilter();
      let gateway: OrderGateway | undefined;
      const alert = (raised: Alert): void => {
        if (isRaised(raised, gateway?.state.nowNs ?? setup.nowNs)) setup.port.alert(raised);
      };
      gateway = createBundledGateway({ ...setup, port: { ...setup.port, alert } });
      return gateway;
    },
  };
}

export function withoutAlerts(silenced: AlertCause): Subject {
  return alerting(() => (alert) => alert.cause !== silenced);
}

/** Closes an order without the venue's word. */
export function closeLocally({ state }: OrderGateway, order: Order, status: VenueStatus): void {
  if (order.status !== 'open') return;
  Object.assign(order, { status, openQty: 0, cumQty: order.filledQty, replace: null });
  state.orders.recount(order);
}

export function raiseBreak({ state }: OrderGateway, message: string): void {
  state.breaks.open('impossible', message, state.nowNs);
}
