import { GatewayError, type GatewayFactory, type Subject } from '../nodes/subject.js';
import { describeThrown } from '../nodes/thrown-error.js';
import { GuardedLife } from './guarded-life.js';
import { type OwnOptions, withDefaults } from './own-options.js';
import { GatewayHang, oneAtATime, Supervisor } from './supervisor.js';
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
  /** Fails the run under way with an exception that nothing caught. Between runs it is a warning. */
  uncaught(error: unknown): void;
}

/**
 * Your gateway, ready for `simulate`, behind the checks that `--gateway` puts on a module. Whatever it does wrong at
 * the port, a hang included, is a `gateway-error` violation. Runs on one subject take turns.
 */
export function guardGateway(factory: GatewayFactory, { options = {}, timeoutMs }: GuardOptions = {}): GuardedSubject {
  const limitMs = timeoutMs ?? timeLimitMs();
  return guard(factory, options, limitMs, watchdogFor(limitMs));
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
      if (supervisor === null) usedAfterRun(unawaitedError(error).message);
      else supervisor.blame(unawaitedError(error));
    },
    errorCostMs: (error) => (error instanceof GatewayHang ? limitMs : 0),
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

export function unawaitedError(error: unknown): GatewayError {
  if (error instanceof GatewayError) return error;
  return new GatewayError(`the gateway threw ${describeThrown(error, ' in work that no handler awaits')}`);
}
