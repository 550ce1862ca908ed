import { InputError } from '../formats/input-error.js';
import { inOrder } from '../process/runner.js';
import { type SliceRunner, sliceOf, WHOLE } from './execute.js';
import { assignmentsOf, type Cell } from './grid.js';
import { interleave } from './merge.js';
import { placeOf, runCount } from './plan.js';
import type { CheckedPlan } from './preflight.js';
import type { RunLog } from './run-log.js';
import { isSameReading, type Reading, type Slice } from './slice.js';

const SAMPLE_SHARE = 0.1;
const [SAMPLE_RUNS_LEAST, SAMPLE_RUNS_MAX] = [64, 1000];

/**
 * Checks runs that were done elsewhere, by a shard or a worker, against the gateway as it is here and now. It is for a
 * gateway that may read more than its fingerprint covers. A run that comes out differently is an `InputError`.
 */
export class RunRepeater {
  private readonly repeated = new Set<number>();

  /** `runner` runs on this machine. `advice` is what to do about a difference. */
  constructor(
    private readonly plan: CheckedPlan,
    private readonly logs: readonly RunLog[],
    private readonly runner: SliceRunner,
    private readonly advice: (log: RunLog) => string,
  ) {}

  get count(): number {
    return this.repeated.size;
  }

  /** Repeats each shard's first run, and one run from each of many equal parts of the sweep. */
  repeatSample(): Promise<void> {
    const total = runCount(this.plan);
    const size = Math.min(total, SAMPLE_RUNS_MAX, Math.max(SAMPLE_RUNS_LEAST, Math.ceil(total * SAMPLE_SHARE)));
    const startOf = (part: number): number => Math.floor((part * total) / size);
    // The offset changes from part to part, so that the sample does not keep to one seed or one shard.
    const runOf = (part: number): number => startOf(part) + (part % (startOf(part + 1) - startOf(part)));
    const sample = new Set(Array.from({ length: size }, (_, part) => runOf(part)));
    return this.repeat((run) => run < this.logs.length || sample.has(run));
  }

  repeatCell(cell: Cell): Promise<void> {
    return this.repeat((run) => placeOf(this.plan, run).cell === cell);
  }

  private async repeat(isWanted: (run: number) => boolean): Promise<void> {
    const { plan, logs, repeated } = this;
    const underWay: { run: number; saved: Reading }[] = [];
    function* slices(): Generator<Slice> {
      let next = 0;
      for (const saved of interleave(plan, logs)) {
        const run = next++;
        if (!isWanted(run) || repeated.has(run)) continue;
        underWay.push({ run, saved });
        yield sliceOf(plan, WHOLE, run, run + 1);
      }
    }
    for await (const { readings } of inOrder(slices(), this.runner)) {
      const { run, saved } = underWay.shift() as (typeof underWay)[number];
      if (!isSameReading(readings[0], saved)) throw this.difference(run);
      repeated.add(run);
    }
  }

  private difference(run: number): InputError {
    const { plan, logs } = this;
    const { cell, scenario, seed } = placeOf(plan, run);
    const name = [plan.sources[scenario]?.file, ...assignmentsOf(plan.axes, cell), `seed ${seed}`].join(' ');
    return new InputError(
      `a run gives another result when it is repeated here: ${name}\n` +
        `the gateway reads something that differs, or is not deterministic; ${this.advice(logs[run % logs.length] as RunLog)}`,
    );
  }
}
