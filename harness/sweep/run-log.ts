import { appendFileSync, closeSync, existsSync, openSync, readSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { InputError } from '../formats/input-error.js';
import { writeOutput } from '../report/write-file.js';
import { METRIC_NAMES } from '../scenario/metric-names.js';
import { digest } from '../work/identity.js';
import { execute, runNumber, runsIn, type Shard, type SliceRunner, sliceOf } from './execute.js';
import type { CheckedPlan } from './preflight.js';
import { isSameReading, type Reading } from './slice.js';

const LOG_VERSION = 1;
const LINE_LENGTH_MAX = 1 << 16;
const SUM_LENGTH = 8;

export const LOG_NAME = /^sweep-(?<fingerprint>[0-9a-f]+)\.(?<index>\d+)-of-(?<count>\d+)\.log$/;

export function logName(fingerprint: string, { index, count }: Shard): string {
  return `sweep-${fingerprint}.${index}-of-${count}.log`;
}

/**
 * A shard's readings on disk: what an interrupted sweep resumes from, and what a merge reads. After a header, each
 * line is one run, behind a checksum that ties it to its sweep and its place.
 */
export class RunLog {
  private readonly header: string;

  constructor(
    readonly plan: CheckedPlan,
    readonly shard: Shard,
    readonly file: string,
  ) {
    const { fingerprint } = plan;
    this.header = JSON.stringify({ format: 'gatesim-sweep', version: LOG_VERSION, fingerprint, shard });
  }

  static in(folder: string, plan: CheckedPlan, shard: Shard): RunLog {
    return new RunLog(plan, shard, join(folder, logName(plan.fingerprint, shard)));
  }

  /**
   * Keeps what is sound of an earlier attempt, if the fingerprint covers the whole gateway, or else starts the file.
   * Returns how many runs it found, and how many it kept.
   */
  async open(runner: SliceRunner, isFresh: boolean): Promise<{ found: number; kept: number }> {
    let [count, bytes, last] = [0, this.header.length + 1, undefined as Reading | undefined];
    for (const line of existsSync(this.file) ? this.soundLines() : []) {
      count++;
      bytes += Buffer.byteLength(line) + 1;
      last = parseLine(line);
    }
    if (last !== undefined && !isFresh && this.plan.unseen === null) {
      // No fingerprint shows that a gateway is deterministic, so the last run is done again.
      const [again] = (await runner.run(sliceOf(this.plan, this.shard, count - 1, count))).readings;
      if (isSameReading(again, last)) {
        truncateSync(this.file, bytes);
        return { found: count, kept: count };
      }
    }
    writeOutput(this.file, 'sweep log', `${this.header}\n`);
    return { found: count, kept: 0 };
  }

  /** Does the runs that follow the first `done`. */
  async fill(runner: SliceRunner, done: number, onProgress: (done: number) => void): Promise<void> {
    let nth = done;
    for await (const { readings } of execute(this.plan, runner, this.shard, done)) {
      const lines = readings.map(({ traceHash, violations, values }) => {
        const text = JSON.stringify([traceHash, violations, values]);
        return `${this.sumOf(text, nth++)} ${text}\n`;
      });
      appendFileSync(this.file, lines.join(''));
      onProgress(nth);
    }
  }

  /** All of the shard's readings. It is an error if any is missing. */
  *readings(): Generator<Reading> {
    let count = 0;
    for (const line of this.soundLines()) {
      count++;
      yield parseLine(line);
    }
    const total = runsIn(this.plan, this.shard);
    if (count < total)
      throw new InputError(`${this.file}: unfinished or damaged after ${count} of ${total} runs; run that shard again`);
  }

  private *soundLines(): Generator<string> {
    let nth = -1;
    for (const line of linesOf(this.file)) {
      const isSound = nth < 0 ? line === this.header : line.startsWith(this.sumOf(line.slice(SUM_LENGTH + 1), nth));
      if (!isSound) return;
      if (nth++ >= 0) yield line;
    }
  }

  private sumOf(text: string, nth: number): string {
    return digest([`${this.plan.fingerprint} ${runNumber(this.shard, nth)} ${text}`]).slice(0, SUM_LENGTH);
  }
}

function parseLine(line: string): Reading {
  const [traceHash, violations, values] = JSON.parse(line.slice(SUM_LENGTH + 1));
  // An earlier release may have had fewer metrics.
  return { traceHash, violations, values: METRIC_NAMES.map((_, column) => values[column] ?? null) };
}

/** Whole lines only: a last one that was cut short is left out. */
function* linesOf(file: string): Generator<string> {
  const descriptor = openSync(file, 'r');
  const [buffer, decoder] = [Buffer.alloc(LINE_LENGTH_MAX), new StringDecoder()];
  try {
    for (let rest = ''; rest.length <= LINE_LENGTH_MAX; ) {
      const size = readSync(descriptor, buffer);
      if (size === 0) return;
      const lines = (rest + decoder.write(buffer.subarray(0, size))).split('\n');
      rest = lines.pop() as string;
      yield* lines;
    }
  } finally {
    closeSync(descriptor);
  }
}
