import { expect, test } from 'vitest';
import { fixClient, order, venue } from './testing/bench.js';

const BTC = { tick: 0.01, lot: 0.00000001 };
const fillFirst = { at: '0s', fill: { id: 'a', qty: 0.25, onArrival: true } };

test.each([
  ['a fill', { steps: [fillFirst] }],
  ['a market', { market: { rate: 1000, qty: 0.25 } }],
])('%s that names no symbol is in the scale of the only listed one', async (_name, file) => {
  const serving = await venue({ instruments: { BTC }, ...file });
  const client = await fixClient(serving.port);
  client.send(order('a', '|55=BTC|38=1.5'));
  expect(await client.next({ 150: 'F' })).toMatchObject({ 32: '0.25' });
});

test('a fill does not act on an order in another scale, and the run is no pass', async () => {
  const serving = await venue({ instruments: { BTC }, steps: [fillFirst] });
  const client = await fixClient(serving.port);
  client.send(order('a'));
  await client.next({ 150: '0' });
  expect(await serving.stop()).toMatchObject({ ok: false, idleSteps: [0], metrics: { fills: 0 } });
});

test('with several listed, a number must name its symbol', async () => {
  const file = { instruments: { BTC, ETH: BTC }, market: { rate: 1, qty: 1 } };
  await expect(venue(file)).rejects.toThrow('market.qty: which symbol is this?');
});

test('an order off its tick is rejected', async () => {
  const client = await fixClient((await venue({ instruments: { BTC } })).port);
  client.send(order('a', '|55=BTC|44=99.995'));
  expect(await client.next({ 11: 'a' })).toMatchObject({ 150: '8' });
});
