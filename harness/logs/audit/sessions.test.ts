import { expect, test } from 'vitest';
import { parseScenario } from '../../scenario/parse.js';
import { FILL, fix, found, HEALTHY, LOGON, logFolder, PLACED } from '../testing/logs.js';
import { play } from '../testing/round-trip.js';

const { audit } = logFolder();

test.each([
  ['an open gap', `${LOGON}${PLACED}< 0 34=6`, ['gap 5'], ['REQUEST_RETRANSMIT']],
  ['a gap too quick for heartbeats', `${LOGON}${PLACED}${FILL} 34=4`, ['gap 5'], ['REQUEST_RETRANSMIT']],
  [
    'a gap that is asked for in vain',
    `${LOGON}${PLACED}${FILL} 34=4 @40\n> 2 7=3 16=0`,
    ['gap 5'],
    ['REQUEST_RETRANSMIT'],
  ],
  ['a gap that is filled', `${LOGON}< 0 34=5\n> 2 7=2 16=0\n< 4 34=2 43=Y 123=Y 36=6\n< 0`, [], []],
  ['a gap lost to a reset', `${LOGON}< 0 34=5\n< 4 36=6\n< 0 34=6`, ['gap 3'], ['SESSION_RESYNC_REQUIRED']],
  [
    'a regression, once',
    `${LOGON}< 0\n< 0\n< 0\n< 0 34=2\n< 0\n< 0`,
    ['regression 6'],
    ['TERMINATE_SESSION_AND_RESYNC'],
  ],
  [
    'one side starting again',
    `${LOGON}> 0\n< 0\n> A 34=1 @60\n< A`,
    ['regression 5'],
    ['TERMINATE_SESSION_AND_RESYNC'],
  ],
  [
    'a refused logon from 1, and then the right number',
    `${LOGON}> 0\n> 0\n> A 34=1 @60\n< 5 58=too~low\n> A 34=4 @90\n< A`,
    ['regression 5'],
    ['TERMINATE_SESSION_AND_RESYNC'],
  ],
  ['both sides starting again', `${LOGON}> 0\n< 0\n> A 34=1 @60\n< A 34=1\n> 0\n< 0`, [], []],
  ['a reset at logon', `${LOGON}> 0\n> A 34=1 141=Y\n< A 34=1 141=Y\n> 0`, [], []],
  ['a log that starts late', '> 0 34=700\n< 0 34=900\n> 0\n< 0', [], []],
  ['no admin messages', `${PLACED}${FILL} 34=50\n> H 34=70 11=A\n> D 34=2 11=C 38=1 @900`, [], []],
  ['no heartbeats', `${LOGON}${PLACED}${FILL} 34=6 @100`, [], []],
  ['no answers to test requests', `${LOGON}< 1 112=x\n> D 34=3 11=A 38=1`, [], []],
])('%s', async (_, script, findings, directives) => {
  const summary = await audit(fix(script));
  expect(found(summary)).toEqual(findings);
  expect(summary.sessions[0].directives).toEqual(directives);
});

test('two parties may hold a session in each version', async () => {
  const [newer, older] = [fix(HEALTHY), fix(HEALTHY, { version: 'FIX.4.2' })];
  const summary = await audit(newer.flatMap((line, index) => [line, older[index]]));
  expect(summary).toMatchObject({ positions: { ABC: 80 }, findings: [], sessions: { length: 2 } });
});

test('files that overlap count once, and a file for each direction is read with the other', async () => {
  const orders = Array.from({ length: 300 }, (_, nth) =>
    HEALTHY.slice(LOGON.length).replace(/=([ABV])/g, `=${nth}-$1`),
  );
  const lines = fix(LOGON + orders.join('\n'));
  const from = (name) => lines.filter((line) => line.includes(`49=${name}`));
  const healthy = { orders: 300, positions: { ABC: 12_000 }, findings: [], sessions: [{ races: { races: 0 } }] };
  expect(await audit(lines, lines)).toMatchObject(healthy);
  expect(await audit(lines.slice(100), lines.slice(0, 1200))).toMatchObject(healthy);
  expect(await audit(from('DESK'), from('EXCH'))).toMatchObject({ ...healthy, warnings: [] });
});

test('a silent throttle is one episode, and the peak is of a sliding second', async () => {
  const orders = Array.from({ length: 80 }, (_, nth) => {
    const sentS = 0.501 + nth / 10;
    const waitS = nth >= 40 && nth < 50 ? 0.09 : 0.002 + (nth % 2) / 1000;
    return `> D 11=O${nth} 38=1 @${sentS}\n< 8 11=O${nth} 17=${nth} 150=0 39=0 14=0 @${sentS + waitS}`;
  });
  const summary = await audit(fix(orders.join('\n')));
  expect(found(summary)).toEqual(['silent-throttle 84']);
  expect(summary.sessions[0]).toMatchObject({
    throttleEpisodes: [{ acks: 9, worstNs: 90e6 }],
    peaks: { toVenue: { count: 10, line: 19 } },
  });
});

test("a quoter's races are those that the run counted, and agree with the formula", async () => {
  const { log, result } = await play(
    parseScenario({
      venue: { profile: 'fix' },
      network: { toVenue: '500us', fromVenue: '100us' },
      gateway: { rate: 1e6 },
      strategy: { kind: 'quoter', qty: 1, hold: { exponential: '2ms' }, orders: 3000 },
      market: { rate: 200, qty: 1 },
    }),
  );
  const { verdict, sessions, positions } = await audit(log);
  const { races, cancels, low, high, exact, fillRate } = sessions[0].races;
  expect({ verdict, races, cancels }).toEqual({
    verdict: 'clean',
    races: result.metrics.races,
    cancels: result.metrics.cancels,
  });
  expect(positions).toEqual({ XYZ: result.metrics.venuePosition });
  expect(fillRate / 200).toBeCloseTo(1, 0.7);
  expect(exact).toBeGreaterThan(low);
  expect(exact).toBeLessThan(high);
});
