import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MILLISECOND_NS as MS, SECOND_NS as S } from '../protocol/basics.js';
import { TokenBucket } from './token-bucket.js';

test('it starts full, refills exactly, and saves up no more than its burst', () => {
  const bucket = new TokenBucket(3, 2);
  expect([bucket.holdsAtNs(2), bucket.holdsAtNs(3)]).toEqual([0, 333_333_334]);
  bucket.spend(60 * S);
  expect(bucket.holdsAtNs(1)).toBeLessThanOrEqual(60 * S);
  bucket.spend(60 * S);
  expect([1, 2].map((tokens) => bucket.holdsAtNs(tokens) - 60 * S)).toEqual([333_333_334, 666_666_667]);
});

test('sends made at a higher rate, as a journal may hold, leave it empty and not below zero', () => {
  const bucket = new TokenBucket(10, 5);
  for (let send = 0; send <= 1000; send++) bucket.spend(send * MS);
  expect(bucket.holdsAtNs(1)).toBe(1100 * MS);
});

test('it passes at most burst + rate × T in any time T, and refuses only what would exceed that', () => {
  const gapsMs = fc.array(fc.oneof(fc.constant(0), fc.nat(400)), { maxLength: 60, size: 'max' });
  const property = fc.property(
    fc.integer({ min: 1, max: 50 }),
    fc.integer({ min: 1, max: 5 }),
    gapsMs,
    (rate, burst, gaps) => {
      const bucket = new TokenBucket(rate, burst);
      const passed = [];
      let nowNs = 0;
      return gaps.every((gapMs) => {
        nowNs += gapMs * MS;
        const fits = passed.every((atNs, index) => (passed.length - index + 1 - burst) * S <= rate * (nowNs - atNs));
        if (fits !== bucket.holdsAtNs(1) <= nowNs) return false;
        if (fits) bucket.spend(nowNs);
        if (fits) passed.push(nowNs);
        return true;
      });
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});
