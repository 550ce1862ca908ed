import { z } from 'zod';
import type { OrderKey, OrderState, Side } from '../../src/protocol/basics.js';
import type { IntentResult } from '../../src/protocol/intents.js';
import type { Alert, Declaration, Gateway, LatencyVerdict, Port } from '../../src/protocol/port.js';
import type { Request } from '../../src/protocol/requests.js';
import { GatewayError, type GatewaySetup } from '../nodes/subject.js';
import { mapping } from '../scenario/values.js';
import { shown } from './json-value.js';
import type { LineProcess } from './line-process.js';
import type { OwnOptions } from './own-options.js';
import { checked, count, id, latencyVerdict, needs, orderState, quantity } from './port-schema.js';

const PROTOCOL_VERSION = 1;

/** The guard at the port checks these, as it does a module's. */
const guarded = <Value>(): z.ZodOptional<z.ZodType<Value>> => z.custom<Value>().optional();
const bySymbol = <Value>(value: z.ZodType<Value>) =>
  z.record(z.string(), value, needs('an object, by symbol')).nullish();

const hello = mapping({
  turn: z.unknown(),
  protocol: z.literal(PROTOCOL_VERSION, needs(`${PROTOCOL_VERSION}, the version that this gatesim speaks`)),
  options: z.record(z.string(), z.unknown(), needs('an object of names and defaults')).nullish(),
});

const effect = mapping({
  send: guarded<Request>(),
  alert: guarded<Alert>(),
  setTimer: guarded<number>(),
  append: guarded<unknown>(),
  replace: z.array(z.unknown(), needs('a list of entries')).optional(),
}).refine((fields) => Object.keys(fields).length === 1, 'an effect has exactly one key');

const reply = mapping({
  turn: z.unknown(),
  declares: guarded<Declaration>(),
  result: guarded<IntentResult>(),
  effects: z.array(effect, needs('a list')).nullish(),
  positions: bySymbol(quantity),
  exposures: bySymbol(mapping({ buy: quantity, sell: quantity })),
  orders: z.array(z.tuple([id, orderState], needs('[order, state]')), needs('a list of [order, state]')).nullish(),
  openBreaks: count.nullish(),
  latencyVerdict: latencyVerdict.optional(),
});

type Reply = z.output<typeof reply>;

const OPTIONAL_VIEWS = ['exposures', 'orders', 'openBreaks', 'latencyVerdict'] as const;

/** The numbered turns of one process. */
export class Conversation {
  private turn = 0;

  constructor(readonly process: LineProcess) {}

  /** Returns the gateway's options, with their defaults. */
  async greet(): Promise<OwnOptions> {
    return (await this.ask('hello', { protocol: PROTOCOL_VERSION }, hello)).options ?? {};
  }

  /** A new life, which knows nothing of the ones before it but for what is `stored`. */
  async start({ port, ...setup }: GatewaySetup): Promise<Gateway> {
    const first = await this.ask('start', setup, reply);
    const views = new Views(first);
    const apply = (answer: Reply): Reply => {
      views.update(answer);
      for (const each of answer.effects ?? []) perform(each, port);
      return answer;
    };
    const take = async (type: string, fields: object): Promise<Reply> => apply(await this.ask(type, fields, reply));
    apply(first);
    return {
      declares: first.declares ?? {},
      intent: async (intent, nowNs) => (await take('intent', { nowNs, intent })).result as IntentResult,
      receive: async (message, nowNs) => void (await take('receive', { nowNs, message })),
      timer: async (nowNs) => void (await take('timer', { nowNs })),
      ...views.readers(),
    };
  }

  private async ask<Value>(type: string, fields: object, schema: z.ZodType<Value>): Promise<Value> {
    const turn = this.turn++;
    const line = await this.process.ask(JSON.stringify({ turn, type, ...fields }));
    let answer: { turn?: unknown } | null;
    try {
      answer = JSON.parse(line.trim());
    } catch {
      throw new GatewayError(`the gateway answered "${type}" with ${shown(line)}, which is not JSON; log to stderr`);
    }
    if (answer?.turn !== turn) {
      const rule = 'each line gets exactly one reply, which repeats its "turn"';
      throw new GatewayError(
        `the gateway's answer to "${type}" is out of turn: ${rule}, and it printed ${shown(line)}`,
      );
    }
    return checked(schema, answer, `gave a bad reply to "${type}"`);
  }
}

function perform(each: z.output<typeof effect>, port: Port): void {
  if (each.send !== undefined) port.send(each.send);
  else if (each.alert !== undefined) port.alert(each.alert);
  else if (each.setTimer !== undefined) port.setTimer(each.setTimer);
  else if (each.replace !== undefined) port.store.replace(each.replace);
  else port.store.append(each.append);
}

/** What the process has shown so far, so that the judge can look without a turn. */
class Views {
  private readonly positions = new Map<string, number>();
  private readonly exposures = new Map<string, Record<Side, number>>();
  private readonly orders = new Map<OrderKey, OrderState | undefined>();
  private openBreaks = 0;
  private latencyVerdict: LatencyVerdict | undefined;
  private readonly hidden: readonly (typeof OPTIONAL_VIEWS)[number][];

  constructor(first: Reply) {
    this.hidden = OPTIONAL_VIEWS.filter((name) => first[name] == null);
  }

  update(answer: Reply): void {
    const late = this.hidden.find((name) => answer[name] != null);
    if (late !== undefined)
      throw new GatewayError(
        `the gateway showed "${late}", which its reply to "start" must then have too, even if empty`,
      );
    for (const [symbol, position] of Object.entries(answer.positions ?? {})) this.positions.set(symbol, position);
    for (const [symbol, sides] of Object.entries(answer.exposures ?? {})) this.exposures.set(symbol, sides);
    for (const [order, state] of answer.orders ?? []) {
      if (state === undefined) this.orders.delete(order);
      else this.orders.set(order, state);
    }
    this.openBreaks = answer.openBreaks ?? this.openBreaks;
    this.latencyVerdict = answer.latencyVerdict ?? this.latencyVerdict;
  }

  readers(): Pick<Gateway, 'position' | 'exposure' | 'orderState' | 'openBreaks' | 'latencyVerdict'> {
    const { hidden } = this;
    return {
      position: (symbol) => this.positions.get(symbol) ?? 0,
      exposure: hidden.includes('exposures') ? undefined : (symbol, side) => this.exposures.get(symbol)?.[side] ?? 0,
      orderState: hidden.includes('orders') ? undefined : (order) => this.orders.get(order),
      openBreaks: hidden.includes('openBreaks') ? undefined : () => this.openBreaks,
      latencyVerdict: () => this.latencyVerdict,
    };
  }
}
