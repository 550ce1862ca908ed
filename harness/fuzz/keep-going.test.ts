import { expect, test } from 'vitest';
import { guardGateway } from '../adapters/guard.js';
import { bugNamed } from '../bugs/catalogue.js';
import { createBundledGateway } from '../nodes/subject.js';
import { simulate } from '../simulate/simulate.js';
import { assertScenario, fuzz } from './library.js';
import { verdictLine } from './summary.js';

const { subject } = bugNamed('cancel-frees-exposure');
const OPTIONS = { runs: 60, profiles: ['fix'] } as const;

test('keepGoing does every run, and shrinks a failure for each invariant', async () => {
  const { runs, failure, failures } = await fuzz(subject, { ...OPTIONS, keepGoing: true });
  const names = failures.map(({ invariant }) => invariant);
  expect([runs, names.length > 1, new Set(names).size]).toEqual([60, true, names.length]);
  expect(failure?.scenario).toEqual((await fuzz(subject, OPTIONS)).failure?.scenario);
  for (const { invariant, scenario } of failures) {
    const { violations } = await simulate(scenario, { gateway: subject });
    expect(violations).toContainEqual(expect.objectContaining({ invariant }));
  }
  // Waiving them all counts the same runs, and the headline names each.
  const excused = await fuzz(subject, { ...OPTIONS, waive: Object.fromEntries(names.map((name) => [name, 'known'])) });
  expect(excused.waived.map((use) => use.runs)).toEqual(failures.map((each) => each.runs));
  expect(verdictLine({ ...excused, unreached: [] })).toMatch(
    /failed in \d+ runs? and is waived; the other invariants held/,
  );
}, 30_000);

test('keepGoing ends early, and says so, once hangs have cost a minute', async () => {
  const hanging = guardGateway(
    (setup) => Object.assign(createBundledGateway(setup), { intent: () => new Promise(() => {}) }),
    { timeoutMs: 100 },
  );
  const result = await fuzz({ ...hanging, errorCostMs: () => 20_000 }, { ...OPTIONS, keepGoing: true });
  expect(result).toMatchObject({ stoppedEarly: true, failures: [{ invariant: 'gateway-error', runs: 3 }] });
  expect(verdictLine(result)).toContain('stopped early');
});

test('assertScenario lets only the waived invariants fail', async () => {
  const { scenario, result } = (await fuzz(subject, OPTIONS)).failure;
  const waive = Object.fromEntries(result.violations.map(({ invariant }) => [invariant, 'known']));
  expect(await assertScenario(subject, scenario, { waive })).toMatchObject({ ok: true, waived: result.violations });
  await expect(assertScenario(subject, scenario, { waive: { overfill: 'known' } })).rejects.toThrow('✗');
  await expect(assertScenario(subject, scenario, { waive: { overfill: ' ' } })).rejects.toThrow('needs its reason');
});
