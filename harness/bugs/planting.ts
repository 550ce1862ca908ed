import type { OrderGateway } from '../../src/gateway/order-gateway.js';
import type { Order } from '../../src/orders/order.js';
import type { Intent, IntentResult } from '../../src/protocol/intents.js';
import type { Inbound } from '../../src/protocol/port.js';
import type { VenueStatus } from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import { createBundledGateway, type GatewaySetup, type Subject } from '../world/subject.js';

/** The bundled gateway with one mistake made in it from outside. The gateway has no switch for any of them. */
export interface Bug {
  readonly name: string;
  readonly mistake: string;
  /** An invariant that it is sure to break, though another may go first. */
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
  return patched((gateway) => {
    const intent = gateway.intent.bind(gateway);
    gateway.intent = (asked, nowNs) => {
      gateway.state.nowNs = nowNs;
      return decide(asked, (passed) => intent(passed, nowNs), gateway);
    };
  });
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
