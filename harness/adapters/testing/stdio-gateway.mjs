// The bundled gateway on stdio. Its `fault` option is what it does wrong at the first intent.
import { spawn } from 'node:child_process';
import { appendFileSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { OrderGateway } from 'gatesim';

const notePid = (pid) => process.argv[2] && appendFileSync(process.argv[2], `${pid}\n`);
const print = (text) => process.stdout.write(`${text}\n`);
const FAULTS = {
  none() {},
  die() {
    writeSync(2, 'out of cheese\n');
    process.exit(7);
  },
  hang() {
    notePid(spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60_000)'], { stdio: 'ignore' }).pid);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
  },
  chatter: () => print('placing an order'),
  twice: (reply) => print(JSON.stringify(reply)),
  misspell: (reply) => Object.assign(reply, { position: {} }),
  forgetResult: (reply) => delete reply.result,
  twoInOne: (reply) => reply.effects.push({ setTimer: 1, append: 1 }),
  badRequest: (reply) => reply.effects.push({ send: { kind: 'cancel' } }),
};

let [gateway, fault, effects, keys, symbols] = [];
const effect = (name) => (value) => effects.push({ [name]: value });
const port = {
  send: effect('send'),
  alert: effect('alert'),
  setTimer: effect('setTimer'),
  store: { append: effect('append'), replace: (entries) => effect('replace')([...entries]) },
};

function answer({ turn, type, intent, message, nowNs, ...setup }) {
  if (type === 'hello')
    return { turn, protocol: 1, options: { fault: 'none' }, concurrent: 'CONCURRENT' in process.env };
  effects = [];
  const reply = { turn, effects };
  if (type === 'start') {
    gateway = new OrderGateway({ ...setup, port, nowNs, loggedIn: !setup.isRestart });
    reply.declares = gateway.declares;
    fault = FAULTS[setup.options.fault];
    if (!setup.isRestart) [keys, symbols] = [new Set(), new Set()];
  } else if (type === 'intent') reply.result = gateway.intent(intent, nowNs);
  else if (type === 'receive') gateway.receive(message, nowNs);
  else gateway.timer(nowNs);
  if (intent?.kind === 'new') {
    keys.add(intent.order);
    symbols.add(intent.symbol);
  }
  const bySymbol = (view) => Object.fromEntries([...symbols].map((symbol) => [symbol, view(symbol)]));
  reply.positions = bySymbol((symbol) => gateway.position(symbol));
  reply.exposures = bySymbol((name) => ({ buy: gateway.exposure(name, 'buy'), sell: gateway.exposure(name, 'sell') }));
  reply.orders = [...keys].map((key) => [key, gateway.orderState(key)]);
  reply.openBreaks = gateway.openBreaks();
  reply.latencyVerdict = gateway.latencyVerdict();
  if (type === 'intent') fault(reply);
  return reply;
}

notePid(process.pid);
for await (const line of createInterface({ input: process.stdin })) print(JSON.stringify(answer(JSON.parse(line))));
