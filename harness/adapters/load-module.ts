import { Console } from 'node:console';
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { createJiti } from 'jiti';
import { InputError } from '../scenario/problem.js';
import { GatewayError, type GatewayFactory, type Subject } from '../world/subject.js';
import { guardGateway } from './guard.js';
import { shown } from './json-value.js';
import { isMapping } from './own-options.js';

/** A module whose default export makes a gateway, and whose `options` are its settings with their defaults. */
export async function loadModule(spec: string): Promise<Subject> {
  const refuse = (reason: string): InputError => new InputError(`--gateway ${spec}: ${reason}`);
  if (!/\.[cm]?[jt]s$/.test(spec))
    throw refuse('write the path of a .ts or .js module, bug:NAME, or exec:COMMAND as in "exec:python3 gateway.py"');
  if (!statSync(spec, { throwIfNoEntry: false })?.isFile()) throw refuse('there is no such file');
  const release = shieldProcess();
  try {
    const { default: factory, options = {} } = await importFile(resolve(spec)).catch((error: unknown) => {
      throw refuse(`it could not be loaded: ${String(error).replace(/\nRequire stack:.*/s, '')}`);
    });
    if (typeof factory !== 'function')
      throw refuse(`its default export must be a function that makes a gateway, and is ${shown(factory)}`);
    if (/^class\b/.test(String(factory)))
      throw refuse('its default export is a class; export a function, such as (setup) => new Gateway(setup)');
    if (!isMapping(options)) throw refuse(`its "options" must map names to defaults, and is ${shown(options)}`);
    const guarded = guardGateway(factory as GatewayFactory, { options });
    process.on('uncaughtException', guarded.uncaught);
    const close = (): void => {
      process.off('uncaughtException', guarded.uncaught);
      release();
    };
    return { ...guarded, spec, close };
  } catch (error) {
    release();
    throw error;
  }
}

async function importFile(filename: string): Promise<Record<string, unknown>> {
  const own = createRequire(import.meta.url);
  const alias = { 'gatesim/harness': own.resolve('gatesim/harness'), gatesim: own.resolve('gatesim') };
  const jiti = createJiti(import.meta.url, { alias, interopDefault: false });
  // Node's own loader would take plain JavaScript, and it knows nothing of the aliases.
  const loaded = await jiti.evalModule(readFileSync(filename, 'utf8'), { filename, async: true, forceTranspile: true });
  return typeof loaded === 'function' ? { ...loaded, default: loaded } : { ...(loaded as object) };
}

/** The module shares this process. Its logging must not spoil `--json`, nor its `process.exit(0)` look like a pass. */
function shieldProcess(): () => void {
  const [usualConsole, usualExit] = [globalThis.console, process.exit];
  globalThis.console = new Console(process.stderr);
  process.exit = (code) => {
    throw new GatewayError(`the gateway called process.exit(${code ?? ''})`);
  };
  return () => {
    globalThis.console = usualConsole;
    process.exit = usualExit;
  };
}
