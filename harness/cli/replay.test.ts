import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Rig, readBack } from '../../src/gateway/testing/rig.js';
import { ROOT, workbench } from '../adapters/testing/workbench.js';
import { gatesim } from './testing/gatesim.js';

const { folder, write } = workbench();
/** Written by version 1 of the format. It is never renewed: every later version must open it. */
const FIXTURE = join(ROOT, 'harness/replay/testing/version-1.journal.jsonl');
const FIXTURE_TEXT = readFileSync(FIXTURE, 'utf8');
const replay = (text, ...flags) => gatesim('replay', write('journal', text), ...flags);

describe("a run's --journal", () => {
  const CHECKPOINTS = ['--set', 'strategy.orders=300', '--set', 'expect={}', '--set', 'gateway.closedOrdersKept=3'];

  test.each([
    ['scenarios/basics', 'token-bucket', 'intent', []],
    ['scenarios/basics', 'quoter', 'checkpoint', CHECKPOINTS],
    ['scenarios/faults', 'crash-mid-send', 'recovered', []],
    ['scenarios/faults', 'silent-queue-and-backoff', 'intent', []],
    ['harness/replay/testing', 'restart', 'checkpoint', []],
  ])('of %s/%s holds a %s entry, and replays to the same view', async (path, name, type, flags) => {
    const run = await gatesim(
      'run',
      join(ROOT, path, `${name}.yaml`),
      '--journal',
      '--out',
      folder,
      '--json',
      ...flags,
    );
    const journal = join(folder, `${name}.journal.jsonl`);
    const { position, worstLong, worstShort, openOrders, breaks } = run.json.runs[0].metrics;
    expect(readFileSync(journal, 'utf8')).toContain(`{"type":"${type}"`);
    expect(await gatesim('replay', journal, '--json')).toMatchObject({
      code: 0,
      json: { ok: true, metrics: { position, worstLong, worstShort, openOrders, breaks } },
    });
  });
});

describe('a journal of version 1', () => {
  const lines = FIXTURE_TEXT.trimEnd().split('\n');
  const refusalLine = lines.findLastIndex((line) => line.includes('"result":"exposure"')) + 1;

  test('replays', async () => {
    const { json } = await gatesim('replay', FIXTURE, '--json');
    expect(json).toMatchObject({ ok: true, metrics: { position: 30, worstLong: 70, openOrders: 1, breaks: 0 } });
    expect(json.states).toEqual({ partial: 1, cancelled: 1 });
  });

  test('restarts a gateway', () => {
    const entries = readBack(FIXTURE_TEXT);
    const { gateway } = new Rig({}, entries[0].rules, { lines: [FIXTURE_TEXT], nowNs: entries.at(-1).atNs });
    const { symbol } = entries.find(({ type }) => type === 'order');
    expect([gateway.orderState('A'), gateway.position(symbol), gateway.exposure(symbol, 'buy')]).toEqual([
      'partial',
      30,
      70,
    ]);
  });

  test('under another limit, names the line that now comes out otherwise', async () => {
    const { code, out } = await gatesim('replay', FIXTURE, '--set', 'gateway.maxLong=101');
    expect(code).toBe(1);
    expect(out.match(/^✗.*/gm)).toEqual([
      expect.stringMatching(`jsonl:${refusalLine}: new D .* was refused \\(exposure\\), and is now sent`),
    ]);
  });

  test('with a torn last line, says so and replays the rest', async () => {
    const { code, out } = await replay(`${FIXTURE_TEXT}{"type":"se`);
    expect([code, out]).toEqual([0, expect.stringMatching(`line ${lines.length + 1} was cut short[^]*position 30`)]);
  });

  test('reads the same with a byte-order mark and CRLF', async () => {
    expect((await replay(`\uFEFF${lines.join('\r\n')}`, '--json')).json).toEqual(
      (await replay(FIXTURE_TEXT, '--json')).json,
    );
  });

  test.each([
    ['journal:3: this line is not JSON', lines.with(2, '{'), []],
    ['journal:1: this is gatesim-journal version 9', [lines[0].replace('"version":1', '"version":9')], []],
    ['journal:1: there is no request', lines.slice(0, 1), []],
    [`journal:${lines.length + 1}: time goes backwards`, [...lines, '{"type":"recovered","atNs":0}'], []],
    ['journal:2: this entry cannot be applied', lines.with(1, '{"type":"checkpoint","atNs":1e9,"pacer":{}}'), []],
    ['the journal fixes that', lines, ['--set', 'venue.profile=fix']],
  ])('is bad input: %s', async (message, damaged, flags) => {
    expect(await replay(damaged.join('\n'), ...flags)).toMatchObject({
      code: 2,
      error: expect.stringContaining(message),
    });
  });
});

