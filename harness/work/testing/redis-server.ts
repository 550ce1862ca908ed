import { once } from 'node:events';
import { createServer } from 'node:net';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import { start, until } from './processes.js';

export const PASSWORD = 'hunter2hunter2';

/** A server on a free loopback port that answers nothing. */
export async function listen() {
  const server = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, port: server.address().port, url: `redis://:${PASSWORD}@127.0.0.1:${server.address().port}` };
}

/** A Redis on loopback, which is killed when the test ends. */
export async function startRedis(folder: string) {
  const { server, port, url } = await listen();
  await once(server.close(), 'close');
  const settings = ['--port', `${port}`, '--bind', '127.0.0.1', '--save', '', '--requirepass', PASSWORD];
  const redis = start('redis-server', settings, folder);
  await Promise.race([redis.ended, until(() => redis.output().includes('Ready to accept'))]);
  const client = new Redis(url, { retryStrategy: () => null }).on('error', () => {});
  onTestFinished(() => client.disconnect());
  return { ...redis, url, client };
}
