import { type Identity, identityOf } from '../../adapters/identity.js';
import type { JobOf, Kind, ResultOf } from '../local/jobs.js';
import { ThreadPool } from '../local/thread-pool.js';

const COMMANDS_MAX = 1000;

/** Threads that have loaded the gateway, and what its code was when they did. */
export class LoadedGateway {
  private readonly pool: ThreadPool;
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    spec: string | undefined,
    threads: number,
    readonly identity: Identity,
  ) {
    this.pool = new ThreadPool(spec, threads);
  }

  async run(kind: Kind, job: JobOf<Kind>): Promise<ResultOf<Kind>> {
    const result = this.pool.run(kind, job);
    this.underWay.add(result);
    try {
      return await result;
    } finally {
      this.underWay.delete(result);
    }
  }

  async closeWhenIdle(): Promise<void> {
    while (this.underWay.size > 0) await Promise.allSettled(this.underWay);
    await this.pool.close();
  }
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
  let loaded = new LoadedGateway(spec, threads, identity);
  let latest = Promise.resolve(loaded);
  const renew = async (): Promise<LoadedGateway> => {
    const now = await identityOf(spec);
    const { version, gateway } = loaded.identity;
    if (now.unseen === null && now.version === version && now.gateway === gateway) return loaded;
    void loaded.closeWhenIdle();
    loaded = new LoadedGateway(spec, threads, now);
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