describe('a text journal', () => {
  const TEXT = `1000 Q N a B 100 999900 send
1100 R A a 100 999900 0 - 0
1200 R E a 30 999900 70 - 0
1300 Q U a b 50 999800 send
1350 Q U a c 50 999800 refused
1400 R U a 50 999800 0 - b
1500 Q X b send
1600 R E b 50 999800 0 - 0
1700 R J b 0 0 0 L 0
1800 Q N A S 10 999900 send
1900 R J A 0 0 0 X 0
2000 Q N d S 10 999900 send
2100 Q X d send
2200 R C d 10 0 0 U 0
`;
  const METRICS = { position: 80, worstLong: 80, orders: 3, sent: 6, cancels: 3, races: 1, refusedState: 1, breaks: 0 };

  test.each([
    ['as written, with ids that differ only in case', TEXT, []],
    ['under the other replace dialect', TEXT, ['--set', 'venue.replaceQty=remaining']],
    ['with commas, comments and CRLF', `# orders\r\n${TEXT.replaceAll(' ', ', ').replaceAll('\n', '\r\n')}`, []],
    [
      'with words in either case',
      TEXT.replaceAll('send', 'SEND').replace(' Q N a B', ' q n a b').replace(' L ', ' l '),
      [],
    ],
    ['with times since 1970', TEXT.replace(/^\d/gm, '170000000000000$&'), []],
  ])('replays %s', async (_, text, flags) => {
    const { json } = await replay(text, '--json', ...flags);
    expect(json).toMatchObject({ ok: true, metrics: METRICS });
    expect(json.states).toEqual({ filled: 1, rejected: 1, cancelled: 1 });
  });

  test.each([
    [1, /new a buy 100.* was sent, and is now refused \(exposure\)/, TEXT, ['--set', 'gateway.maxLong=99']],
    [7, /cancel a was refused, and is now sent/, TEXT.replace('X b send', 'X b refused'), []],
    [15, /unknown order id z/, `${TEXT}2300 R E z 1 1 0 - 0`, []],
    [3, /filled 130 with only 100 open/, TEXT.replace('E a 30', 'E a 130'), []],
  ])('a mismatch names line %d: %s', async (line, message, text, flags) => {
    const { code, json } = await replay(text, '--json', ...flags);
    expect([code, json.ok, json.mismatches[0]]).toEqual([1, false, { line, message: expect.stringMatching(message) }]);
  });

  test('many mismatches are counted, and only the first are printed', async () => {
    const text = Array.from({ length: 25 }, (_, id) => `${id} Q N ${id} B 1 1 refused`).join('\n');
    const { out } = await replay(text);
    expect([out.match(/✗/g).length, out]).toEqual([20, expect.stringContaining('and 5 more')]);
  });

  test.each([
    ['journal:1: there is no request', ''],
    ['journal:15: not a request or a report', `${TEXT}hello`],
    ['journal:15: 4 fields; write TIME Q X id send|refused', `${TEXT}3000 Q X d`],
    ['journal:1: "99.99" is no price', TEXT.replace('999900', '99.99')],
    ['journal:2: time goes backwards', TEXT.replace('1100', '900')],
  ])('is bad input: %s', async (message, text) => {
    expect(await replay(text)).toMatchObject({ code: 2, error: expect.stringContaining(message) });
  });

  test('settings that contradict each other are bad input', async () => {
    const { code, error } = await replay(TEXT, '--set', 'gateway.burst=2', '--set', 'gateway.cancelReserve=2');
    expect([code, error]).toEqual([2, expect.stringMatching(/^error: .*cancelReserve/)]);
  });
});

test('a journal in fractions replays under another fractional limit', async () => {
  const scenario = write(
    'coin.yaml',
    'instruments: { BTC: { lot: 0.001 } }\nsteps: [{ at: 0s, new: { id: A, symbol: BTC, side: buy, qty: 0.25, price: 9 } }]',
  );
  await gatesim('run', scenario, '--journal', '--out', folder);
  const under = (limit) => gatesim('replay', join(folder, 'coin.journal.jsonl'), '--set', `gateway.maxLong=${limit}`);
  expect([(await under(0.25)).code, (await under(0.249)).code]).toEqual([0, 1]);
});

test('a run over FIX bytes can write a FIX log', async () => {
  const scenario = write(
    'bytes.yaml',
    'network: { protocol: fix44 }\nsteps: [{ at: 0s, new: { id: A, side: buy, qty: 1, price: 9 } }]',
  );
  expect((await gatesim('run', scenario, '--fix-log', '--out', folder)).code).toBe(0);
  expect((await gatesim('audit', join(folder, 'bytes.fix.log'))).code).toBe(0);
});
