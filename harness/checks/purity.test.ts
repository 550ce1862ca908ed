import { expect, it } from 'vitest';
import { BUGS } from '../bugs/catalogue.js';
import { scenariosOf } from '../fuzz/batch.js';
import { targetFor } from '../fuzz/target-for.js';
import { BUNDLED_GATEWAY } from '../nodes/subject.js';
import { simulate } from '../simulate/simulate.js';
import { INVARIANTS } from './all-invariants.js';

const target = await targetFor(BUNDLED_GATEWAY, {});
const isShort = ({ steps, strategy }) =>
  strategy === undefined && steps.length <= 40 && steps.every(({ times = 1, rate }) => times <= 5 && !rate);
const scenarios = scenariosOf({ target, seed: 1, index: 0, runs: 99 })
  .filter(isShort)
  .map((scenario) => ({ ...scenario, maxEvents: 600 }));

/** For each invariant, the first planted bug that breaks it. */
const bugs = INVARIANTS.map(({ id }) => BUGS.find(({ breaks }) => breaks === id));

it.each(
  [...Array(5).fill({ name: 'the bundled gateway', subject: BUNDLED_GATEWAY }), ...bugs].map((bug, index) => ({
    ...bug,
    index,
  })),
)(
  'no invariant changes run $index of $name, or what another invariant finds',
  async ({ subject: gateway, breaks, index }) => {
    const run = (scenario, invariants) => simulate(scenario, { gateway, invariants, assertsSums: true });
    // A run in which the bug shows is the one in which its invariant could steer.
    let [scenario, whole] = [];
    for (scenario of [...scenarios, ...scenarios].slice(index, index + (breaks === undefined ? 1 : 10))) {
      whole = await run(scenario, INVARIANTS);
      if (!whole.ok) break;
    }
    for (const removed of [INVARIANTS, ...INVARIANTS.map((invariant) => [invariant])]) {
      const { traceHash, metrics, violations } = await run(
        scenario,
        INVARIANTS.filter((each) => !removed.includes(each)),
      );
      const others = ({ invariant }) => !removed.some(({ id }) => id === invariant);
      expect({ traceHash, metrics, violations: violations.filter(others) }).toEqual({
        traceHash: whole.traceHash,
        metrics: whole.metrics,
        violations: whole.violations.filter(others),
      });
    }
  },
);
