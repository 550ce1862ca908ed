import type { OrderKey } from '../../src/protocol/basics.js';
import type { ClientFrame, VenueFrame } from '../../src/protocol/frames.js';
import type { Intent, IntentResult } from '../../src/protocol/intents.js';
import type { Notice } from '../../src/protocol/notices.js';
import type { Alert, Inbound } from '../../src/protocol/port.js';
import type { ExecutionReport, OrderReport, RejectReport, VenueMessage } from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
import type { Action, MessageFault } from '../scenario/action.js';
import type { OrderRecord } from './order-record.js';

export type Warning = Notice | RejectReport | ExecutionReport;

/** Everything that can be seen to happen in a run. `order` is the one concerned, if there is one. */
export interface Events {
  /** A step is about to make this intent, and expects the gateway to refuse it. */
  expectsRefusal(intent: Intent): void;
  /** An intent is about to reach the gateway. */
  intended(intent: Intent, order: OrderRecord | undefined): void;
  decided(intent: Intent, result: IntentResult, order: OrderRecord | undefined): void;
  /** The gateway has sent a request; `isRepeat` for a new order or a replace under an id that it has sent before. */
  sent(request: Request, order: OrderRecord | undefined, isRepeat: boolean): void;
  /** The gateway's session has written a frame, or is about to read one. */
  wrote(frame: ClientFrame): void;
  read(frame: VenueFrame): void;
  /** The venue has dealt with a request. */
  handled(request: Request, arrivedAtNs: number): void;
  /** An order has changed at the venue. `report` is `null` if it was rejected. */
  changed(order: OrderRecord, report: OrderReport | null, addedFilledQty: number): void;
  said(message: VenueMessage): void;
  sequenced(message: VenueMessage): void;
  /** Of what the venue has sequenced, it can now be sure to replay only the last `keptCount`. */
  forgot(keptCount: number): void;
  /** A message is about to reach the gateway. `isNews` is false for an execution that has reached it before. */
  delivered(message: Inbound, order: OrderRecord | undefined, isNews: boolean): void;
  /** Follows `delivered` for a notice, a reject, a bust or a correction. Most observers want only these few. */
  warned(message: Warning): void;
  /** An execution has reached the gateway for the first time, in a report or in an answer. */
  heardFill(order: OrderRecord, report: ExecutionReport): void;
  /** The gateway has been told that an order is closed. */
  ended(order: OrderRecord): void;
  /** A handler of the gateway's has returned. */
  reacted(order: OrderRecord | undefined): void;
  alerted(alert: Alert): void;
  /** A step other than an intent takes effect. */
  stepped(action: Action): void;
  /** A planted fault has met its message. */
  faultInjected(fault: MessageFault, message: { readonly kind: string }): void;
  crashed(): void;
  violated(invariant: string, message: string, order: OrderKey | undefined): void;
  restarted(): void;
}

export type Observer = Partial<Events>;

type Hook = (first: never, second: never, third: never) => void;

const IGNORE: Hook = () => {};

/** Passes each event to the observers that want it, in the order that they were added. */
export class Observers {
  readonly notify: Events = {
    expectsRefusal: IGNORE,
    intended: IGNORE,
    decided: IGNORE,
    sent: IGNORE,
    wrote: IGNORE,
    read: IGNORE,
    handled: IGNORE,
    changed: IGNORE,
    said: IGNORE,
    sequenced: IGNORE,
    forgot: IGNORE,
    delivered: IGNORE,
    warned: IGNORE,
    heardFill: IGNORE,
    ended: IGNORE,
    reacted: IGNORE,
    alerted: IGNORE,
    stepped: IGNORE,
    faultInjected: IGNORE,
    crashed: IGNORE,
    violated: IGNORE,
    restarted: IGNORE,
  } satisfies Record<keyof Events, Hook> as Events;

  private readonly hooks = new Map<string, Hook[]>();

  /** An observer is a plain object whose functions do not use `this`. */
  add(...observers: Observer[]): void {
    const changed = new Map<string, Hook[]>();
    for (const observer of observers) {
      for (const name in observer) {
        if (!(name in this.notify)) continue;
        const hooks = this.hooks.get(name) ?? [];
        hooks.push(observer[name as keyof Events] as Hook);
        this.hooks.set(name, hooks);
        changed.set(name, hooks);
      }
    }
    for (const [name, hooks] of changed) (this.notify as unknown as Record<string, Hook>)[name] = inTurn(name, hooks);
  }
}

const combiners = new Map<string, ((...hooks: Hook[]) => Hook)[]>();

/**
 * One function that calls these in turn. It is compiled for each event, because a loop would send every observer
 * through one call site, which the engine cannot inline.
 */
function inTurn(name: string, hooks: readonly Hook[]): Hook {
  const byCount = combiners.get(name) ?? [];
  combiners.set(name, byCount);
  if (byCount[hooks.length] === undefined) {
    const names = hooks.map((_, index) => `${name}${index}`);
    const body = `return function ${name}(a, b, c) { ${names.map((each) => `${each}(a, b, c);`).join(' ')} };`;
    byCount[hooks.length] = new Function(...names, body) as (...hooks: Hook[]) => Hook;
  }
  return (byCount[hooks.length] as (...hooks: Hook[]) => Hook)(...hooks);
}
