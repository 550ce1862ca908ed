import { expect, test } from 'vitest';
import { FILL, fix, LOGON, logFolder, outcome, PLACED } from '../testing/logs.js';

const { audit } = logFolder();
const after = async (script) => outcome(await audit(fix(LOGON + PLACED + script)));

const LATER = '\n> 0 @60';
const CANCELLED = '< 8 11=A 17=c 150=4 39=4 14=0';

test.each([
  ['a new order', `> D 11=B 38=1${LATER}`],
  ['a cancel', `> F 11=B 41=A${LATER}`],
  ['a cancel by OrderID alone', `> F 11=B 37=OLD${LATER}`],
  ['a replace', `> G 11=B 41=A 38=50${LATER}`],
  ['a mass cancel', `> q 11=M 530=7${LATER}`],
  ['a cancel that only a fill follows', `> F 11=B 41=A\n${FILL}${LATER}`],
  ['a cancel that stays pending', `> F 11=B 41=A\n< 8 11=B 41=A 17=p 150=6 39=6 14=0${LATER}`],
  ['a new order that stays pending', `> D 11=B 38=1\n< 8 11=B 17=p 150=A 39=A 14=0${LATER}`],
  ['the first of two cancels', `> F 11=B 41=A\n> F 11=C 41=A\n< 9 11=C 41=A 102=3${LATER}`],
  ['an order of 3 s ago, where answers take 1 ms', '> D 11=B 38=1\n> 0 @3'],
  ['an order whose first report comes after a minute', '> D 11=B 38=1\n< 8 11=B 17=b 150=F 39=2 32=1 14=1 @60'],
  ['a cancel that takes a minute', `> F 11=B 41=A\n${CANCELLED} @60`],
  ['a mass cancel that takes a minute', `> q 11=M 530=7\n${CANCELLED} @60`],
])('%s is unanswered', async (_, script) => {
  expect(await after(script)).toEqual(['✗ unanswered 5']);
});

test.each([
  ['a refused cancel', '> F 11=B 41=A\n< 9 11=B 41=A 102=2'],
  ['a cancel of a closed order', `${CANCELLED}\n> F 11=B 41=A`],
  ['a cancel that the last fill crossed', '> F 11=B 41=A\n< 8 11=A 17=1 150=F 39=2 32=100 14=100'],
  ['a replace that a restatement confirms', '> G 11=B 41=A 38=50\n< 8 11=B 41=A 17=r 150=D 39=0 38=50 14=0'],
  ['an answer that is logged before its request', '< 8 11=B 41=A 17=r 150=5 39=0 14=0\n> G 11=B 41=A 38=50'],
  ['an order that is pending until the open', '> D 11=B 38=1\n< 8 11=B 17=p 150=A 39=A\n< 8 11=B 17=b 150=0 39=0 @50'],
  ['a mass cancel with a report of its own', '> q 11=M 530=7\n< r 11=M 531=0'],
  ['a mass cancel that ends its orders', `> q 11=M 530=7\n${CANCELLED}`],
])('%s needs nothing more', async (_, script) => {
  expect(await after(script + LATER)).toEqual([]);
});

test("a request in the log's last moments is in flight", async () => {
  const summary = await audit(fix(`${LOGON}${PLACED}> F 11=B 41=A @5\n> 0 @5.5`));
  expect(summary).toMatchObject({ verdict: 'clean', warnings: [{ kind: 'in-flight', line: 5 }] });
});

test('other logging, and rows that are passed over, show that the log went on', async () => {
  const lines = fix(`${LOGON}${PLACED}> F 11=B 41=A`).map((line) => `10:00:00.005 ${line}`);
  expect(outcome(await audit([...lines, '10:05:00.000 still no link']))).toEqual(['✗ unanswered 5']);
  expect(outcome(await audit([...lines, 'the session ends at 17:00:00']))).toEqual([]);
  const rows = 'time,type,id,side,qty\n10:00:00.1,new,a,buy,1\n10:00:00.2,ack,a,,\n10:00:00.3,cancel,a,,\n';
  expect(outcome(await audit(`${rows}10:05:00,heartbeat,,,\n`))).toEqual(['✗ unanswered 4']);
});

