import { expect, test } from 'vitest';
import { int, OuchVenue } from './testing/scripted-venue.js';

function withFill() {
  const venue = new OuchVenue().start();
  venue.buy();
  return venue.accept().fill(40, 1);
}
const trade = (qty, match) => [int(qty), int(99_900), 'A', int(match, 8)];

test.each([
  ['F', [...trade(40, 1), 'N'], ['partial', 40, 100]],
  ['F', [...trade(30, 1), 'N'], ['partial', 30, 90]],
  ['B', [int(1, 8), 'E'], ['live', 0, 60]],
  ['G', [...trade(60, 2), int(1), 'I'], ['filled', 100, 100]],
  ['E', trade(10, 2n ** 64n - 1n), ['partial', 50, 100]],
  ['D', [int(25), 'Q', int(25), int(1), 'A'], ['partial', 40, 75]],
  ['M', ['B', int(10)], ['partial', 40, 50]],
  ['T', [int(1), 'Y', int(9, 8)], ['partial', 40, 100]],
  ...['N', 'P', 'I', 'S'].map((type) => [type, [], ['partial', 40, 100]]),
])('message %s (%#) is understood', (type, parts, belief) => {
  const venue = withFill().report(type, 1, ...parts);
  expect([venue.belief, venue.gateway.isReady, venue.breaks]).toEqual([belief, true, []]);
});

test.each([
  ['an unknown type', 'K', []],
  ['an execution that is cut short', 'E', [int(10)]],
  ['a correction of an unknown match', 'F', [...trade(40, 7), 'N']],
  ['a break of an unknown match', 'B', [int(7, 8), 'E']],
])('%s raises an alert, and stops new orders', (_, type, parts) => {
  const venue = withFill().report(type, 1, ...parts);
  expect([venue.belief, venue.buy('B')]).toEqual([['partial', 40, 100], 'offline']);
  expect(venue.alerts[0]).toContain('cannot be used');
});

test('a long debug packet is ignored', () => {
  expect(withFill().packet('+', 'x'.repeat(5000)).fill(10, 2).belief[1]).toBe(50);
});

test.each([
  [900, 5],
  [20, 60],
])('a stream with a report every %d ms and no heartbeat catches up', (ms, count) => {
  const venue = Object.assign(withFill(), { beatsAfterReplay: false }).reconnect();
  for (let match = 2; match < 2 + count; match++) venue.wait(ms).fill(1, match);
  expect(venue.gateway.isReady).toBe(true);
});

test('a replay that comes in bursts, with a stall between, has not ended', () => {
  const venue = Object.assign(withFill(), { beatsAfterReplay: false }).reconnect();
  for (let match = 2; match < 50; match++) venue.wait(match === 25 ? 5000 : 0).fill(1, match);
  expect(venue.gateway.isReady).toBe(false);
});

test('reports that a server repeats from below the number asked for are not applied twice', () => {
  const venue = Object.assign(withFill().report('C', 1, int(20), 'U'), { firstSeq: 1 });
  venue.reconnect(() => venue.fill(5, 2));
  expect([venue.belief, venue.gateway.isReady]).toEqual([['partial', 45, 80], true]);
  venue.reconnect(() => venue.sent.pop());
  expect([venue.gateway.isReady, venue.alerts.join()]).toEqual([false, expect.stringContaining('fewer reports')]);
});

test('an order in a scale that OUCH cannot carry is invalid, and others go out', () => {
  const instruments = { XYZ: { qtyDecimals: 2, priceDecimals: 4, lot: 1, tick: 1 } };
  const venue = new OuchVenue({ rules: { instruments } }).start();
  expect([venue.buy('A'), venue.buy('B', { symbol: 'ABC' })]).toEqual(['invalid', 'sent']);
});
