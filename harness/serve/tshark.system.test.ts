import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { buy, gatewayWith, optionsFor, until, venue } from './testing/bench.js';

const run = promisify(execFile);

/** Trades through a relay, and has tshark decode what passed. Each message comes back as its fields, by name. */
async function decoded(protocol: string, dissector: string, layer: string) {
  const serving = await venue({ steps: [{ at: '0s', reject: { request: 'new', reason: 'halted' } }] }, { protocol });
  const dump = [];
  const relay = createServer((client) => {
    const server = connect(serving.port, '127.0.0.1');
    for (const [from, to, direction] of [
      [client, server, 'I'],
      [server, client, 'O'],
    ]) {
      from
        .on('error', () => {})
        .on('data', (chunk) => dump.push(`${direction} 000000 ${chunk.toString('hex').replace(/../g, '$& ')}\n`))
        .pipe(to);
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  const options = optionsFor(serving);
  const rules = { ...options.rules, queries: null };
  const gateway = gatewayWith({ ...options, rules, venue: { ...options.venue, port: relay.address().port } });
  const settle = (state) => until(() => gateway.view.orderState('A') === state);
  await until(() => gateway.isReady);
  gateway.intent(buy('R'));
  gateway.intent({ ...buy('A', 500, 1_234_500), symbol: 'ABCD', side: 'sell' });
  await settle('live');
  serving.act(({ exchange, member }) => exchange.fill(member.orders.open[0], 100, 1_234_600));
  await settle('partial');
  gateway.intent({ kind: 'replace', order: 'A', qty: 250, price: 1_234_400 });
  await settle('partial');
  gateway.intent({ kind: 'cancel', order: 'A' });
  await settle('cancelled');
  serving.act(({ exchange, member }) => exchange.amend(member.findOrder(2), member.findOrder(2).executions[0], 0, 0));
  await until(() => gateway.view.position('ABCD') === 0);
  const [text, capture] = ['dump.txt', 'dump.pcapng'].map((name) => join(serving.out, name));
  writeFileSync(text, dump.join(''));
  await run('text2pcap', ['-q', '-D', '-4', '127.0.0.1,127.0.0.2', '-T', '40000,9878', text, capture]);
  const tshark = async (...flags) =>
    (await run('tshark', ['-n', '-r', capture, '-d', `tcp.port==9878,${dissector}`, ...flags], { maxBuffer: 1 << 26 }))
      .stdout;
  const stdout = await tshark('-T', 'json', '--no-duplicate-keys');
  expect(stdout).not.toMatch(/malformed/i);
  const layers = (name) => JSON.parse(stdout).flatMap(({ _source }) => _source.layers[name] ?? []);
  const plain = (fields) =>
    Object.fromEntries(
      Object.entries(fields).map(([name, value]) => [
        name.split('.')[1],
        value.trim?.().replace(/^'(.)'$/, '$1') ?? value,
      ]),
    );
  return [layers(layer).map(plain), layers(dissector).map(plain), tshark];
}

function expectAmong(messages, wanted) {
  expect(messages).toEqual(expect.arrayContaining(wanted.map((fields) => expect.objectContaining(fields))));
}

test('tshark reads our SoupBinTCP and OUCH', async () => {
  const [messages, packets, tshark] = await decoded('ouch', 'soupbintcp', 'ouch');
  const terms = { buy_sell_indicator: 'S', stock: 'ABCD', tif: '99998', display: 'Y', capacity: 'A', cross_type: 'N' };
  expectAmong(packets, [
    { packet_type: 'L', packet_length: '47', username: 'CLIENT', password: 'gatesim' },
    { packet_type: 'A', packet_length: '31' },
  ]);
  // Its JSON leaves these numbers out.
  expect(await tshark('-O', 'soupbintcp')).toMatch(/Requested sequence number: 1\n[\s\S]*Next sequence number: 1\n/);
  expectAmong(messages, [
    { packet_type: 'S', event_code: 'S' },
    { packet_type: 'J', order_token: '1', reject_reason: 'H' },
    { packet_type: 'O', order_token: '2', shares: '500', price: '1234500', ...terms },
    {
      packet_type: 'A',
      order_token: '2',
      shares: '500',
      price: '1234500',
      order_reference_number: '2',
      order_state: 'L',
      ...terms,
    },
    { packet_type: 'E', order_token: '2', executed_shares: '100', execution_price: '1234600', match_number: '1' },
    { packet_type: 'U', existing_order_token: '2', replacement_order_token: '3', shares: '350', price: '1234400' },
    {
      packet_type: 'U',
      previous_order_token: '2',
      replacement_order_token: '3',
      shares: '250',
      price: '1234400',
      ...terms,
    },
    { packet_type: 'X', order_token: '3', shares: '0' },
    { packet_type: 'C', order_token: '3', decrement_shares: '250', cancel_reason: 'U' },
    { packet_type: 'B', order_token: '3', match_number: '1', broken_trade_reason: 'E' },
  ]);
});

test.each([
  ['fix44', { BeginString: 'FIX.4.4', Password: 'gatesim' }, { ExecType: 'F' }, { ExecType: 'H' }],
  [
    'fix42',
    { BeginString: 'FIX.4.2', RawData: 'gatesim' },
    { ExecType: '1', ExecTransType: '0' },
    { ExecTransType: '1' },
  ],
])('tshark reads our %s', async (protocol, logon, fill, bust) => {
  const [messages] = await decoded(protocol, 'fix', 'fix');
  const order = { Symbol: 'ABCD', Side: '2' };
  expect(messages.map((message) => message.CheckSum_tree['fix.checksum_good'])).toEqual(messages.map(() => '1'));
  expectAmong(messages, [
    { MsgType: 'A', SenderCompID: 'CLIENT', TargetCompID: 'GATESIM', MsgSeqNum: '1', HeartBtInt: '5', ...logon },
    { MsgType: '8', ClOrdID: '1', ExecType: '8', OrdStatus: '8', OrdRejReason: '2' },
    { MsgType: 'D', ClOrdID: '2', OrderQty: '500', OrdType: '2', Price: '123.45', TimeInForce: '0', ...order },
    { MsgType: '8', ClOrdID: '2', ExecType: '0', OrdStatus: '0', LeavesQty: '500', CumQty: '0', ...order },
    { ExecID: '2', LastQty: '100', LastPx: '123.46', LeavesQty: '400', CumQty: '100', AvgPx: '123.46', ...fill },
    { MsgType: 'G', ClOrdID: '3', OrigClOrdID: '2', OrderQty: '350', Price: '123.44', ...order },
    { ExecType: '5', ClOrdID: '3', OrigClOrdID: '2', OrderQty: '350', LeavesQty: '250', Price: '123.44' },
    { MsgType: 'F', ClOrdID: 'C4', OrigClOrdID: '3', OrderQty: '350', ...order },
    { ExecType: '4', OrdStatus: '4', ClOrdID: 'C4', OrigClOrdID: '3', OrderQty: '350', LeavesQty: '0', CumQty: '100' },
    { ExecRefID: '2', CumQty: '0', ...bust },
  ]);
});
