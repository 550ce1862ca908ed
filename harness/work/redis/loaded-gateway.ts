import { type Identity, identityOf } from '../../adapters/identity.js';
import { ThreadPool } from '../local/thread-pool.js';

const COMMANDS_MAX = 1000;

/**
 * Returns a function that gives the gateway for a command's jobs. A worker outlives edits to its gateway, so at each
 * command's first job the gateway is loaded again, unless its fingerprint proves that it has not changed.
 */
export function gatewayLoader(spec: string | undefined, threads: number, identity: Identity) {
  const commands = new Set<string>();
  // The threads, and what the gateway's code was when they loaded it.
  let loaded = { pool: new ThreadPool(spec, threads), identity };
  let latest = Promise.resolve(loaded);
  const renew = async (): Promise<typeof loaded> => {
    const now = await identityOf(spec);
    const { version, gateway } = loaded.identity;
    if (now.unseen === null && now.version === version && now.gateway === gateway) return loaded;
    void loaded.pool.close();
    loaded = { pool: new ThreadPool(spec, threads), identity: now };
    return loaded;
  };
  return (command: string): Promise<typeof loaded> => {
    if (commands.has(command)) return latest;
    if (commands.size === COMMANDS_MAX) commands.clear();
    commands.add(command);
    latest = latest.then(renew, renew);
    return latest;
  };
}
