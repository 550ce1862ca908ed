import { InputError } from '../formats/input-error.js';
import { inOrder } from '../process/runner.js';
import { type SliceRunner, sliceOf, WHOLE_SWEEP } from './execute.js';
import { assignmentsOf, type Cell } from './grid.js';
import { recordsOf } from './merge.js';
import { runCount, runIdOf } from './plan.js';
import type { CheckedPlan } from './preflight.js';
import type { RunLog } from './run-log.js';
import { isSameRecord, type RunRecord, type Slice } from './slice.js';

const SAMPLE_SHARE = 0.1;
const [SAMPLE_RUNS_MIN, SAMPLE_RUNS_MAX] = [64, 1000];

/**
 * Repeats runs that a shard or a worker did, with the gateway on this machine. That is needed for a gateway that may
 * read more than its fingerprint covers. A run that comes out differently is an `InputError`.
 */
export class RunRepeater {
  /** The numbers of the runs that have been repeated. */
  readonly repeated = new Set<number>();

  /** `runner` runs on this machine. `advice` is what to do about a difference. */
  constructor(
    private readonly plan: CheckedPlan,
    private readonly logs: readonly RunLog[],
    private readonly runner: SliceRunner,
    private readonly advice: (log: RunLog) => string,
  ) {}

  /** Repeats each shard's first run, and one run from each of many equal parts of the sweep. */
  repeatSample(): Promise<void> {
    const total = runCount(this.plan);
    const size = Math.min(total, SAMPLE_RUNS_MAX, Math.max(SAMPLE_RUNS_MIN, Math.ceil(total * SAMPLE_SHARE)));
    const startOf = (part: number): number => Math.floor((part * total) / size);
    // The offset changes from part to part, so that the sample does not keep to one seed or one shard.
    const runOf = (part: number): number => startOf(part) + (part % (startOf(part + 1) - startOf(part)));
    const sample = new Set(Array.from({ length: size }, (_, part) => runOf(part)));
    return this.repeat((run) => run < this.logs.length || sample.has(run));
  }

  repeatCell(cell: Cell): Promise<void> {
    return this.repeat((run) => runIdOf(this.plan, run).cell === cell);
  }

  private async repeat(isWanted: (run: number) => boolean): Promise<void> {
    const { plan, logs, repeated } = this;
    const underWay: { run: number; saved: RunRecord }[] = [];
    function* slices(): Generator<Slice> {
      let next = 0;
      for (const saved of recordsOf(plan, logs)) {
        const run = next++;
        if (!isWanted(run) || repeated.has(run)) continue;
        underWay.push({ run, saved });
        yield sliceOf(plan, WHOLE_SWEEP, run, run + 1);
      }
    }
    for await (const { records } of inOrder(slices(), this.runner)) {
      const { run, saved } = underWay.shift() as (typeof underWay)[number];
      if (!isSameRecord(records[0], saved)) throw this.difference(run);
      repeated.add(run);
    }
  }

  private difference(run: number): InputError {
    const { plan, logs } = this;
    const { cell, scenario, seed } = runIdOf(plan, run);
    const name = [plan.sources[scenario]?.file, ...assignmentsOf(plan.axes, cell), `seed ${seed}`].join(' ');
    return new InputError(
      `a run gives another result when it is repeated here: ${name}\n` +
        `the gateway reads a file or a variable that differs here, or is not deterministic; ${this.advice(logs[run % logs.length] as RunLog)}`,
    );
  }
}
