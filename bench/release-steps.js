// Counts the steps that release 0.1.0's default campaign performs, which it does not print. Run it in the release's folder.
// A step that found nothing to act on is counted too, which can only flatter the release.
// Usage: node release-steps.js RUNS [GATEWAY]
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const load = (path) => import(pathToFileURL(resolve('dist/harness', path)));
const { aimAt } = await load('fuzz/aim.js');
const { BATCH_RUNS, scenariosOf } = await load('fuzz/batch.js');
const { loadSubject } = await load('adapters/load-subject.js');

const gateway = await loadSubject(process.argv[3]);
const target = await aimAt(gateway, {});
let performedSteps = 0;
for (let index = 0; index < Number(process.argv[2]) / BATCH_RUNS; index++)
  for (const { steps } of scenariosOf({ target, seed: 1, index, runs: BATCH_RUNS }))
    for (const { times = 1 } of steps) performedSteps += times;
await gateway.close?.();
console.log(JSON.stringify({ performedSteps }));