test('a mass cancel waits only for the orders that it covers', async () => {
  const rows = 'time,type,id,symbol,side,qty\n10:00:00.1,new,a,X,buy,1\n10:00:00.2,ack,a,,,\n';
  const withScope = async (scope) => outcome(await audit(`${rows}10:00:01,cancel_all,,${scope},\n10:05:00,ping,,,,\n`));
  expect(await withScope('X,buy')).toEqual(['✗ unanswered 4']);
  expect(await withScope('Y,')).toEqual([]);
  expect(await withScope(',sell')).toEqual([]);
});

test('what the log cannot show is not called unanswered, and is not clean', async () => {
  expect(outcome(await audit(fix(`${LOGON}> D 11=A 38=100\n${FILL} @60`)))).toEqual(['? no-acks 3']);
  expect(outcome(await audit(fix('> D 11=A 38=100')))).toEqual(['? one-sided 1']);
  expect(await after(`> D 11=B 38=1\n< 8 11=B 17=b 150=0 39=0 14=x${LATER}`)).toEqual(['? unreadable 6']);
});

test.each([
  '> D 11=B 38=1\n< 8 11=B 17=r 150=8 39=8 58=Rate~limit~exceeded',
  '> F 11=B 41=A\n< 9 11=B 41=A 58=Too~many~requests',
  '> D 11=B 38=1\n< j 372=D 379=B 380=8',
  '> D 11=B 38=1\n< 3 45=3 58=Exceeded~maximum~number~of~messages~per~second',
  '> H 11=A\n< j 372=H 58=THROTTLED',
  '> q 11=M 530=7\n< r 11=M 531=0 58=RATE_LIMIT',
  '> 0\n< 5 58=Message~rate~too~high',
])('a rate limit is a finding (%#)', async (script) => {
  expect(await after(script + LATER)).toEqual(['✗ rate-limit 6']);
});

test.each(['Too~many~open~orders', 'Order~exceeds~limit', 'Price~429.5~is~off~the~tick', 'Corporate~limit~reached'])(
  'a reject for "%s" is no finding',
  async (text) => {
    expect(await after(`> D 11=B 38=1\n< 8 11=B 17=r 150=8 39=8 58=${text}`)).toEqual([]);
  },
);

test.each([
  [`${FILL}\n> 3 45=3 372=8 373=4`, '✗ refused-report 6'],
  [`${FILL}\n> 3 45=3`, '✗ refused-report 6'],
  [`${FILL}\n> j 372=8 380=4`, '✗ refused-report 6'],
  [`${FILL}\n> j 379=A 380=4`, '✗ refused-report 6'],
  [`${FILL}\n> Q 37=V1 17=E1 127=D`, '✗ refused-report 6'],
  [`${FILL}\n> BN 37=V1 17=E1 1036=2`, '✗ refused-report 6'],
  ['> F 11=B 41=A\n< 3 45=3', '✗ refused-request 6'],
  ['> D 11=B 38=1\n< j 372=D 379=B 380=2', '✗ refused-request 6'],
  ['> q 11=M 530=7\n< j 45=3 372=q 380=3', '✗ refused-request 6'],
  ['> 3 45=900', '? reject 5'],
  ['< 0\n> 3 45=3', undefined],
  ['> V 262=1\n< j 372=V 380=3', undefined],
  [`${FILL}\n> BN 37=V1 17=E1 1036=1`, undefined],
])('a reject is judged by what it refuses (%#)', async (script, expected) => {
  expect(await after(script + LATER)).toEqual(expected === undefined ? [] : [expected]);
});
