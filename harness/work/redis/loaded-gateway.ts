import { type Identity, identityOf } from '../../adapters/identity.js';
import { ThreadPool } from '../local/thread-pool.js';

const COMMANDS_MAX = 1000;

/** Threads that have loaded the gateway, and what its code was when they did. */
interface LoadedGateway {
  readonly pool: ThreadPool;
  readonly identity: Identity;
}

/**
 * Returns a function that gives the gateway for a command's jobs. A worker outlives edits to its gateway, so at each
 * command's first job the gateway is loaded again, unless its fingerprint proves that it has not changed.
 */
export function gatewayLoader(
  spec: string | undefined,
  threads: number,
  identity: Identity,
): (command: string) => Promise<LoadedGateway> {
  const commands = new Set<string>();
  let loaded = { pool: new ThreadPool(spec, threads), identity };
  let latest = Promise.resolve(loaded);
  const renew = async (): Promise<LoadedGateway> => {
    const now = await identityOf(spec);
    const { version, gateway } = loaded.identity;
    if (now.unseen === null && now.version === version && now.gateway === gateway) return loaded;
    void loaded.pool.closeWhenIdle();
    loaded = { pool: new ThreadPool(spec, threads), identity: now };
    return loaded;
  };
  return (command) => {
    if (commands.has(command)) return latest;
    if (commands.size === COMMANDS_MAX) commands.clear();
    commands.add(command);
    latest = latest.then(renew, renew);
    return latest;
  };
}
