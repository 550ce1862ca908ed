import type { OrderGateway } from '../gateway/order-gateway.js';
import type { Intent, IntentResult, NewIntent } from '../protocol/intents.js';
import type { Alert, Inbound } from '../protocol/port.js';
import { checkedRules, type StackOptions } from '../stack/options.js';
import { type StackHooks, WireStack } from '../stack/wire-stack.js';
import { lockJournal } from './lock.js';
import { RealEnv } from './real-env.js';

export interface LiveGatewayOptions extends StackOptions {
  /** `false` leaves writes to the operating system's cache, which survives a killed process but not a power cut. */
  readonly sync?: boolean | undefined;
  /** Called once the gateway has acted on a message. It may send intents. */
  readonly onMessage?: ((message: Inbound) => void) | undefined;
  /** Without it, alerts are written to stderr. */
  readonly onAlert?: ((alert: Alert) => void) | undefined;
}

/** The gateway, without the calls that the driver makes. */
export type GatewayView = Pick<OrderGateway, 'position' | 'exposure' | 'orderState' | 'openBreaks' | 'breaks'>;

/**
 * The bundled gateway on a socket, with its journal in a file. It connects at once, and again whenever the link is
 * lost. It is the stack that `fuzz` runs over bytes, on the machine's own clock, sockets and files.
 */
export class LiveGateway {
  private readonly env: RealEnv;
  private readonly stack: WireStack;
  private readonly unlock: () => void;
  /** The user's callbacks wait until what they tell of is stored. */
  private readonly callbacks: (() => void)[] = [];
  private isCallingBack = false;
  private closing: Promise<void> | null = null;

  constructor(options: LiveGatewayOptions) {
    const rules = checkedRules(options);
    const { path: journal, release } = lockJournal(options.journal);
    this.unlock = release;
    this.env = new RealEnv(options.sync ?? true);
    try {
      this.stack = new WireStack(this.env, { ...options, journal }, rules, this.hooksFor(options));
    } catch (error) {
      this.release();
      throw error;
    }
    this.stack.start();
  }

  get view(): GatewayView {
    return this.stack.gateway;
  }

  /** Logged in, and has caught up with all that it missed. Until then new orders are refused as `offline`. */
  get isReady(): boolean {
    return this.closing === null && !this.stack.gateway.state.blind;
  }

  /** An order that the protocol cannot carry is `invalid`. */
  intent(intent: Intent): IntentResult {
    if (this.closing !== null) throw new Error('the gateway is closed');
    let result: IntentResult = 'invalid';
    // This comes before the transaction, since an error inside one stops the gateway.
    if (!hasPlainValues(intent) || !this.stack.canCarry(intent)) return result;
    const onResult = (given: IntentResult): void => {
      result = given;
    };
    this.stack.transact(() => this.stack.loop.push({ kind: 'intent', intent, onResult }));
    return result;
  }

  /** Logs out and releases the journal. It cancels nothing, and most venues do not cancel after a logout. */
  async close(): Promise<void> {
    this.stack.logOut();
    this.release();
    await this.closing;
  }

  private release(): void {
    if (this.closing !== null) return;
    this.closing = this.env.close();
    this.unlock();
  }

  private hooksFor(options: LiveGatewayOptions): StackHooks {
    const { onAlert = printAlert } = options;
    return {
      alert: (alert) => this.callbacks.push(() => onAlert(alert)),
      intercept: (gateway) => ({
        intent: (intent, nowNs) => gateway.intent(intent, nowNs),
        timer: (nowNs) => gateway.timer(nowNs),
        receive: (message, nowNs) => {
          gateway.receive(message, nowNs);
          this.callbacks.push(() => options.onMessage?.(message));
        },
      }),
      committed: () => this.callBack(),
      failed: () => this.release(),
    };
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
}

/** A JavaScript caller can pass anything, such as a price in quotes, or a bigint that no journal can hold. */
function hasPlainValues(intent: Intent): boolean {
  const isPlain = (value: unknown): boolean => value == null || typeof value === 'string' || typeof value === 'number';
  const { qty, price, order, symbol, side, tif } = intent as Partial<NewIntent>;
  return typeof qty !== 'string' && typeof price !== 'string' && [qty, price, order, symbol, side, tif].every(isPlain);
}

function printAlert({ cause, message }: Alert): void {
  console.error(`gatesim ${cause}: ${message}`);
}
