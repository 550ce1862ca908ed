import { Redis, type RedisOptions } from 'ioredis';
import { InputError } from '../../formats/input-error.js';

export const QUEUE_PREFIX = 'gatesim';
const CONNECT_MS = 3000;

type WaitOptions = Pick<RedisOptions, 'maxRetriesPerRequest' | 'commandTimeout'>;

/** A Redis server. Its URL may hold a password, so only `name` is ever shown. */
export class Server {
  readonly name: string;
  private readonly secrets: string[];

  constructor(private readonly url: string) {
    try {
      const { protocol, host, pathname, username, password, search, hash } = new URL(url);
      if (!/^rediss?:$/.test(protocol) || host === '' || !/^(\/\d*)?$/.test(pathname + search + hash))
        throw new Error();
      this.name = `${protocol}//${host}${pathname}`;
      decodeURIComponent(username);
      this.secrets = password === '' ? [] : [password, decodeURIComponent(password)];
    } catch {
      throw new InputError(
        '--redis: write redis://[user:password@]host[:port][/db], or rediss:// for TLS; percent-encode the password',
      );
    }
  }

  /** BullMQ waits for ever on a server that is down, so it is only given a connection that works. */
  async connect(options: WaitOptions, retryMs: number | null): Promise<Redis> {
    let isConnected = false;
    const retryStrategy = (): number | null => (isConnected ? retryMs : null);
    const client = new Redis(this.url, { ...options, lazyConnect: true, retryStrategy, disconnectTimeout: 100 });
    try {
      await new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`no answer in ${CONNECT_MS / 1000}s`)), CONNECT_MS).unref();
        client.on('error', reject);
        client
          .connect()
          .then(() => client.ping())
          .then(resolve, reject);
      });
    } catch (error) {
      client.disconnect();
      throw this.failure('cannot use', error);
    }
    isConnected = true;
    return client;
  }

  failure(what: string, error: unknown): InputError {
    const { message, code } = error as NodeJS.ErrnoException;
    const reason = this.secrets.reduce((text, secret) => text.replaceAll(secret, '…'), message || String(code));
    return new InputError(`${what} Redis at ${this.name}: ${reason}`);
  }
}
