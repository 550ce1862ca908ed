import { describe, expect, test } from 'vitest';
import { QUERIES, RULES } from '../gateway/testing/rig.js';
import { MILLISECOND_NS as MS, SECOND_NS as S } from '../protocol/basics.js';
import { Pacer } from './pacer.js';

const KINDS = ['new', 'cancel', 'replace', 'massCancel', 'queryStatus', 'queryOpenOrders', 'queryFills'];
const limitOf = (limit, weights = {}) => ({
  limit,
  perNs: S,
  weights: { ...Object.fromEntries([...KINDS, 'login'].map((kind) => [kind, 1])), ...weights },
});

function pacer(settings = {}, rules = {}) {
  return new Pacer(
    { rate: 1000, burst: 100, cancelReserve: 0, window: 'published', ...settings },
    { ...RULES, ...rules },
  );
}

/** How many go at time 0. */
function drain(paced, kind) {
  let count = 0;
  while (count < 500 && paced.readyAtNs(kind) === 0) paced.spend(kind, ++count, 0);
  return count;
}

describe('the reserve', () => {
  test.each(KINDS)('is open to %s only if that cancels', (kind) => {
    expect(drain(pacer({ burst: 5, cancelReserve: 2 }), kind)).toBe(/cancel/i.test(kind) ? 5 : 3);
  });

  test.each([
    [40, 2, 34, 3],
    [8, 1, 6, 2],
    [8, 0, 8, 92],
  ])('in a window of %d where a cancel weighs %d leaves %d orders and then %d cancels', (limit, cancel, ...counts) => {
    const paced = pacer({ cancelReserve: 3 }, { limits: [limitOf(limit, { cancel })] });
    expect([drain(paced, 'new'), drain(paced, 'cancel')]).toEqual(counts);
  });
});

describe('windows', () => {
  test('every published limit binds, by weight, and a login counts against them but takes no token', () => {
    const paced = pacer({ burst: 6 }, { limits: [limitOf(50), limitOf(9, { login: 3, new: 2, cancel: 0 })] });
    paced.spend('login', 0, 0);
    expect([drain(paced, 'new'), drain(paced, 'cancel')]).toEqual([3, 3]);
  });

  test('a request that a limit does not cover goes even when that limit is overdrawn', () => {
    const paced = pacer({}, { limits: [limitOf(1, { login: 5, cancel: 0 })] });
    paced.spend('login', 0, 0);
    expect([paced.readyAtNs('cancel'), paced.readyAtNs('new')]).toEqual([0, 3 * S]);
  });

  test.each([
    [null, 3 * S],
    [{ ...QUERIES, requestTtlNs: 5 * S }, 6 * S],
  ])('allow for the longest travel until an answer comes (queries: %o)', (queries, readyAtNs) => {
    const paced = pacer({}, { limits: [limitOf(1)], queries });
    drain(paced, 'new');
    expect(paced.readyAtNs('new')).toBe(readyAtNs);
    paced.answered(1, 7 * MS);
    expect(paced.readyAtNs('new')).toBe(S + 7 * MS);
  });

  test.each(KINDS)('one of your own replaces the published ones, and counts %s by send time', (kind) => {
    const paced = pacer({ window: { limit: 3, perNs: S } }, { limits: [limitOf(1)] });
    paced.spend('login', 0, 0);
    expect([drain(paced, kind), paced.readyAtNs(kind)]).toEqual([3, S]);
  });

  test('can be turned off', () => {
    expect(drain(pacer({ window: 'off' }, { limits: [limitOf(1)] }), 'new')).toBe(100);
  });
});

test('a Retry-After holds every request, and a later, shorter one does not shorten it', () => {
  const paced = pacer();
  paced.holdUntil(9 * S);
  paced.holdUntil(S);
  expect(KINDS.map((kind) => paced.readyAtNs(kind))).toEqual(KINDS.map(() => 9 * S));
});

test('the long-run spacing is that of the tightest limit', () => {
  const limits = [limitOf(100), limitOf(30, { queryFills: 10 })];
  expect([pacer().spacingNs('queryFills', limits), pacer().spacingNs('new', [])]).toEqual([333_333_334, MS]);
});

test.each([
  ['the bucket', { rate: 1, burst: 2 }, [], 0, S],
  ['the windows', {}, [limitOf(9), limitOf(2)], 0, 3 * S],
  ['a Retry-After', {}, [], 7 * S, 7 * S],
])('a saved pacer keeps %s', (_, settings, limits, heldUntilNs, readyAtNs) => {
  const [paced, restored] = [pacer(settings, { limits }), pacer(settings, { limits })];
  drain(paced, 'new');
  paced.holdUntil(heldUntilNs);
  restored.load(JSON.parse(JSON.stringify(paced.save())));
  expect(restored.readyAtNs('new')).toBe(readyAtNs);
});

test('a window that is new since the save starts empty', () => {
  const restored = pacer({}, { limits: [limitOf(2)] });
  restored.load(pacer().save());
  expect(drain(restored, 'new')).toBe(2);
});
