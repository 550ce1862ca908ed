import { expect, test } from 'vitest';
import { isClosed, ORDER_STATES } from '../protocol/basics.js';
import { ORDER_EVENTS, STATE_TABLE } from './state-table.js';

const cells = ORDER_STATES.flatMap((state) =>
  ORDER_EVENTS.map((event) => ({ state, event, next: STATE_TABLE[state][event] })),
);
const possible = cells.filter(({ next }) => next !== null);
const allowing = (event) => possible.filter((cell) => cell.event === event).map(({ state }) => state);
const OPEN_STATES = ORDER_STATES.filter((state) => !isClosed(state));

test('every state has an entry for every event, and each leads to a known state', () => {
  for (const state of ORDER_STATES) expect(Object.keys(STATE_TABLE[state]).sort()).toEqual(ORDER_EVENTS.toSorted());
  expect(possible.filter(({ next }) => ![...ORDER_STATES, 'resume'].includes(next))).toEqual([]);
});

test("only the venue's closing reports close an order, each in its own way", () => {
  const closing = possible.filter(({ state, next }) => !isClosed(state) && isClosed(next));
  const ways = new Set(closing.map(({ event, next }) => `${event} ${next}`));
  expect(ways).toEqual(new Set(['fillAll filled', 'cancelled cancelled', 'reject rejected']));
});

test('only a bust of a filled order leaves a closed state', () => {
  const leaving = possible.filter(({ state, next }) => isClosed(state) && next !== state);
  expect(leaving).toEqual([{ state: 'filled', event: 'reopen', next: 'resume' }]);
});

test('a fill or a cancellation can reach every open order, and a refusal of a cancel any order', () => {
  for (const event of ['fill', 'fillAll', 'cancelled', 'partialCancel']) expect(allowing(event)).toEqual(OPEN_STATES);
  for (const event of ['cancelRefused', 'tooLate', 'restate']) expect(allowing(event)).toEqual(ORDER_STATES);
});

test('any open order can be cancelled once, and only a resting one replaced', () => {
  expect(allowing('cancelRequest')).toEqual(OPEN_STATES.filter((state) => state !== 'pendingCancel'));
  expect(allowing('replaceRequest')).toEqual(['live', 'partial']);
});

test('a pending cancel ends only with the order, or with a refusal', () => {
  const ending = possible.filter(({ state, next }) => state === 'pendingCancel' && next !== state && !isClosed(next));
  expect(ending.map(({ event }) => event)).toEqual(['cancelRefused']);
});
