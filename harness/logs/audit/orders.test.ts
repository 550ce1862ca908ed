import { expect, test } from 'vitest';
import { FILL, fix, found, HEALTHY, LOGON, logFolder, PLACED } from '../testing/logs.js';

const { audit } = logFolder();
const after = (script, options) => audit(fix(LOGON + PLACED + script, options));

test.each([
  [
    'a 4.2 fill and bust',
    '< 8 11=A 17=1 20=0 150=1 39=1 32=40 14=40\n< 8 11=A 17=2 20=0 150=1 39=1 32=5 14=45\n< 8 11=A 17=3 19=1 20=1 150=1 39=1 32=40 14=5',
    5,
  ],
  ['a 4.4 bust', `${FILL}\n< 8 11=A 17=E2 19=E1 150=H 39=0 32=40 14=0`, 0],
  [
    'a status from before a bust',
    `${FILL}\n< 8 11=A 17=E2 19=E1 150=H 39=0 32=40 14=0\n< 8 11=A 17=0 150=I 39=1 14=40`,
    0,
  ],
  [
    'a list of trades from before a bust',
    `${FILL}\n< 8 11=A 17=E3 19=E1 150=H 39=0 32=30 14=0\n< AE 11=A 17=E2 19=E1 150=G 32=30`,
    0,
  ],
  [
    'a chain of corrections',
    `${FILL}\n< 8 11=A 17=E2 19=E1 150=G 39=1 32=30 14=30\n< 8 11=A 17=E3 19=E2 150=G 39=1 32=20 14=20`,
    20,
  ],
  [
    'a 4.0 fill, then done for the day',
    '< 8 11=A 17=1 20=0 39=2 32=100 14=100\n< 8 11=A 17=2 20=0 39=3 32=0 14=100',
    100,
  ],
  ['a fill with no LastQty', '< 8 11=A 17=1 150=1 39=1 14=30\n< 8 11=A 17=2 150=1 39=1 14=70', 70],
  [
    'a status that repeats the last fill',
    `${FILL}\n< 8 11=A 17=E1 20=3 150=1 39=1 32=40 14=40\n< 8 11=A 17=E1 150=I 39=1 32=40 14=40`,
    40,
  ],
  ['a cancel that repeats the last fill', `${FILL}\n< 8 11=A 17=E1 150=4 39=4 32=40 14=40`, 40],
  ['a cancel with a CumQty of 0', `${FILL}\n< 8 11=A 17=c 150=4 39=4 14=0`, 40],
  ['one ExecID on two orders', `${FILL}\n> D 11=Z 38=40\n< 8 11=Z 17=E1 150=F 39=2 32=40 14=40`, 80],
  [
    'a fill while a cancel is pending',
    '> F 11=B 41=A\n< 8 11=B 41=A 17=p 150=6 39=6 14=0\n< 8 11=A 17=1 150=F 39=6 32=100 14=100 151=0\n< 9 11=B 41=A 39=2 434=1 102=0',
    100,
  ],
  [
    'a chain with a refused link',
    '> G 11=B 41=A 38=150\n< 9 11=B 41=A 39=0 434=2\n> G 11=C 41=A 38=200\n< 8 11=C 41=A 17=r 150=5 39=0 38=200 14=0\n< 8 11=C 17=1 150=F 39=2 32=200 14=200',
    200,
  ],
  ['a replace refused by an execution report', `> G 11=B 41=A 38=150\n< 8 11=B 41=A 17=r 150=8 39=8 14=0\n${FILL}`, 40],
  [
    'a replace in two legs',
    '> G 11=B 41=A 38=100\n< 8 11=A 37=V1 17=c 150=4 39=4 14=0\n< 8 11=B 37=V2 17=n 150=0 39=0 14=0\n< 8 11=B 37=V2 17=1 150=F 39=1 32=7 14=7',
    7,
  ],
  ['a fill named only by OrderID', '< 8 37=V1 17=1 150=F 39=1 32=9 14=9', 9],
  ['a fill that is resent on request', `${FILL}\n> 2 7=3 16=0\n${FILL} 34=3 43=Y`, 40],
  ['a fill that fills a gap', `< 8 34=4 11=A 17=E2 150=F 39=2 32=60 14=100\n> 2 7=3 16=0\n${FILL} 34=3 43=Y`, 100],
  ['an order older than the log', '< 8 11=OLD 54=2 38=90 17=1 150=F 39=1 32=10 14=50', -10],
  ['a fill before its ack', '> D 11=Z 38=5\n< 8 11=Z 17=1 150=F 39=2 32=5 14=5\n< 8 11=Z 17=2 150=0 39=0 14=0', 5],
  [
    'a 4.0 report that repeats the last LastShares',
    '< 8 11=A 17=1 39=1 32=30 14=30\n> F 11=B 41=A\n< 8 11=B 17=2 39=6 32=30 14=30\n< 8 11=B 17=3 39=6 32=5 14=35',
    35,
  ],
  ['a 4.0 cancel that is also a fill', '< 8 11=A 17=1 39=4 32=30 14=30', 30],
  [
    'a CumQty that starts again after a replace',
    `${FILL}\n> G 11=B 41=A 38=50\n< 8 11=B 41=A 17=r 150=5 39=0 38=50 14=0 151=50\n< 8 11=B 17=2 150=F 39=2 38=50 32=50 14=50`,
    90,
  ],
  ['a fill on the day after it was done for the day', `< 8 11=A 17=d 150=3 39=3 14=0\n${FILL} @40000`, 40],
  [
    'a correction resent after a later one',
    `${FILL}\n< 8 34=5 11=A 17=c2 19=E1 150=G 39=1 32=20 14=20\n< 8 34=4 43=Y 11=A 17=c1 19=E1 150=G 39=1 32=30 14=30`,
    20,
  ],
  [
    'a cancel ahead of a bust',
    `${FILL}\n< 8 34=5 11=A 17=c 150=4 39=4 14=0\n< 8 34=4 43=Y 11=A 17=b 19=E1 150=H 39=0 14=0`,
    0,
  ],
  ['a bust ahead of its fill', `< 8 34=4 11=A 17=b 19=E1 150=H 39=0 14=0\n${FILL} 34=3 43=Y`, 0],
  [
    'a used id, refused',
    `${FILL}\n> D 11=A 54=2 38=5\n< 8 11=A 37=V1 17=j 150=8 39=1 103=6 14=40\n< 8 11=A 17=2 150=F 39=1 32=1 14=41`,
    41,
  ],
  [
    'an id used again while its first order works',
    `> D 11=A 54=2 38=5\n< 8 11=A 37=V2 54=2 17=b 150=0 39=0 14=0\n< 8 11=A 37=V2 54=2 17=1 150=F 39=2 32=5 14=5\n${FILL}`,
    35,
  ],
  [
    "a replace under the id of yesterday's order",
    '> D 11=Z 54=2 38=9 @40000\n> G 11=A 41=Z 38=5\n< 8 11=A 41=Z 54=2 17=r 150=5 39=0 14=0\n< 8 11=A 54=2 17=1 150=F 39=2 32=5 14=5',
    -5,
  ],
  [
    'trade reports with no order, one of them cancelled',
    '< AE 571=1 17=x 55=ABC 54=1 32=9\n< AE 571=2 17=y 55=ABC 54=1 32=4\n< AE 571=3 572=1 487=1 17=x 55=ABC 54=1 32=9',
    4,
  ],
  ['the legs of a spread', `${FILL}\n< 8 11=A 55=LEG 442=2 17=L 150=F 39=1 32=40 14=40`, 40],
])('%s is no finding', async (_, script, position) => {
  const summary = await after(script);
  expect([...summary.findings, ...summary.unjudged]).toEqual([]);
  expect(summary.positions).toEqual({ ABC: position });
});

