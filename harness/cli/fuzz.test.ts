import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';

const out = mkdtempSync(join(tmpdir(), 'gatesim-fuzz-'));
afterAll(() => rmSync(out, { recursive: true }));

/** Through the build, which is what worker threads load. */
function gatesim(...words) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ['bin/gatesim.js', ...words, '--json'], {
    encoding: 'utf8',
  });
  return { status, stderr, json: JSON.parse(stdout) };
}

describe('gatesim fuzz', () => {
  it('gives the same failure for any number of workers, and saves what replays it', () => {
    const bug = ['--gateway', 'bug:replace-forgets-partial'];
    const outcomes = ['1', '3'].map((workers) => {
      const { status, json } = gatesim(
        'fuzz',
        ...bug,
        '--workers',
        workers,
        '--out',
        out,
        '--junit',
        join(out, 'junit.xml'),
      );
      return { status, json, saved: readFileSync(json.failure.file, 'utf8') };
    });
    expect(outcomes[1]).toEqual(outcomes[0]);
    const [{ status, json }] = outcomes;
    expect({ status, ...json }).toMatchObject({
      status: 1,
      ok: false,
      failure: { invariant: 'state-mismatch' },
    });
    expect(json.failure.steps).toBeLessThanOrEqual(8);
    expect(gatesim('run', json.failure.file, ...bug, '--out', out).json.runs[0].violations[0].invariant).toBe(
      'state-mismatch',
    );
    expect(readFileSync(join(out, 'junit.xml'), 'utf8')).toMatch(/<failure type="state-mismatch"/);
    expect(readFileSync(json.failure.page, 'utf8')).toMatch(/<svg/);
  });

  it('exits 3 when too few runs reach too little, and that fails the JUnit report too', () => {
    const { status, json } = gatesim('fuzz', '--runs', '1', '--junit', join(out, 'few.xml'));
    expect({ status, ...json }).toMatchObject({ status: 3, ok: false, runs: 1, failure: null });
    expect(readFileSync(join(out, 'few.xml'), 'utf8')).toMatch(/<failure type="inconclusive"/);
  });

  it('takes instruments from --set', () => {
    const flags = ['--set', 'instruments.COIN.lot=0.01', '--runs', '1', '--workers', '1'];
    expect(gatesim('fuzz', ...flags)).toMatchObject({ status: 3, json: { runs: 1, failure: null } });
  });

  it.each([
    [['--profile', 'fixx'], /--profile: .*did you mean "fix"/],
    [['--profile', 'fix', '--set', 'venue.profile=rest'], /give one/],
    [['--runs', '1e15'], /from 1 to 1000000000/],
    [['--set', 'steps=[]'], /the fuzzer generates this part/],
    [['--waive', 'late-alert'], /needs its reason/],
    [['--set', 'venue.resendMax=2', '--profile', 'fix,rest', '--profile', 'fix'], /only fix has resends/],
  ])('refuses %s', (words, message) => {
    expect(gatesim('fuzz', ...words)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });
});

describe('gatesim shrink', () => {
  const file = 'scenarios/basics/cancel-crosses-fill.yaml';

  it('cuts a failing file down', () => {
    const { status, json } = gatesim('shrink', file, '--gateway', 'bug:cancel-frees-exposure', '--out', out);
    expect({ status, ...json }).toMatchObject({ status: 1, failure: { invariant: 'exposure-understated', steps: 2 } });
  });

  it('says so when there is nothing to shrink', () => {
    expect(gatesim('shrink', file)).toMatchObject({ status: 0, json: { failure: null } });
  });
});

it('gatesim bugs tells which were caught, and exits 1 for a miss', () => {
  const { status, json } = gatesim(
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
  expect(gatesim('run', json.bugs[0].file, '--gateway', 'bug:outage-unreported', '--out', out).status).toBe(1);
});

it("refuses a gateway's own option when no gateway is named", () => {
  expect(gatesim('fuzz', '--set', 'gateway.options.size=1')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/add --gateway/),
  });
});
