// Holds the build to the pinned trace hashes, on whichever Node runs this.
import { readFileSync } from 'node:fs';
import { readScenario, simulate } from '../dist/harness/index.js';

const pinned = readFileSync('harness/scenario/testing/trace-hashes.txt', 'utf8').trim().split('\n');
const moved = [];
for (const [hash, path] of pinned.map((line) => line.split(' '))) {
  const { traceHash } = await simulate(readScenario(`scenarios/${path}`));
  if (traceHash !== hash) moved.push(path);
}
console.log(`Node ${process.version}: ${pinned.length - moved.length} of ${pinned.length} trace hashes hold`);
if (moved.length > 0) throw new Error(`these have moved: ${moved.join(', ')}`);
