// Auditing a FIX log, against a bare loop that only splits the same file into fields. Prints a JSON line for each case.
// Usage: node bench/logs.js [MEGABYTES…], by default 100 and 1000. BENCH_ROUNDS sets the rounds; each figure is a median.
// Each size is tried twice: with orders on every line, and with a fixed number of orders and then market data.
import { execFileSync } from 'node:child_process';
import { closeSync, createReadStream, mkdtempSync, openSync, rmSync, statSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LogLedger } from '../dist/harness/logs/audit/ledger.js';
import { summarize } from '../dist/harness/logs/audit/summary.js';
import { frameFix } from '../dist/src/wire/fix/framing.js';
import { formatTime } from '../dist/src/wire/fix/values.js';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const FIXED_ORDERS = 10_000;
const SYMBOLS = ['AAPL', 'MSFT', 'NVDA', 'AMZN'];
// A message is written here as its type and its fields, with spaces between.
const QUOTE = 'W 55=AAPL 268=2 269=0 270=187.49 271=300 269=1 270=187.51 271=200';
const HEARTBEAT = '0';

async function bare(file) {
  let [rest, fields] = ['', 0];
  for await (const chunk of createReadStream(file, 'latin1')) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop();
    for (const line of lines) fields += line.split('\x01').length;
  }
  return { fields };
}

async function ours(file) {
  const { messages, orders, findings } = summarize(await new LogLedger().read([file]));
  if (findings.length > 0) throw new Error(`a healthy log has a finding: ${findings[0].message}`);
  return { messages, orders };
}

/** Yields an order's messages. Of four orders, one fills in two parts, one is replaced and cancelled, and two are cancelled. */
function* traffic(nth) {
  const id = `ORD-${String(nth).padStart(9, '0')}`;
  const order = `55=${SYMBOLS[nth % 4]} 54=${1 + (nth % 2)} 38=200`;
  const terms = `${order} 40=2 44=187.${10 + (nth % 80)}`;
  let part = 0;
  const report = (ids, type, status, quantities) =>
    `8 37=${7e8 + nth} ${ids} 17=EX${nth}-${part++} 150=${type} 39=${status} ${terms} ${quantities} 6=0`;
  yield `D 11=${id} 1=ACCOUNT1 21=1 ${terms} 59=0`;
  yield report(`11=${id}`, 0, 0, '151=200 14=0');
  if (nth % 4 === 0) {
    yield report(`11=${id}`, 'F', 1, '32=100 31=187.5 151=100 14=100');
    yield report(`11=${id}`, 'F', 2, '32=100 31=187.5 151=0 14=200');
    return;
  }
  const latest = nth % 4 === 1 ? `${id}R` : id;
  if (latest !== id) {
    yield `G 11=${latest} 41=${id} ${terms}`;
    yield report(`11=${latest} 41=${id}`, 5, 0, '151=200 14=0');
  }
  yield `F 11=${id}C 41=${latest} ${order}`;
  yield report(`11=${id}C 41=${latest}`, 4, 4, '151=0 14=0');
}

function writeLog(file, bytes, ordersMax) {
  const descriptor = openSync(file, 'w');
  const seqs = { CLIENT: 0, VENUE: 0 };
  for (let [written, nth, atNs] = [0, 0, 0]; written < bytes; ) {
    let text = '';
    while (text.length < 1e6) {
      for (const message of nth < ordersMax ? traffic(nth++) : [QUOTE, QUOTE, QUOTE, HEARTBEAT]) {
        atNs += 250_000;
        const [type, ...body] = message.split(' ');
        const [from, to] = 'DFG'.includes(type) ? ['CLIENT', 'VENUE'] : ['VENUE', 'CLIENT'];
        const time = formatTime(1_704_187_800_000, atNs, 9);
        const header = [`35=${type}`, `49=${from}`, `56=${to}`, `34=${++seqs[from]}`, `52=${time.slice(0, -6)}`];
        if (message !== HEARTBEAT) body.push(`60=${time.slice(0, -6)}`);
        const fields = [...header, ...body].map((field) => field.split('='));
        text += `${time} : ${frameFix({ version: 'FIX.4.4', fields })}\n`;
      }
    }
    written += writeSync(descriptor, text, null, 'latin1');
  }
  closeSync(descriptor);
}

/** Each run has a process of its own, so that the peak is its own. */
function compare(file) {
  const run = (name) => JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), name, file]));
  const rounds = Array.from({ length: ROUNDS }, () => ({ loop: run('bare'), audit: run('ours') }));
  const median = (read) => {
    const sorted = rounds.map(read).sort((a, b) => a - b);
    return Number(sorted[ROUNDS >> 1].toPrecision(3));
  };
  const megabytes = Math.round(statSync(file).size / 1e6);
  return {
    megabytes,
    orders: rounds[0].audit.orders,
    oursMbPerSecond: median(({ audit }) => megabytes / audit.seconds),
    bareMbPerSecond: median(({ loop }) => megabytes / loop.seconds),
    ratio: median(({ loop, audit }) => loop.seconds / audit.seconds),
    cpuRatio: median(({ loop, audit }) => loop.cpuSeconds / audit.cpuSeconds),
    peakMb: median(({ audit }) => audit.peakMb),
  };
}

const words = process.argv.slice(2);
const reader = { bare, ours }[words[0]];
if (reader !== undefined) {
  const [startedMs, before] = [performance.now(), process.cpuUsage()];
  const counts = await reader(words[1]);
  const seconds = (performance.now() - startedMs) / 1000;
  const { user, system } = process.cpuUsage(before);
  const peakMb = process.resourceUsage().maxRSS / 1024;
  console.log(JSON.stringify({ ...counts, seconds, cpuSeconds: (user + system) / 1e6, peakMb }));
} else {
  const sizes = words.length === 0 ? [100, 1000] : words.map(Number);
  if (!sizes.every((megabytes) => megabytes >= 1)) throw new Error('Usage: node bench/logs.js [MEGABYTES…]');
  const folder = mkdtempSync(join(tmpdir(), 'gatesim-bench-'));
  try {
    for (const ordersMax of [Number.POSITIVE_INFINITY, FIXED_ORDERS]) {
      for (const megabytes of sizes) {
        const file = join(folder, 'session.log');
        writeLog(file, megabytes * 1e6, ordersMax);
        console.log(JSON.stringify(compare(file)));
      }
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
