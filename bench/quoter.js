// The quoter scenario, with the session, the drop copy, every invariant and the trace hash.
// Usage: node bench/quoter.js ORDERS [warm]

import { tuneForLongRuns } from '../dist/harness/process/tune-engine.js';
import { readScenario } from '../dist/harness/scenario/read.js';
import { simulate } from '../dist/harness/simulate/simulate.js';

const orders = Number(process.argv[2]);
const scenario = readScenario('scenarios/basics/quoter.yaml', [{ path: 'strategy.orders', value: orders }]);

// As `gatesim run` does for a scenario with a strategy.
tuneForLongRuns();

// A short run would otherwise mostly measure the compiler, and flatter the long one beside it.
if (process.argv[3] === 'warm') for (let round = 0; round < 2; round++) await simulate(scenario);

const startedMs = performance.now();
const { ok, violations } = await simulate(scenario);
const perSecond = (1000 * orders) / (performance.now() - startedMs);
if (!ok) throw new Error(violations[0].message);
console.log(JSON.stringify({ perSecond, peakMb: process.resourceUsage().maxRSS / 1024 }));