test.each([
  [`${FILL}\n${FILL}`, 'duplicate-execution 6', 40],
  [`${FILL}\n${FILL} 97=Y`, 'duplicate-execution 6', 40],
  [`${FILL}\n< 8 11=A 17=E3 150=F 39=2 32=10 14=100`, 'cum-qty 6', 50],
  [`${FILL}\n< 8 11=A 17=c 150=4 39=4 14=70`, 'cum-qty 6', 40],
  [`${FILL}\n< 8 11=A 17=2 150=F 39=1 32=20 14=70\n< 8 11=A 17=3 150=F 39=2 32=40 14=100`, 'cum-qty 6', 100],
  [`${FILL} 54=2`, 'impossible-transition 5', 40],
  ['> G 11=B 41=A 38=150\n< 9 11=B 41=A\n< 8 11=A 17=1 150=F 39=2 32=150 14=150', 'impossible-transition 7', 150],
  [`< 8 11=A 17=c 150=4 39=4 14=0\n${FILL}`, 'impossible-transition 6', 40],
  [`${FILL}\n< 8 11=A 17=x 150=8 39=8 14=40`, 'impossible-transition 6', 40],
  ['< 8 11=A 17=1 150=F 39=2 32=100 14=100\n< 8 11=A 17=2 150=0 39=0 14=0', 'impossible-transition 6', 100],
  ['< 8 11=A 17=1 150=F 39=2 32=100 14=100\n< 8 11=A 17=2 150=4 39=4 14=100', 'impossible-transition 6', 100],
  ['< 8 11=A 17=1 150=F 39=2 32=120 14=120', 'impossible-transition 5', 120],
])('a break gives its line (%#)', async (script, finding, position) => {
  const summary = await after(script);
  expect(found(summary)).toEqual([finding]);
  expect(summary).toMatchObject({ breakCount: 1, positions: { ABC: position } });
});

