import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Ajv } from 'ajv';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { PROFILE_NAMES } from '../profiles/built-in.js';
import { simulate } from '../simulate/simulate.js';
import { problemsOf } from './check.js';
import { scenarioJsonSchema } from './json-schema.js';
import { parseScenario } from './parse.js';
import { findScenarioFiles, readScenario } from './read.js';
import { formatScenario } from './write.js';

const root = fileURLToPath(new URL('../../scenarios', import.meta.url));
const bundled = findScenarioFiles([root]).map((file) => ({
  path: relative(root, file).replaceAll('\\', '/'),
  data: parse(readFileSync(file, 'utf8')),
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

  it('read the same after being written out', () => {
    for (const { scenario } of bundled)
      expect(parseScenario(parse(formatScenario(scenario)))).toEqual({ version: 1, ...scenario });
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

describe('scenario.schema.json', () => {
  const schema = JSON.parse(readFileSync(new URL('../../scenario.schema.json', import.meta.url), 'utf8'));
  const validate = new Ajv({ strict: false }).compile(schema);

  it('is up to date (renew with npm run schema)', () => {
    expect(schema).toEqual(JSON.parse(JSON.stringify(scenarioJsonSchema())));
  });

  it('accepts every bundled scenario', () => {
    expect(bundled.filter(({ data }) => !validate(data)).map(({ path }) => path)).toEqual([]);
  });

  it.each(['gatway: {}', 'venue: { profile: fxi }', 'duration: 5', 'steps: [{ at: 0, trade: { side: up, qty: 1 } }]'])(
    'refuses %s',
    (text) => expect(validate(parse(text))).toBe(false),
  );
});
