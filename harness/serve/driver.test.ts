import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LiveGateway } from '../../src/index.js';
import { Storage } from '../../src/stack/storage.js';
import { frameFix } from '../../src/wire/fix/framing.js';
import { gatesim } from '../cli/testing/gatesim.js';
import { buy, folder, gatewayWith, optionsFor, until, venue } from './testing/bench.js';

test.each(['append', 'saveMemory'])(
  'when the disk fails in %s, nothing is sent and the gateway stops',
  async (method) => {
    const serving = await venue();
    const gateway = gatewayWith(optionsFor(serving));
    await until(() => gateway.isReady);
    const spy = vi.spyOn(Storage.prototype, method).mockImplementationOnce(() => {
      throw new Error('disk full');
    });
    onTestFinished(() => spy.mockRestore());
    expect(() => gateway.intent(buy('A'))).toThrow('disk full');
    expect(() => gateway.intent(buy('B'))).toThrow('closed');
    await until(() => !serving.world.member.session.isLoggedIn);
    expect(serving.world.checks.metrics().orders).toBe(0);
  },
);

test("the gateway's time goes on when the machine's clock has gone back, and replay reads the journal", async () => {
  const serving = await venue({}, { protocol: 'ouch' });
  const options = { ...optionsFor(serving), sync: true };
  for (const key of ['A', 'B']) {
    const gateway = gatewayWith(options);
    await until(() => gateway.isReady);
    gateway.intent(buy(key));
    await until(() => gateway.view.orderState(key) === 'live');
    await gateway.close();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 3_600_000 });
    onTestFinished(() => void vi.useRealTimers());
  }
  const times = readFileSync(options.journal, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line).atNs);
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  expect(await gatesim('replay', options.journal, '--json')).toMatchObject({ code: 0, json: { states: { live: 2 } } });
});

test.each([
  [{ protocol: 'fix5' }, 'protocol must be'],
  [{ venue: { port: 0, user: 'A' } }, 'is no port'],
  [{ venue: { port: 1, user: 'A' } }, 'targetCompId'],
  [{ settings: {} }, 'maxLong'],
  [{ venue: { port: 1, user: 'A\x0134=1', targetCompId: 'B' } }, 'SenderCompID'],
])('%j is refused before anything is sent, and leaves no journal in the way', (change, why) => {
  const journal = join(folder(), 'journal.jsonl');
  const sound = {
    protocol: 'fix44',
    venue: { port: 1, user: 'A', targetCompId: 'B' },
    journal,
    settings: { maxLong: 1, maxShort: 1 },
  };
  expect(() => new LiveGateway({ ...sound, ...change })).toThrow(why);
  expect(existsSync(journal)).toBe(false);
});

/** A venue that answers a logon, and then says whatever the test writes. */
async function scriptedVenue(firstGreeting?: string) {
  const sockets = [];
  let seq = 1;
  const say = (text, sender = 'V') => {
    const [type, ...body] = text.split('|').map((field) => field.split('='));
    sockets
      .at(-1)
      .write(frameFix({ version: 'FIX.4.4', fields: [type, [49, sender], [56, 'C'], [34, seq++], ...body] }));
  };
  const greet = () => (firstGreeting && sockets.length === 1 ? sockets[0].write(firstGreeting) : say('35=A'));
  const server = createServer((socket) => sockets.push(socket.on('error', () => {}).once('data', greet)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const endpoint = { port: server.address().port, user: 'C', targetCompId: 'V' };
  const gateway = gatewayWith({
    protocol: 'fix44',
    venue: endpoint,
    journal: join(folder(), 'j'),
    settings: { maxLong: 500, maxShort: 0 },
    sync: false,
  });
  await until(() => gateway.isReady);
  return { gateway, say, sockets };
}

test('a report that cannot be read stops new orders, since it may have been a fill', async () => {
  const { gateway, say } = await scriptedVenue();
  gateway.intent(buy('A'));
  say('35=j|372=F|45=9|380=0|58=slow down');
  await until(() => gateway.alerts.some(({ message }) => message.includes('slow down')));
  expect(gateway.isReady).toBe(true);
  say('35=8|11=1|37=V|17=e|150=F|39=1|55=XYZ|54=1|32=0.5|14=0.5|151=99.5');
  await until(() => gateway.alerts.some(({ message }) => message.includes('a whole number')));
  expect([gateway.intent(buy('B')), gateway.view.exposure('XYZ', 'buy')]).toEqual(['offline', 100]);
});

test('a chain of corrections, each naming the last and each sent twice, is booked once', async () => {
  const { gateway, say } = await scriptedVenue();
  gateway.intent(buy('A'));
  const report = (ids, qty) => `35=8|11=1|37=V|39=1|55=XYZ|54=1|${ids}|32=${qty}|14=${qty}|151=${100 - qty}`;
  const chain = [report('17=f|150=F', 50), report('17=c1|19=f|150=G', 40), report('17=c2|19=c1|150=G', 30)];
  for (const text of [...chain, ...chain.toReversed()]) say(text);
  await until(() => gateway.heard.filter(({ execId }) => execId === 'f').length === 6);
  expect([gateway.view.position('XYZ'), gateway.view.exposure('XYZ', 'buy'), gateway.view.breaks]).toEqual([
    30,
    100,
    [],
  ]);
});

test("a greeting that is not FIX, or another session's messages, end the connection and not the process", async () => {
  const { gateway, say, sockets } = await scriptedVenue('HTTP/1.1 400');
  say('35=0', 'OTHER');
  await until(() => sockets.length === 3);
  expect(gateway.alerts.map(({ message }) => message).join()).toMatch(/not FIX.*another session/);
});
