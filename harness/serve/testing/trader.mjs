// Trades as fast as it can until it is killed. A test asks it, by IPC, to stop and give its view.
import { LiveGateway } from '../../../dist/src/index.js';

const { life, ...options } = JSON.parse(process.argv[2]);
const gateway = new LiveGateway({ ...options, onAlert: () => {} });
const keys = [];
let isTrading = false;

function trade() {
  const count = keys.length;
  const side = count % 2 === 0 ? 'buy' : 'sell';
  // Each order has a price of its own, by which the venue can tell it under any id.
  const price = (side === 'buy' ? 1e6 : 1e8) + life * 1e5 + count;
  const order = `${life}.${count}`;
  if (gateway.intent({ kind: 'new', order, symbol: 'XYZ', side, qty: 100, price, tif: 'day' }) !== 'sent') return;
  keys.push(order);
  gateway.intent({ kind: 'replace', order: keys.at(-3), qty: 80, price: price - 2 });
  gateway.intent({ kind: 'cancel', order: keys.at(-6) });
}

setInterval(() => isTrading && trade(), 1);
process.on('disconnect', () => process.exit());
process.on('message', (command) => {
  isTrading = command === 'trade';
  const { view, isReady } = gateway;
  const exposure = ['buy', 'sell'].map((side) => view.exposure('XYZ', side));
  const impossible = view.breaks.filter(({ kind }) => kind === 'impossible');
  const differs = view.openBreaks() > 0 || view.state.reconciler.nextDueNs < Number.POSITIVE_INFINITY;
  process.send({ isReady, position: view.position('XYZ'), exposure, impossible, differs });
});
