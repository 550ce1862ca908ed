import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { STATE_TABLE } from '../../src/index.js';
import { gatesim } from '../cli/testing/gatesim.js';

const FOLDER = '../shared/acceptance/journals';
const linesOf = (name) => readFileSync(`${FOLDER}/${name}`, 'utf8').trim().split('\n');
const pacing = (rate, burst) =>
  Object.entries({ rate, burst, cancelReserve: 0 }).flatMap(([name, value]) => ['--set', `gateway.${name}=${value}`]);

test.each([
  ['cancel', 10_000, 100],
  ['replace', 300, 2],
])('journal_%s.txt replays to its published summary', async (name, rate, burst) => {
  const { code, json } = await gatesim('replay', `${FOLDER}/journal_${name}.txt`, ...pacing(rate, burst), '--json');
  const { orders, position, races, sent, refusedThrottle, refusedExposure, refusedState, worstLong, worstShort } =
    json.metrics;
  const summary = [
    `${name} orders ${orders} position ${position} races ${races} sent ${sent}`,
    `refused ${refusedThrottle}/${refusedExposure}/${refusedState} worst ${worstLong}/${worstShort}`,
    `states ${Object.entries(json.states).map((pair) => pair.join(':'))}`,
  ].join(' ');
  expect([code, summary]).toEqual([0, linesOf('expected.txt').find((line) => line.startsWith(name))]);
});

test('at another rate the replace journal does not', async () => {
  const { code, json } = await gatesim('replay', `${FOLDER}/journal_replace.txt`, ...pacing(310, 2), '--json');
  expect(code).toBe(1);
  expect(linesOf('journal_replace.txt')[json.mismatches[0].line - 1]).toMatch(/ Q .* refused$/);
});

test('the state table agrees with the published one, but that only fills fill', () => {
  const names = {
    cancel_ack: 'cancelled',
    cancel_req: 'cancelRequest',
    replace_ack: 'replaced',
    replace_req: 'replaceRequest',
  };
  const ours = (word) => names[word] ?? word.replace(/_(.)/, (_, letter) => letter.toUpperCase());
  const differences = linesOf('table.txt').flatMap((line) => {
    const [state, event, published] = line.split(' ').map(ours);
    // `resume` is `live` for an order with no fill and nothing unanswered, and `partial` for one with a fill.
    const next = STATE_TABLE[state][event] === 'resume' ? 'live' : STATE_TABLE[state][event];
    return next === published ? [] : [`${state} ${event} ${next}`];
  });
  expect(differences).toEqual(['pendingCancel tooLate pendingCancel', 'pendingReplace tooLate pendingReplace']);
});
