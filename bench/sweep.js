// How a sweep scales: two workers against one, and peak memory as the runs grow tenfold. Prints one line of JSON.
// Usage: node bench/sweep.js [seconds that one worker should take, default 20]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const targetSeconds = Number(process.argv[2] ?? 20);
const BIN = fileURLToPath(new URL('../bin/gatesim.js', import.meta.url));
const CELLS = 40;
const [PILOT_SEEDS, MEMORY_SEEDS] = [5, 250];
const PRINT_PEAK = `import { isMainThread } from 'node:worker_threads';
if (isMainThread) process.on('exit', () => console.error('peakKiB', process.resourceUsage().maxRSS));`;
const SCENARIO = `
duration: 10s
network: { toVenue: { exponential: 1ms }, fromVenue: 100us }
gateway: { maxLong: 500, maxShort: 500 }
strategy: { kind: quoter, qty: 10, side: both, hold: { exponential: 2ms } }
market: { rate: 50, qty: 10, side: both }
`;

const folder = mkdtempSync(join(tmpdir(), 'gatesim-bench-'));

/** The whole command is timed, from its start to its report. */
function sweep(workers, seeds, duration = '10s') {
  const node = ['--import', `data:text/javascript,${encodeURIComponent(PRINT_PEAK)}`, BIN];
  const grid = ['--vary', `gateway.rate=100..${100 * CELLS}:100`, '--set', `duration=${duration}`];
  const flags = ['--maximize', 'sent', '--seeds', `${seeds}`, '--workers', `${workers}`];
  const startMs = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [...node, 'sweep', 'quoter.yaml', ...grid, ...flags], {
    cwd: folder,
    encoding: 'utf8',
  });
  const seconds = (performance.now() - startMs) / 1000;
  if (status !== 0) throw new Error(`the sweep exited with ${status}: ${stderr}`);
  const peakMiB = Math.round(Number(/peakKiB (\d+)/.exec(stderr)[1]) / 1024);
  return { runs: CELLS * seeds, seconds, peakMiB, csv: readFileSync(join(folder, 'reports/results.csv')) };
}

try {
  writeFileSync(join(folder, 'quoter.yaml'), SCENARIO);
  // The difference between two pilots leaves out start-up and warm-up.
  const [short, long] = [sweep(1, PILOT_SEEDS), sweep(1, 3 * PILOT_SEEDS)];
  const secondsPerSeed = (long.seconds - short.seconds) / (2 * PILOT_SEEDS);
  const seeds = Math.max(1, PILOT_SEEDS + Math.round((targetSeconds - short.seconds) / secondsPerSeed));
  const [one, two] = [sweep(1, seeds), sweep(2, seeds)];
  if (!one.csv.equals(two.csv)) throw new Error('two workers gave other results than one');
  const [few, many] = [sweep(2, MEMORY_SEEDS, '10ms'), sweep(2, 10 * MEMORY_SEEDS, '10ms')];
  console.log(
    JSON.stringify({
      runs: one.runs,
      oneWorkerSeconds: one.seconds,
      twoWorkersSeconds: two.seconds,
      speedUp: one.seconds / two.seconds,
      fewRuns: few.runs,
      fewRunsPeakMiB: few.peakMiB,
      manyRuns: many.runs,
      manyRunsPeakMiB: many.peakMiB,
      memoryGrowth: many.peakMiB / few.peakMiB,
    }),
  );
} finally {
  rmSync(folder, { recursive: true, force: true });
}
