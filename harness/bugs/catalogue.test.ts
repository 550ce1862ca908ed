import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { INVARIANT_NAMES } from '../checks/all-invariants.js';
import { BATCH_RUNS, scenariosOf } from '../fuzz/batch.js';
import { shrunkFailure } from '../fuzz/fuzz.js';
import { fuzzBug } from '../fuzz/fuzz-bug.js';
import { targetFor } from '../fuzz/target-for.js';
import { RUN_ENDING } from '../fuzz/waivers.js';
import { simulate } from '../simulate/simulate.js';
import { BUGS, bugNamed } from './catalogue.js';

const RUNS = 2000;

/**
 * For each bug, a run that catches it, such as the one that `gatesim bugs` prints. A search starts there and goes round
 * all the runs, so a number that is missing or out of date costs only time.
 */
const CATCHING_RUNS = JSON.parse(readFileSync(new URL('testing/catching-runs.json', import.meta.url), 'utf8'));

/** Most bugs declare the same, and so are given the same scenarios. */
const batches = new Map();

function scenarioOfRun(target, runIndex) {
  const batch = { target, seed: 1, index: Math.floor(runIndex / BATCH_RUNS), runs: BATCH_RUNS };
  const key = JSON.stringify(batch);
  if (!batches.has(key)) batches.set(key, scenariosOf(batch));
  return batches.get(key)[runIndex % BATCH_RUNS];
}

/** Searches the runs of `fuzzBug` with seed 1, and stops at the same invariants. */
async function failureOf({ name, subject, breaks }) {
  const target = await targetFor(subject, {});
  const firstIndex = (CATCHING_RUNS[name] ?? 1) - 1;
  for (let count = 0; count < RUNS; count++) {
    const scenario = scenarioOfRun(target, (firstIndex + count) % RUNS);
    const { violations } = await simulate(scenario, { gateway: subject, assertsSums: true });
    const violation = violations.find(({ invariant }) => invariant === breaks || RUN_ENDING.includes(invariant));
    if (violation !== undefined) return shrunkFailure(scenario, violation, subject, target.fixed);
  }
  return null;
}

describe('the planted bugs', () => {
  it('break every invariant between them', () => {
    expect(new Set(BUGS.map(({ breaks }) => breaks))).toEqual(new Set(INVARIANT_NAMES));
  });

  it.each(BUGS)('$name is caught by $breaks, and shrunk to what the bundled gateway passes', async (bug) => {
    const failure = await failureOf(bug);
    expect(failure?.invariant).toBe(bug.breaks);
    expect(failure.scenario.steps.length).toBeLessThanOrEqual(8);
    expect(failure.isStillRandom).toBe(false);
    expect(await simulate(failure.scenario)).toMatchObject({ violations: [], neverSent: [] });
  });

  it('are fuzzed past the other invariants that they break', async () => {
    const { failure, waived } = await fuzzBug(bugNamed('duplicate-fill-booked'), 20, 1);
    expect(failure.invariant).toBe('fill-booked-once');
    expect(waived.some(({ runs }) => runs > 0)).toBe(true);
  });

  it('do not count as caught when they fail in a way that they are not meant to', async () => {
    const { failure, waived } = await fuzzBug({ ...bugNamed('throws-on-late-reply'), breaks: 'own-budget' }, 20, 1);
    expect(failure.invariant).toBe('gateway-error');
    expect(waived.map(({ invariant }) => invariant)).not.toContain('runaway');
  });

  it('name the nearest for a misspelt one', () => {
    expect(() => bugNamed('bust-ignore')).toThrow(/did you mean "bust-ignored"/);
  });
});
