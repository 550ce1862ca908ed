import { GatewayError, type GatewayFactory, type Subject } from '../world/subject.js';
import { GuardedLife } from './guarded-life.js';
import { type OwnOptions, withDefaults } from './own-options.js';
import { oneAtATime, Supervisor } from './supervisor.js';
import { timeLimitMs } from './time-limit.js';
import { type Watchdog, watchdogFor } from './watchdog.js';

export interface GuardOptions {
  /** The gateway's own settings, with their defaults. A scenario sets them under `gateway.options`. */
  readonly options?: OwnOptions | undefined;
  /** The real time that one call may take; `GATESIM_TIMEOUT`, or 5 s, if left out. */
  readonly timeoutMs?: number | undefined;
}

export interface GuardedSubject extends Subject {
  supervise(play: () => Promise<void>): Promise<void>;
  /** Lays an exception that nothing caught to the run under way. Between runs it is thrown again. */
  uncaught(error: unknown): void;
}

/**
 * Your gateway, ready for `simulate`, behind the checks that `--gateway` puts on a module. Whatever it does wrong at
 * the port, a hang included, is a `gateway-error` violation. Runs on one subject take turns.
 */
export function guardGateway(factory: GatewayFactory, { options = {}, timeoutMs }: GuardOptions = {}): GuardedSubject {
  const limitMs = timeoutMs ?? timeLimitMs();
  return guard(factory, options, limitMs, Number.isFinite(limitMs) ? watchdogFor(limitMs) : null);
}

/** Without a watchdog, only a promise that does not settle is caught. */
export function guard(
  factory: GatewayFactory,
  defaults: OwnOptions,
  limitMs: number,
  watchdog: Watchdog | null,
): GuardedSubject {
  const inTurn = oneAtATime();
  let supervisor: Supervisor | null = null;
  let hasWarned = false;
  // The verdict on that run has been given, and the run now under way is not to blame.
  const usedAfterRun = (message: string): void => {
    if (!hasWarned) process.emitWarning(`after its run had ended, ${message}`);
    hasWarned = true;
  };
  return {
    create: (setup) => {
      const life = new GuardedLife(supervisor ?? new Supervisor(limitMs, null), usedAfterRun);
      const stored = structuredClone(setup.stored);
      return life.start(factory, { ...setup, stored, options: withDefaults(setup.options, defaults) });
    },
    uncaught: (error) => {
      if (supervisor === null) throw error;
      supervisor.blame(new GatewayError(`the gateway threw ${String(error)} in work that no handler awaits`));
    },
    supervise: (play) =>
      inTurn(async () => {
        supervisor = new Supervisor(limitMs, watchdog);
        try {
          await supervisor.watch(play);
        } finally {
          supervisor = null;
        }
      }),
  };
}
