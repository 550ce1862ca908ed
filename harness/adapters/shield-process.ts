import { Console } from 'node:console';
import { EventEmitter } from 'node:events';
import { syncBuiltinESMExports } from 'node:module';
import { GatewayError } from '../nodes/subject.js';
import { stackOf } from '../nodes/thrown-error.js';

/** A module's hook on one of these could swallow an error or a signal, or keep the process alive. */
const RESERVED_EVENTS: ReadonlySet<unknown> = new Set([
  'beforeExit',
  'uncaughtException',
  'unhandledRejection',
  'SIGINT',
  'SIGTERM',
  'SIGHUP',
  'SIGQUIT',
]);
const ADD_METHODS = ['on', 'addListener', 'once', 'prependListener', 'prependOnceListener'] as const;
const ERROR_EVENTS = ['uncaughtException', 'unhandledRejection'] as const;
/** Node's default of 10 would cut off the frames of a gateway with several layers. */
const STACK_FRAMES_MAX = 50;

const { prototype: emitter } = EventEmitter;
let isPermanent = false;

/** For the command line, where a module's timers and hooks outlive its runs. */
export function keepShieldUntilExit(): void {
  isPermanent = true;
}

/**
 * Keeps a module that shares this process from ending it, printing on stdout, or catching its signals.
 * `onError` gets each error that nothing caught, and each call of `process.exit`. Returns a function that undoes it.
 */
export function shieldProcess(onError: (error: unknown) => void): () => void {
  const replacements: Record<string, unknown> = {
    exit: (code?: unknown): never => {
      const error = new GatewayError(`the gateway called process.exit(${code ?? ''})`);
      error.message += stackOf(error);
      // Reported as well as thrown, since the module may catch it.
      onError(error);
      throw error;
    },
    removeAllListeners: (event?: string) =>
      event === undefined || event === 'exit' || RESERVED_EVENTS.has(event)
        ? process
        : emitter.removeAllListeners.call(process, event),
  };
  for (const method of ADD_METHODS) {
    // An exit hook may tidy up, but only after gatesim's own hook, which fixes the exit code.
    replacements[method] = (event: string, listener: () => void) =>
      RESERVED_EVENTS.has(event) ? process : emitter[event === 'exit' ? 'on' : method].call(process, event, listener);
  }
  const originals = Object.fromEntries(Object.keys(replacements).map((name) => [name, Reflect.get(process, name)]));
  const [originalConsole, originalFramesMax] = [globalThis.console, Error.stackTraceLimit];
  for (const event of ERROR_EVENTS) emitter.on.call(process, event, onError);
  Object.assign(process, replacements);
  // Without this, `import { exit } from 'node:process'` would still give the original.
  syncBuiltinESMExports();
  globalThis.console = new Console(process.stderr);
  Error.stackTraceLimit = STACK_FRAMES_MAX;
  return () => {
    if (isPermanent) return;
    for (const event of ERROR_EVENTS) process.off(event, onError);
    Object.assign(process, originals);
    syncBuiltinESMExports();
    globalThis.console = originalConsole;
    Error.stackTraceLimit = originalFramesMax;
  };
}
