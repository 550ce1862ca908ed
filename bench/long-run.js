// One `gatesim run` in this process, timed from the process's start, with its peak memory.
// Usage: node bench/long-run.js quoter ORDERS [FLAG…]   or   node bench/long-run.js busts COUNT
import fs, { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// The command sends to stderr whatever else is written to stdout, so the real function is taken first.
const { writeSync } = fs;
const [kind, count, ...flags] = process.argv.slice(2);
const out = mkdtempSync(join(tmpdir(), 'gatesim-bench-'));
const busts = join(out, 'busts.yaml');
writeFileSync(
  busts,
  `steps:
  - { at: 0s, new: { id: A, side: buy, qty: ${count}, price: 99.99 } }
  - { at: 1ms, times: ${count}, every: 10us, fill: { id: A, qty: 1 } }
  - { at: 1min, times: ${count}, every: 10us, bust: { id: A } }`,
);
const scenario = kind === 'busts' ? [busts] : ['scenarios/basics/quoter.yaml', '--set', `strategy.orders=${count}`];

process.argv.splice(2, Infinity, 'run', ...scenario, '--out', out, ...flags);
process.on('exit', () => {
  const peakMb = process.resourceUsage().maxRSS / 1024;
  writeSync(1, JSON.stringify({ ms: performance.now(), peakMb }));
  rmSync(out, { recursive: true });
});
await import('../bin/gatesim.js');
