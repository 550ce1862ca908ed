import { describe, expect, it } from 'vitest';
import { aimAt } from '../fuzz/aim.js';
import { type Batch, runBatch } from '../fuzz/batch.js';
import { runCampaign } from '../fuzz/campaign.js';
import { fuzz } from '../fuzz/library.js';
import { INVARIANT_NAMES } from '../invariants/judge.js';
import { inThisThread } from '../work/runner.js';
import { simulate } from '../world/simulate.js';
import { BUGS, bugNamed } from './catalogue.js';

describe('the planted bugs', () => {
  it('break every invariant between them', () => {
    expect(new Set(BUGS.map(({ breaks }) => breaks))).toEqual(new Set(INVARIANT_NAMES));
  });

  it.each(BUGS)('$name is caught, and shrunk to what the bundled gateway passes', async ({ subject, breaks }) => {
    const { failure } = await fuzz(subject, { runs: 2000, seed: 1 });
    expect(failure.scenario.steps.length).toBeLessThanOrEqual(8);
    expect(failure.isStillRandom).toBe(false);
    expect((await simulate(failure.scenario)).violations).toEqual([]);
    if (failure.result.violations.some(({ invariant }) => invariant === breaks)) return;

    const waive = Object.fromEntries(
      INVARIANT_NAMES.filter((name) => name !== breaks).map((name) => [name, 'not the one']),
    );
    const { find } = await runCampaign(
      { target: await aimAt(subject, {}), seed: 1, runs: 2000, waive },
      inThisThread((batch: Batch) => runBatch(batch, subject)),
    );
    expect(find?.violation.invariant).toBe(breaks);
  });

  it('name the nearest for a misspelt one', () => {
    expect(() => bugNamed('bust-ignore')).toThrow(/did you mean "bust-ignored"/);
  });
});
