import { Queue } from '../collections/queue.js';
import type { Clock } from '../env/env.js';
import type { Intent, IntentResult } from '../protocol/intents.js';
import type { Gateway, Inbound } from '../protocol/port.js';

export type GatewayHandlers = Pick<Gateway, 'intent' | 'receive' | 'timer'>;

export type ResultListener = (result: IntentResult, intent: Intent) => void;

/** One call of one of a gateway's handlers. */
export type Turn =
  | { readonly kind: 'intent'; readonly intent: Intent; readonly onResult: ResultListener }
  | { readonly kind: 'timer' }
  | Inbound;

const TIMER: Turn = { kind: 'timer' };

/**
 * Gives a gateway its intents, messages and timers, one at a time and in the order that they came. Every gateway runs
 * in this loop, simulated or live, so none is ever called while one of its handlers is running.
 */
export class TurnLoop {
  private readonly turns = new Queue<Turn>();
  private isStopped = false;

  constructor(private readonly clock: Clock) {}

  get hasTurns(): boolean {
    return this.turns.length > 0;
  }

  readonly push = (turn: Turn): void => {
    if (!this.isStopped) this.turns.push(turn);
  };

  /** The port's `setTimer`. */
  readonly setTimer = (atNs: number): void => this.clock.at(Math.ceil(atNs), this.pushTimer);

  /**
   * Takes turns until none is left, or until a handler returns a promise. Then it returns a promise too, and must be
   * called again once that has settled. A synchronous gateway therefore pays nothing for the others.
   */
  run(gateway: GatewayHandlers): Promise<void> | undefined {
    for (let turn = this.turns.shift(); turn !== undefined; turn = this.turns.shift()) {
      const { nowNs } = this.clock;
      if (turn.kind === 'intent') {
        const { intent, onResult } = turn;
        const result = gateway.intent(intent, nowNs);
        if (typeof result !== 'string') return result.then((settled) => onResult(settled, intent));
        onResult(result, intent);
      } else {
        const done = turn.kind === 'timer' ? gateway.timer?.(nowNs) : gateway.receive(turn, nowNs);
        if (done instanceof Promise) return done;
      }
    }
    return undefined;
  }

  /** Takes no more turns, and returns those that were waiting. */
  stop(): Turn[] {
    const waiting = [...this.turns];
    this.turns.clear();
    this.isStopped = true;
    return waiting;
  }

  private readonly pushTimer = (): void => this.push(TIMER);
}
