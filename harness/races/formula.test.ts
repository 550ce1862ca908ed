import { expect, test } from 'vitest';
import { exactRaceRate, restedRaceRate } from './formula.js';

const model = (latencyUs, holdNs = 1e6) => ({
  latencyNs: latencyUs * 1000,
  reportDelayNs: 20_000,
  fillRate: 200,
  holdNs,
});

test.each([
  [10, '0.5876', '0.598'],
  [30, '0.9660', '0.995'],
  [100, '2.2116', '2.371'],
  [300, '5.1926', '6.200'],
  [1000, '11.3382', '18.454'],
  [3000, '15.9833', '45.338'],
])('at %d µs, %s per cent of cancels are crossed, and %s of those on rested orders', (latencyUs, exact, rested) => {
  expect((100 * exactRaceRate(model(latencyUs))).toFixed(4)).toBe(exact);
  expect((100 * restedRaceRate(model(latencyUs))).toFixed(3)).toBe(rested);
});

test('with no delay nothing crosses, and with a long one every order that fills before its hold ends does', () => {
  expect(exactRaceRate({ ...model(0), reportDelayNs: 0 })).toBe(0);
  expect(exactRaceRate(model(1e6))).toBeCloseTo(200 / (200 + 1000), 12);
});
