import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { gatesim as inThisProcess } from './testing/gatesim.js';

const out = mkdtempSync(join(tmpdir(), 'gatesim-fuzz-'));
afterAll(() => rmSync(out, { recursive: true }));

async function gatesim(...words) {
  const { code, error, json } = await inThisProcess(...words, '--json');
  return { status: code, stderr: error, json };
}

describe('gatesim fuzz', () => {
  it('shrinks a failure, and saves what replays it', async () => {
    const bug = ['--gateway', 'bug:outage-unreported'];
    const flags = ['--runs', '10', '--workers', '1', '--out', out, '--junit', join(out, 'junit.xml')];
    const { status, json } = await gatesim('fuzz', ...bug, ...flags);
    expect({ status, ...json }).toMatchObject({
      status: 1,
      ok: false,
      failure: { invariant: 'late-alert' },
    });
    expect(json.failure.steps).toBeLessThanOrEqual(8);
    expect((await gatesim('run', json.failure.file, ...bug, '--out', out)).json.runs[0].violations[0].invariant).toBe(
      'late-alert',
    );
    expect(readFileSync(join(out, 'junit.xml'), 'utf8')).toMatch(/<failure type="late-alert"/);
    expect(readFileSync(json.failure.page, 'utf8')).toMatch(/<svg/);
  });

  it('exits 3 when too few runs reach too little, and that fails the JUnit report too', async () => {
    const { status, json } = await gatesim('fuzz', '--runs', '1', '--junit', join(out, 'few.xml'));
    expect({ status, ...json }).toMatchObject({ status: 3, ok: false, runs: 1, failure: null });
    expect(readFileSync(join(out, 'few.xml'), 'utf8')).toMatch(/<failure type="inconclusive"/);
  });

  it('takes instruments from --set', async () => {
    const flags = ['--set', 'instruments.COIN.lot=0.01', '--runs', '1', '--workers', '1'];
    expect(await gatesim('fuzz', ...flags)).toMatchObject({ status: 3, json: { runs: 1, failure: null } });
  });

  it.each([
    [['--profile', 'fixx'], /--profile: .*did you mean "fix"/],
    [['--profile', 'fix', '--set', 'venue.profile=rest'], /give one/],
    [['--runs', '1e15'], /from 1 to 1000000000/],
    [['--set', 'steps=[]'], /the fuzzer generates this part/],
    [['--waive', 'late-alert'], /needs its reason/],
    [['--set', 'venue.resendMax=2', '--profile', 'fix,rest', '--profile', 'fix'], /only fix has resends/],
  ])('refuses %s', async (words, message) => {
    expect(await gatesim('fuzz', '--workers', '1', ...words)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
  });
});

describe('gatesim shrink', () => {
  const file = 'scenarios/basics/cancel-crosses-fill.yaml';

  it('cuts a failing file down', async () => {
    const { status, json } = await gatesim('shrink', file, '--gateway', 'bug:cancel-frees-exposure', '--out', out);
    expect({ status, ...json }).toMatchObject({ status: 1, failure: { invariant: 'exposure-understated', steps: 2 } });
  });

  it('says so when there is nothing to shrink', async () => {
    expect(await gatesim('shrink', file)).toMatchObject({ status: 0, json: { failure: null } });
  });
});

it('gatesim bugs tells which were caught, and exits 1 for a miss', async () => {
  const { status, json } = await gatesim(
    'bugs',
    'outage-unreported',
    'overlapping-gap-fill-dropped',
    '--runs',
    '10',
    '--out',
    out,
  );
  expect(status).toBe(1);
  expect(json.bugs).toMatchObject([
    { name: 'outage-unreported', caught: true, invariant: 'late-alert', steps: 1 },
    { caught: false, runs: 10, file: null },
  ]);
  expect((await gatesim('run', json.bugs[0].file, '--gateway', 'bug:outage-unreported', '--out', out)).status).toBe(1);
});

it("refuses a gateway's own option when no gateway is named", async () => {
  expect(await gatesim('fuzz', '--set', 'gateway.options.size=1')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/add --gateway/),
  });
});
