import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { BUNDLED_GATEWAY } from '../../nodes/subject.js';
import { FAULT_KINDS } from '../../profiles/profile.js';
import { problemsOf } from '../../scenario/check.js';
import { featuresOf } from '../../scenario/features.js';
import { parseScenario } from '../../scenario/parse.js';
import { profileOf } from '../../scenario/resolve.js';
import { VERBS, verbOf } from '../../scenario/scenario.js';
import { formatScenario } from '../../scenario/write.js';
import { aimAt } from '../aim.js';
import { scenariosOf } from '../batch.js';
import { enduranceScenarios } from './endurance.js';

const target = await aimAt(BUNDLED_GATEWAY, {});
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

  const many = sample({}, 1000);
  const orders = many.flatMap(({ steps }) => steps.flatMap((step) => step.new ?? []));

  it.each([
    ['a limit of 0', ({ gateway }) => gateway.maxLong === 0],
    ['a limit of 1', ({ gateway }) => gateway.maxShort === 1],
    ['a limit over 32 bits', ({ gateway }) => gateway.maxLong > 2 ** 32],
    ['a burst of 1', ({ gateway }) => gateway.burst === 1],
    ['a resend cap of 1', ({ venue }) => venue.resendMax === 1],
    ['a throttle of 1', ({ venue }) => profileOf(venue).throttle[0]?.limit === 1],
    ['an outage of minutes', ({ steps }) => steps.some(({ disconnect }) => disconnect?.for > 120e9)],
    ['crashes in a row', ({ steps }) => steps.some(({ crash, times }) => crash && times === 2)],
    ...['login', 'resend', 'query', 'answer'].map((phase) => [
      `a crash at the ${phase} of a recovery`,
      ({ steps }) => steps.some(({ on, crash }) => crash && (on?.request ?? on?.report) === phase),
    ]),
  ])('include %s', (_, has) => {
    expect(many.some(has)).toBe(true);
  });

  it.each([
    ['a price below a cent', ({ price }) => price > 0 && price < 100],
    ['a price of 0', ({ price }) => price === 0],
    ['a negative price', ({ price }) => price < 0],
    ['a price over 32 bits', ({ price }) => price > 2 ** 32],
    ['the largest quantity', ({ qty }) => qty === 1e9],
    ['a long name', ({ id }) => id.length > 128],
    ['a name that is not ASCII', ({ id }) => /[^ -~]/.test(id)],
    ['a long symbol', ({ symbol }) => symbol?.length > 20],
  ])('have an order with %s', (_, has) => {
    expect(orders.some(has)).toBe(true);
  });

  it('include, in the default campaign, enough orders to wrap 16 bits and enough idle time to wrap 32', () => {
    const long = Array.from({ length: 50 }, (_, index) => enduranceScenarios(target, index))
      .filter(Boolean)
      .map((arbitrary) => fc.sample(arbitrary, { seed: 1, numRuns: 1 })[0]);
    const steps = long.flatMap((scenario) => scenario.steps);
    expect(long.flatMap((scenario) => [...problemsOf(scenario)])).toEqual([]);
    expect(steps.some((step) => step.new && step.times > 2 ** 16)).toBe(true);
    expect(steps.some(({ at }) => at > 2 ** 32 * 1e6)).toBe(true);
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
      `"0192c7b6aef0a90b"`,
    );
  });
});
