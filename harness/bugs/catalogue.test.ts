import { describe, expect, it } from 'vitest';
import { INVARIANT_NAMES } from '../checks/all-invariants.js';
import { simulate } from '../simulate/simulate.js';
import { BUGS, bugNamed } from './catalogue.js';
import { fuzzBug } from './fuzz-bug.js';

describe('the planted bugs', () => {
  it('break every invariant between them', () => {
    expect(new Set(BUGS.map(({ breaks }) => breaks))).toEqual(new Set(INVARIANT_NAMES));
  });

  it.each(BUGS)('$name is caught by $breaks, and shrunk to what the bundled gateway passes', async (bug) => {
    const { failure } = await fuzzBug(bug, 2000, 1);
    expect(failure?.invariant).toBe(bug.breaks);
    expect(failure.scenario.steps.length).toBeLessThanOrEqual(8);
    expect(failure.isStillRandom).toBe(false);
    expect(await simulate(failure.scenario)).toMatchObject({ violations: [], neverSent: [] });
  });

  it('do not count as caught when they fail in a way that they are not meant to', async () => {
    const { failure } = await fuzzBug({ ...bugNamed('retries-in-a-tight-loop'), breaks: 'own-budget' }, 100, 1);
    expect(failure.invariant).toBe('runaway');
  });

  it('name the nearest for a misspelt one', () => {
    expect(() => bugNamed('bust-ignore')).toThrow(/did you mean "bust-ignored"/);
  });
});
