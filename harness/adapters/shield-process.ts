import { Console } from 'node:console';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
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
/** A logger may write to file descriptor 1 with these, and not through `process.stdout`. */
const WRITE_METHODS = ['write', 'writeSync', 'writev', 'writevSync', 'writeFileSync'] as const;
/** Node's default of 10 would cut off the frames of a gateway with several layers. */
const STACK_FRAMES_MAX = 50;

const { prototype: emitter } = EventEmitter;
let isPermanent = false;

/** The command line calls this, because there a module's timers and hooks outlive its runs. */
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
      // The error is reported as well as thrown, since the module may catch it.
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
  const toStderr = WRITE_METHODS.map((name) => {
    const apply: ProxyHandler<object>['apply'] = (write, _this, [fd, ...rest]) =>
      Reflect.apply(write as () => unknown, fs, [fd === 1 ? 2 : fd, ...rest]);
    return [name, new Proxy<object>(fs[name], { apply })];
  });
  const undoers = [
    replace(process, replacements),
    replace(fs, Object.fromEntries(toStderr)),
    replace(globalThis, { console: new Console(process.stderr) }),
    replace(Error, { stackTraceLimit: STACK_FRAMES_MAX }),
  ];
  for (const event of ERROR_EVENTS) emitter.on.call(process, event, onError);
  // Without this, `import { exit } from 'node:process'` would still give the original.
  syncBuiltinESMExports();
  return () => {
    if (isPermanent) return;
    for (const event of ERROR_EVENTS) process.off(event, onError);
    for (const undo of undoers) undo();
    syncBuiltinESMExports();
  };
}

/** Returns a function that puts the original properties back. */
function replace(target: object, properties: Record<string, unknown>): () => void {
  const originals = Object.fromEntries(Object.keys(properties).map((name) => [name, Reflect.get(target, name)]));
  Object.assign(target, properties);
  return () => void Object.assign(target, originals);
}
