// Runs gatesim and its baselines in turn, each in a process of its own, and prints the ratios of their medians.
// Usage: npm run bench [-- SECTION…]
import { spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { table } from '../dist/harness/formats/text.js';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const PYTHON = process.env.BENCH_PYTHON ?? 'python3';
const ROOT = fileURLToPath(new URL('..', import.meta.url));

function run(command, ...words) {
  const { status, stdout, stderr, error } = spawnSync(command, words.map(String), { cwd: ROOT, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${command} ${words.join(' ')} failed: ${error ?? stderr}`);
  return stdout;
}

const node = (...words) => JSON.parse(run(process.execPath, ...words));

function wallMs(...words) {
  const startedMs = performance.now();
  run(process.execPath, ...words);
  return { ms: performance.now() - startedMs };
}

/** Takes each measurement in turn, round after round, so that a slow spell of the machine falls on all of them. */
function medians(measurements, rounds = ROUNDS) {
  const entries = Object.entries(measurements);
  const results = Array.from({ length: rounds }, () => entries.map(([, measure]) => measure()));
  const median = (index, field) => results.map((round) => round[index][field]).sort((a, b) => a - b)[rounds >> 1];
  const medianOf = (index) =>
    Object.fromEntries(Object.keys(results[0][index]).map((field) => [field, median(index, field)]));
  return Object.fromEntries(entries.map(([name], index) => [name, medianOf(index)]));
}

const whole = (value) => Math.round(value).toLocaleString('en-US');
const times = (ratio) => `${ratio.toFixed(2)}×`;

const SECTIONS = {
  quoter() {
    const hasSimpy = spawnSync(PYTHON, ['-c', 'import simpy']).status === 0;
    const { ours, short, bare, simpy } = medians({
      ours: () => node('bench/quoter.js', 1_000_000),
      short: () => node('bench/quoter.js', 100_000, 'warm'),
      bare: () => node('bench/baselines/bare_loop.mjs'),
      ...(hasSimpy && { simpy: () => JSON.parse(run(PYTHON, 'bench/baselines/simpy_loop.py')) }),
    });
    const against = (name, rate) => [`  against ${name}`, `${whole(rate)} orders/s`, times(ours.perSecond / rate)];
    return [
      ['quoter, 1 million orders', `${whole(ours.perSecond)} orders/s`, `${whole(ours.peakMb)} MB`],
      simpy ? against('SimPy', simpy.orders_per_s) : ['  against SimPy', 'set BENCH_PYTHON to a Python with simpy', ''],
      against('the bare loop', bare.orders_per_s),
      ['  time an order, over that at 100,000', '', times(short.perSecond / ours.perSecond)],
    ];
  },
  long() {
    const { million, long } = medians(
      { million: () => node('bench/quoter.js', 1e6), long: () => node('bench/quoter.js', 1e7) },
      1,
    );
    return [
      ['quoter, 10 million orders', `${whole(long.perSecond)} orders/s`, `${whole(long.peakMb)} MB`],
      ['  time an order, over that at 1 million', '', times(million.perSecond / long.perSecond)],
    ];
  },
  gateway() {
    const { few, many } = medians({
      few: () => node('bench/gateway-alone.js', 10),
      many: () => node('bench/gateway-alone.js', 100_000),
    });
    return [
      ['gateway alone, 10 open orders', `${whole(few.stepNs)} ns, ${whole(few.stepBytes)} bytes a step`, ''],
      [
        '  100,000 open orders',
        `${whole(many.stepNs)} ns, ${whole(many.stepBytes)} bytes a step`,
        times(many.stepNs / few.stepNs),
      ],
    ];
  },
  fuzz() {
    const { ours, bare } = medians({
      ours: () => node('bench/fuzz.js', 'run'),
      bare: () => node('bench/fuzz.js', 'generate'),
    });
    return [
      [`fuzz, ${whole(ours.stepsEach)} steps a scenario`, `${whole(ours.perSecond)} scenarios/s`, ''],
      [
        '  against generating them alone',
        `${whole(bare.perSecond)} scenarios/s`,
        times(ours.perSecond / bare.perSecond),
      ],
    ];
  },
  sweep() {
    const { runs, oneWorkerSeconds, speedUp, fewRuns, fewRunsPeakMiB, manyRuns, manyRunsPeakMiB } =
      node('bench/sweep.js');
    return [
      [`sweep, ${whole(runs)} runs on one worker`, `${oneWorkerSeconds.toFixed(1)} s`, ''],
      ['  two workers against one', '', times(speedUp)],
      [`  memory at ${whole(fewRuns)} runs`, `${fewRunsPeakMiB} MB`, ''],
      [`  memory at ${whole(manyRuns)} runs`, `${manyRunsPeakMiB} MB`, times(manyRunsPeakMiB / fewRunsPeakMiB)],
    ];
  },
  logs() {
    const cases = run(process.execPath, 'bench/logs.js').trim().split('\n').map(JSON.parse);
    return cases.map(({ megabytes, orders, oursMbPerSecond, ratio, peakMb }) => [
      `audit, ${whole(megabytes)} MB with ${whole(orders)} orders`,
      `${whole(oursMbPerSecond)} MB/s in ${whole(peakMb)} MB`,
      `${times(ratio)} the bare loop`,
    ]);
  },
  startup() {
    const measurements = {
      ours: () => wallMs('bin/gatesim.js', 'run', 'scenarios/basics/token-bucket.yaml'),
      bare: () => wallMs('-e', 0),
    };
    const { ours, bare } = medians(measurements, 11);
    return [['run, one small file', `${whole(ours.ms)} ms`, `${whole(ours.ms - bare.ms)} ms over node`]];
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
const unknown = chosen.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown !== undefined) throw new Error(`no section "${unknown}"; there are ${Object.keys(SECTIONS).join(', ')}`);
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of chosen) console.log(`\n${table(SECTIONS[name](), [0]).join('\n')}`);
