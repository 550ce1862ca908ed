import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { PROFILE_NAMES } from '../venue/profiles/built-in.js';
import { simulate } from '../world/simulate.js';
import { problemsOf } from './check.js';
import { findScenarioFiles, readScenario } from './read.js';

const root = fileURLToPath(new URL('../../scenarios', import.meta.url));
const bundled = findScenarioFiles([root]).map((file) => ({
  path: relative(root, file).replaceAll('\\', '/'),
  scenario: readScenario(file),
}));

describe('the bundled scenarios', () => {
  it('pass, use every step, and keep their trace hashes (renew with vitest -u)', async () => {
    let hashes = '';
    for (const { path, scenario } of bundled) {
      const { violations, idleSteps, traceHash } = await simulate(scenario);
      expect.soft({ path, violations, idleSteps }).toEqual({ path, violations: [], idleSteps: [] });
      hashes += `${traceHash} ${path}\n`;
    }
    await expect(hashes).toMatchFileSnapshot('testing/trace-hashes.txt');
  });

  it.each(PROFILE_NAMES)('break no invariant when their steps are played on %s', async (profile) => {
    let playedCount = 0;
    for (const { path, scenario } of bundled.filter(({ scenario }) => scenario.strategy === undefined)) {
      const steps = scenario.steps.filter((step) => !step.expect).map(({ result: _result, ...step }) => step);
      const moved = { gateway: scenario.gateway, network: scenario.network, venue: { profile }, steps };
      if ([...problemsOf(moved)].length > 0) continue;
      playedCount++;
      expect.soft({ path, violations: (await simulate(moved)).violations }).toEqual({ path, violations: [] });
    }
    expect(playedCount).toBeGreaterThan(30);
  });
});
