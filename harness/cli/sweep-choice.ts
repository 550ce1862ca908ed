import { rmSync } from 'node:fs';
import type { NotChecked } from '../checks/judge.js';
import { plural } from '../formats/text.js';
import { addCounts, noCounts } from '../invariants/tally.js';
import { type Choice, choose } from '../sweep/choose.js';
import type { Criteria } from '../sweep/criteria.js';
import { execute, type SliceRunner } from '../sweep/execute.js';
import { isFromFirstRelease } from '../sweep/first-release.js';
import { interleave } from '../sweep/merge.js';
import { onFreshSeeds, type Plan, runCount } from '../sweep/plan.js';
import { RunRepeater } from '../sweep/repeat-runs.js';
import type { RunLog } from '../sweep/run-log.js';
import { type CellResult, Tally } from '../sweep/tally.js';
import { withoutUnmeasuredScenarios } from '../sweep/unmeasured.js';
import { type TableFiles, writeTables } from '../sweep/write-tables.js';
import { openRunner } from '../work/open-runner.js';
import { progressLine } from './progress.js';
import type { Sweep } from './sweep.js';

/** Writes the tables from a sweep's finished logs, and chooses and confirms a winner. */
export async function chooseFrom(
  job: Sweep,
  logs: readonly RunLog[],
  files: TableFiles,
): Promise<{ criteria: Criteria; choice: Choice }> {
  const { plan, flags } = job;
  const criteria = withoutUnmeasuredScenarios(plan, job.criteria, interleave(plan, logs));
  const ranElsewhere = flags.merge !== undefined || flags.redis !== undefined;
  // Another release's runs may rightly differ from this one's, so repeating them would prove nothing.
  const needsRepeats = plan.unseen !== null && ranElsewhere && !isFromFirstRelease(plan, logs);
  return {
    criteria,
    choice: await (needsRepeats ? chooseWithRepeats : tallyAndChoose)({ ...job, criteria }, logs, files),
  };
}

async function tallyAndChoose(
  { plan, criteria, runner }: Sweep,
  logs: readonly RunLog[],
  files: TableFiles,
): Promise<Choice> {
  const results = await writeTables(plan, criteria, interleave(plan, logs), files);
  return choose(results, (cell) => judgeCell(onFreshSeeds(plan, cell), criteria, runner));
}

/** Repeats a sample of the runs, and all of the winner's, on this machine. The confirmation runs here too. */
async function chooseWithRepeats(job: Sweep, logs: readonly RunLog[], files: TableFiles): Promise<Choice> {
  const { plan, gateway, flags, say } = job;
  const runner =
    flags.redis === undefined ? job.runner : await openRunner('sweep', gateway, { queue: flags.queue }, runCount(plan));
  const repeater = new RunRepeater(plan, logs, runner, ({ file }) =>
    flags.merge === undefined
      ? 'give every worker the files and environment that it has here'
      : `run the shard ${file} again`,
  );
  try {
    progressLine.show('  repeating runs here');
    await repeater.repeatSample();
    const choice = await tallyAndChoose({ ...job, runner }, logs, files);
    if (choice.winner !== null)
      await repeater.repeatCell(choice.winner.swept.cell).catch((error: unknown) => {
        // The tables that were just written hold the run that is wrong.
        for (const file of [files.results, files.cells]) rmSync(file, { force: true });
        throw error;
      });
    progressLine.clear();
    const share = `${repeater.count.toLocaleString('en-US')} of ${plural(runCount(plan), 'run')}`;
    say(`repeated ${share} here with the same results, as the gateway may differ elsewhere (${plan.unseen})`);
    return choice;
  } finally {
    if (runner !== job.runner) await runner.close();
  }
}

async function judgeCell(plan: Plan, criteria: Criteria, runner: SliceRunner): Promise<CellResult> {
  progressLine.show('  confirming on fresh seeds');
  const tally = new Tally(plan, criteria);
  const counts = noCounts();
  const skipped = new Map<string, NotChecked>();
  for await (const result of execute(plan, runner)) {
    for (const reading of result.readings) tally.add(reading);
    addCounts(counts, result.counts);
    for (const each of result.notChecked) skipped.set(each.check, each);
  }
  return { ...(tally.finish()[0] as CellResult), counts, notChecked: [...skipped.values()] };
}
