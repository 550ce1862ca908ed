import { expect, test } from 'vitest';
import { Rig, reject } from '../gateway/testing/rig.js';
import { MILLISECOND_NS as MS, SECOND_NS as S } from '../protocol/basics.js';

const SILENT = { throttlesSilently: true };
const latencyAlerts = (rig) => rig.alerts.filter(({ cause }) => cause === 'latency').map(({ message }) => message);

function ackAfter(rig, key, delayNs) {
  const order = rig.placed(key);
  rig.wait(delayNs);
  rig.hear(order.ack());
  return order;
}

/** The backoff is 300 ms, and an order has just gone. */
function braking() {
  const rig = new Rig({}, SILENT);
  const a = ackAfter(rig, 'A', 600 * MS);
  rig.placed('B');
  return [rig, a];
}

test('a slow acknowledgement raises an alert and spaces new orders', () => {
  const [rig] = braking();
  expect(latencyAlerts(rig)).toEqual(['an acknowledgement took 600.0 ms; slowing new orders']);
  rig.wait(300 * MS - 1);
  expect(rig.buy('C')).toBe('backoff');
  rig.wait(1);
  expect(rig.buy('C')).toBe('sent');
});

test('the backoff never delays a cancel, a replace or a kill', () => {
  const [rig] = braking();
  const results = [rig.buy('C'), rig.replace('A', 50), rig.cancel('B'), rig.intent({ kind: 'kill' })];
  expect([results, rig.takeKinds()]).toEqual([
    ['backoff', 'sent', 'sent', 'sent'],
    ['replace', 'cancel', 'cancel'],
  ]);
});

test('the backoff never shortens a Retry-After', () => {
  const [rig] = braking();
  rig.hear(reject('new', 2, 'throttle', 3 * S));
  rig.wait(3 * S - 1);
  expect([rig.buy('C'), rig.cancel('A'), rig.take()]).toEqual(['throttle', 'throttle', []]);
  rig.wait(1);
  expect(rig.buy('C')).toBe('sent');
});

test('each period of throttling is one alert, and only the first report on an order is a sample', () => {
  const rig = new Rig({}, SILENT);
  const first = ackAfter(rig, 'first', MS);
  rig.wait(S);
  rig.hear(first.fill(1));
  for (const [key, delayMs] of [600, 700, 1, 800].entries()) {
    ackAfter(rig, key, delayMs * MS);
    rig.wait(2 * S);
  }
  expect(latencyAlerts(rig).map((message) => message.split(' ')[3])).toEqual(['600.0', '800.0']);
});

test.each([
  ['nothing', () => {}, 1],
  ['a reject', (rig) => rig.hear(reject('new', 1)), 0],
  ['a lost link', (rig) => rig.linkDown(), 0],
])('an order answered by %s is timed out only if it is still awaited', (_, answer, alarms) => {
  const rig = new Rig({}, SILENT);
  rig.placed('A');
  answer(rig);
  rig.wait(5 * S);
  expect(latencyAlerts(rig)).toHaveLength(alarms);
});

test.each([
  [undefined, {}, 0],
  ['off', SILENT, 0],
  [{ ceilingNs: S }, {}, 1],
])('with the detector set to %o on %o, a slow ack gives %d alerts', (detector, rules, count) => {
  const rig = new Rig({ detector }, rules);
  ackAfter(rig, 'A', S);
  expect(latencyAlerts(rig)).toHaveLength(count);
});