test('a fill logged twice is a break, unless every message is', async () => {
  const lines = fix(LOGON + PLACED + FILL);
  expect(found(await audit([...lines, lines[4]]))).toEqual(['duplicate-execution 6']);
  expect(await audit(lines.flatMap((line) => [line, line]))).toMatchObject({ findings: [], positions: { ABC: 40 } });
});

test('sessions and days may use the same ids', async () => {
  const other = fix(HEALTHY.replaceAll('37=V1', '55=DEF 54=5').replace('38=100', '38=100 55=DEF 54=5'), {
    client: 'TWO',
  });
  // These dates give the same checksums.
  const days = ['20240301', '20240310'].flatMap((date) => fix(LOGON + PLACED + FILL, { date }));
  const summary = await audit(days.flatMap((line, index) => [line, other[index] ?? '']));
  expect(summary).toMatchObject({ orders: 3, positions: { ABC: 80, DEF: -40 }, findings: [] });
  expect(summary.sessions).toHaveLength(2);
});

test('reports alone show an id that is used again', async () => {
  const reports = `${PLACED}${FILL}`.replace(/> D.*/, '');
  const days = ['20240301', '20240304'].flatMap((date) => fix(reports, { date }));
  expect(await audit(days)).toMatchObject({ orders: 2, positions: { ABC: 80 }, findings: [] });
  expect(found(await audit(fix(`${FILL}\n${FILL} @40000`)))).toEqual(['duplicate-execution 2']);
  const merged = fix(`${reports}\n${reports.replaceAll('37=V1', '37=V2 55=DEF')}`);
  expect(await audit(merged)).toMatchObject({ positions: { ABC: 40, DEF: 40 }, findings: [] });
});

test("a fill that an engine's event log quotes is no duplicate", async () => {
  const lines = fix(LOGON + PLACED + FILL).map((line) => `incoming: ${line}`);
  const quoted = lines[4].replace('incoming', 'MsgSeqNum too high');
  expect(await audit([...lines, quoted])).toMatchObject({ findings: [], positions: { ABC: 40 } });
});

test('two contracts of one symbol are not netted', async () => {
  const fills = '< 8 11=X 200=202403 17=1 150=F 32=5 14=5\n< 8 11=Y 200=202406 54=2 17=2 150=F 32=5 14=5';
  expect((await audit(fix(fills))).positions).toEqual({ 'ABC 202403': 5, 'ABC 202406': -5 });
});

test('a drop copy in the same log adds nothing to the total', async () => {
  const summary = await audit([...fix(HEALTHY), ...fix(FILL, { client: 'RISK' })]);
  expect(summary).toMatchObject({ positions: { ABC: 40 }, warnings: [{ kind: 'copied-session', line: 8 }] });
});

test('fractions add up exactly', async () => {
  const fills =
    '< 8 11=A 17=1 150=F 39=1 32=0.1 14=0.1\n< 8 11=A 17=2 150=F 39=1 32=0.200000000000000001 14=0.300000000000000001';
  expect(await after(fills)).toMatchObject({ findings: [], exactPositions: { ABC: '0.300000000000000001' } });
});

test('a duplicate is found among many fills', async () => {
  const fills = Array.from({ length: 40 }, (_, nth) => `< 8 11=A 17=E${nth} 150=F 39=1 32=1 14=${nth + 1}`);
  expect(found(await after([...fills, fills[3], fills[30]].join('\n')))).toEqual([
    'duplicate-execution 45',
    'duplicate-execution 46',
  ]);
});
