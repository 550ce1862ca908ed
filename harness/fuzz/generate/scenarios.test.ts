import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { problemsOf } from '../../scenario/check.js';
import { parseScenario } from '../../scenario/parse.js';
import { profileOf } from '../../scenario/resolve.js';
import { VERBS, verbOf } from '../../scenario/scenario.js';
import { formatScenario } from '../../scenario/write.js';
import { FAULT_KINDS } from '../../venue/profiles/profile.js';
import { featuresOf } from '../../world/features.js';
import { BUNDLED } from '../../world/subject.js';
import { aimAt } from '../aim.js';
import { scenariosOf } from '../batch.js';

const target = await aimAt(BUNDLED, {});
const sample = (changes = {}, runs = 300) =>
  scenariosOf({ target: { ...target, ...changes }, seed: 1, index: 0, runs });
const all = sample();

describe('generated scenarios', () => {
  it('are valid, so each has only the faults that its profile allows', () => {
    expect(all.flatMap((scenario) => [...problemsOf(scenario)])).toEqual([]);
  });

  it('come back the same from a file', () => {
    for (const scenario of all.slice(0, 20)) {
      expect(parseScenario(parse(formatScenario(scenario)))).toEqual({ version: 1, ...scenario });
    }
  });

  it('use every verb and profile, at about 50 steps each', () => {
    const steps = all.flatMap((scenario) => scenario.steps);
    expect(new Set(steps.map(verbOf))).toEqual(new Set(VERBS.filter((verb) => verb !== 'expect')));
    expect(new Set(all.map(({ venue }) => venue.profile)).size).toBe(7);
    expect(steps.length / all.length).toBeGreaterThan(40);
  });

  it('differ in their mix of faults', () => {
    const mixOf = ({ steps }) => FAULT_KINDS.filter((kind) => steps.some((step) => step[kind])).join();
    expect(new Set(all.map(mixOf)).size).toBeGreaterThan(100);
  });

  it('take limits and caps down to 2', () => {
    expect(all.some(({ gateway }) => gateway.maxLong === 2)).toBe(true);
    expect(all.some(({ venue }) => venue.resendMax === 2)).toBe(true);
    expect(all.some(({ venue }) => profileOf(venue).throttle[0]?.limit === 2)).toBe(true);
  });

  it('ask nothing of a gateway that it does not declare', () => {
    for (const scenario of sample({ declares: {} }, 100)) {
      expect([...featuresOf(scenario)]).toEqual([]);
      expect(scenario.gateway.maxLong).toBeUndefined();
      expect(Object.keys(scenario.venue)).not.toEqual(expect.arrayContaining(['replaceQty']));
      expect(scenario.venue.throttle).toBeUndefined();
    }
  });

  it('keep what is fixed', () => {
    const fixed = { gateway: { maxLong: 500, rate: 7 }, venue: { replaceQty: 'remaining' }, network: { toVenue: 5 } };
    for (const scenario of sample({ fixed }, 50)) expect(scenario).toMatchObject(fixed);
  });

  it('are pinned for a seed', () => {
    expect(createHash('sha256').update(JSON.stringify(all)).digest('hex').slice(0, 16)).toMatchInlineSnapshot(
      `"b5d9021568730731"`,
    );
  });
});
