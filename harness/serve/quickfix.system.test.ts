import { execFile, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { fixVersionOf } from '../../src/wire/protocols.js';
import { buy, folder, gatewayWith, until, venue } from './testing/bench.js';

/** What FIX 4.4 adds, under ids that are not numbers. */
const QUERIES = [
  ['AF 584=open 585=7', '35=8 584=open 911=0 912=Y'],
  ['AD 568=trades 569=0', '35=AE 568=trades 748=2 912=Y 32=20 11=first-2'],
  ['q 11=all 530=7 60=20260101-00:00:00', '35=r 11=all 531=7'],
];

const built = mkdtempSync(join(tmpdir(), 'gatesim-quickfix-'));
const program = join(built, 'peer');

beforeAll(async () => {
  const source = fileURLToPath(new URL('testing/quickfix-peer.cpp', import.meta.url));
  await promisify(execFile)('g++', ['-std=c++14', '-w', source, '-o', program, '-lquickfix', '-lpthread']);
}, 180_000);
afterAll(() => rmSync(built, { recursive: true }));

function quickfix(settings: object) {
  const child = spawn(program, { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill());
  const lines: string[] = [];
  createInterface(child.stdout).on('line', (line) => lines.push(line.replaceAll('\x01', '|')));
  // Debian ships no dictionaries. With a folder of them, QuickFIX also checks every tag and value.
  const { QUICKFIX_DICTIONARIES: dictionaries } = process.env;
  const dictionary = dictionaries
    ? { DataDictionary: join(dictionaries, `${settings.BeginString.replaceAll('.', '')}.xml`) }
    : { UseDataDictionary: 'N' };
  const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 19);
  const all = { StartTime: inHours(-1), EndTime: inHours(1), ...dictionary, ...settings };
  child.stdin.write(
    `[DEFAULT]\n${Object.entries(all)
      .map(([key, value]) => `${key}=${value}\n`)
      .join('')}[SESSION]\n\n`,
  );
  const matching = (start, fields = '') =>
    lines.filter(
      (line) => line.startsWith(start) && fields.split(' ').every((one) => one === '' || line.includes(`|${one}|`)),
    );
  const saw = (start, fields) => until(() => matching(start, fields)[0]);
  const tell = (command) => {
    child.stdin.write(`${command}\n`);
    return saw(`done ${command}`);
  };
  return { matching, saw, tell };
}

describe.each(['fix44', 'fix42'])('%s', (protocol) => {
  const BeginString = fixVersionOf(protocol);

  test('a QuickFIX client trades, replaces, cancels, and recovers from gaps and a reconnect', async () => {
    const steps = [{ at: '0s', drop: { report: 'fill' } }];
    const serving = await venue({ gateway: { maxLong: 400 }, steps }, { protocol });
    const client = quickfix({
      BeginString,
      ConnectionType: 'initiator',
      SenderCompID: 'CLIENT',
      TargetCompID: 'GATESIM',
      SocketConnectHost: '127.0.0.1',
      SocketConnectPort: serving.port,
      HeartBtInt: 30,
      ReconnectInterval: 1,
    });
    const trade = (qty) => serving.act((world) => world.exchange.counterparty('XYZ', 'sell', qty, null, false));
    await client.saw('logon');
    await client.tell('new first-1 100 99.99');
    await client.saw('in', '11=first-1 150=0 39=0 151=100 44=99.99');
    // The fill is lost, and the answer to the replace shows the gap.
    trade(30);
    await client.tell('replace first-2 first-1 200 100.01');
    await client.saw('in', '11=first-2 41=first-1 150=5 38=200 14=30 151=170');
    expect(client.matching('in', '32=30 31=99.99 43=Y')).toHaveLength(1);
    // Now the venue has a gap, and QuickFIX fills it and sends the order again.
    await client.tell('skip 3');
    await client.tell('new second 50 99.5');
    await client.saw('in', '35=2');
    await client.saw('in', '11=second 150=0');
    await client.tell('cancel undo second 50');
    await client.saw('in', '11=undo 41=second 150=4 39=4 151=0');
    await client.tell('cancel late second 50');
    await client.saw('in', '35=9 11=late 41=second 102=0 434=1');
    serving.act((world) => {
      world.exchange.fill(world.member.orders.open[0], 20, 1_000_100);
      world.network.disconnect(0, false);
    });
    await client.saw('in', '11=first-2 150=4 14=50 6=99.998 43=Y');
    expect(client.matching('in', '32=20 43=Y')).toHaveLength(1);
    await client.tell('send H 11=first-1 55=XYZ 54=1');
    await client.saw('in', '11=first-2 41=first-1 17=0 39=4 14=50');
    for (const [question, answer] of protocol === 'fix42' ? [] : QUERIES) {
      await client.tell(`send ${question}`);
      await client.saw('in', answer);
    }
    await client.tell('logout');
    await client.saw('in', '35=5');
    expect([client.matching('logon').length, client.matching('out', '35=3')]).toEqual([2, []]);
    expect(await serving.stop()).toMatchObject({
      ok: true,
      metrics: { orders: 2, venuePosition: 50, resendRequests: 2 },
    });
  });

  test('the gateway trades against a QuickFIX acceptor, through a repeated fill, a gap and a restart', async () => {
    const acceptor = quickfix({
      BeginString,
      ConnectionType: 'acceptor',
      SenderCompID: 'QF',
      TargetCompID: 'US',
      SocketAcceptPort: 1,
    });
    const port = Number((await acceptor.saw('port')).split(' ')[1]);
    const options = {
      protocol,
      venue: { port, user: 'US', password: 'secret', targetCompId: 'QF' },
      journal: join(folder(), 'journal.jsonl'),
      settings: { maxLong: 400, maxShort: 0, answerTimeoutNs: 60e9 },
    };
    const first = gatewayWith(options);
    await until(() => first.isReady);
    for (const key of ['A', 'B']) first.intent(buy(key));
    await until(() => first.view.orderState('B') === 'live');
    await acceptor.tell('skip 2');
    await acceptor.tell('fill-twice 1 30');
    await until(() => first.isReady && first.heard.filter(({ kind }) => kind === 'fill').length === 2);
    expect(first.intent({ kind: 'replace', order: 'A', qty: 150, price: 1_000_050 })).toBe('sent');
    await acceptor.saw('in', '35=G 41=1 38=180 44=100.005');
    await until(() => first.view.orderState('A') === 'partial');
    expect([first.view.position('XYZ'), first.view.exposure('XYZ', 'buy')]).toEqual([30, 280]);
    await first.close();
    await acceptor.saw('logout');
    await acceptor.tell('fill 2 100');
    const second = gatewayWith(options);
    await until(() => second.isReady);
    expect([second.view.position('XYZ'), second.view.orderState('B')]).toEqual([130, 'filled']);
    expect(second.intent({ kind: 'cancel', order: 'A' })).toBe('sent');
    await until(() => second.view.orderState('A') === 'cancelled');
    expect([second.view.exposure('XYZ', 'buy'), second.view.breaks, acceptor.matching('out', '35=3')]).toEqual([
      130,
      [],
      [],
    ]);
    expect(first.heard.filter(({ kind }) => kind === 'gap')).toHaveLength(1);
  });
});

test('a gateway wrongly told that a QuickFIX acceptor has queries says so, and does not trade', async () => {
  const acceptor = quickfix({
    BeginString: 'FIX.4.4',
    ConnectionType: 'acceptor',
    SenderCompID: 'QF',
    TargetCompID: 'US',
    SocketAcceptPort: 1,
  });
  const gateway = gatewayWith({
    protocol: 'fix44',
    venue: { port: Number((await acceptor.saw('port')).split(' ')[1]), user: 'US', targetCompId: 'QF' },
    journal: join(folder(), 'journal.jsonl'),
    settings: { maxLong: 400, maxShort: 0 },
    rules: { queries: { requestTtlNs: 2e9, lagNs: 0 } },
  });
  await until(() => gateway.alerts.some(({ message }) => /35=AF.*Unsupported/.test(message)));
  expect(gateway.intent(buy('A'))).toBe('offline');
});
