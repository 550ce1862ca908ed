import { rmSync } from 'node:fs';
import { withSubject } from '../adapters/load-subject.js';
import { plural } from '../report/text.js';
import { pathUnder, saveOutput } from '../report/write-file.js';
import { InputError } from '../scenario/problem.js';
import { DEFAULT_SEED } from '../scenario/scenario.js';
import { parseAxis } from '../sweep/axis.js';
import { choose } from '../sweep/choose.js';
import { type Criteria, parseGoal, parseRequirement } from '../sweep/criteria.js';
import { execute, runsIn, type Shard, type SliceRunner, WHOLE } from '../sweep/execute.js';
import { Findings } from '../sweep/findings.js';
import { cellsOf } from '../sweep/grid.js';
import { findShards, interleave } from '../sweep/merge.js';
import { onFreshSeeds, type Plan, readSources, runCount } from '../sweep/plan.js';
import { type CheckedPlan, preflight } from '../sweep/preflight.js';
import { RunLog } from '../sweep/run-log.js';
import type { CellResult } from '../sweep/tally.js';
import { terminalLines } from '../sweep/terminal.js';
import { withoutUnmeasuredScenarios } from '../sweep/unmeasured.js';
import { openRunner, type WorkFlags } from '../work/open-runner.js';
import { type CommandContext, type CommonFlags, EXIT, type Outcome, repeatedFlags } from './command.js';
import { countdown, progressLine } from './progress.js';

interface SweepFlags extends CommonFlags, WorkFlags {
  readonly vary?: readonly string[];
  readonly sample?: number;
  readonly seeds: number;
  readonly require?: readonly string[];
  /** Each `--maximize` and `--minimize`, in the order given. */
  readonly goals?: readonly (readonly ['maximize' | 'minimize', string])[];
  readonly shard?: Shard;
  readonly merge?: readonly string[];
  readonly fresh?: boolean;
}

interface Sweep {
  readonly plan: CheckedPlan;
  readonly criteria: Criteria;
  readonly runner: SliceRunner;
  readonly flags: SweepFlags;
  readonly say: CommandContext['say'];
}

export default function sweep(
  paths: string[],
  flags: SweepFlags,
  { overrides, say }: CommandContext,
): Promise<Outcome> {
  if (flags.shard && flags.merge) throw new InputError('--shard runs a part and --merge joins the parts; give one');
  const [sources, axes] = [readSources(paths), (flags.vary ?? []).map(parseAxis)];
  const labels = sources.map(({ label }) => label);
  const goals = (flags.goals ?? []).map(([verb, metric]) => parseGoal(verb, metric, labels));
  const requirements = (flags.require ?? []).map((text) => parseRequirement(text, labels));
  const { seed: firstSeed = DEFAULT_SEED, seeds } = flags;
  const draft = { sources, overrides, axes, cells: cellsOf(axes, flags.sample, firstSeed), firstSeed, seeds };
  return withSubject(flags.gateway, async (gateway) => {
    const plan = await preflight(draft, gateway);
    const runner = await openRunner('sweep', gateway, flags, runCount(plan));
    try {
      const job = { plan, criteria: { goals, requirements }, runner, flags, say };
      return await (flags.shard === undefined ? runWhole(job) : runShard(job, flags.shard));
    } finally {
      progressLine.clear();
      await runner.close();
    }
  });
}

async function runShard(job: Sweep, shard: Shard): Promise<Outcome> {
  const { file } = await completeLog(job, shard);
  const runs = runsIn(job.plan, shard);
  job.say(`shard ${shard.index}/${shard.count}: ${plural(runs, 'run')} in ${file}; join the shards with --merge`);
  return { exitCode: EXIT.ok, json: { cells: job.plan.cells.length, runs, best: null, shard: { ...shard, file } } };
}

async function runWhole(job: Sweep): Promise<Outcome> {
  const { plan, flags, say } = job;
  // These are slow to load, so they load while the workers start.
  const [drawing, tables] = [import('../sweep/report/sweep-page.js'), import('../sweep/write-tables.js')];
  const logs = flags.merge === undefined ? [await completeLog(job, WHOLE)] : findShards(plan, flags.merge);
  const files = {
    results: pathUnder(flags.out, 'results.csv', 'table of runs'),
    cells: pathUnder(flags.out, 'cells.csv', 'table of cells'),
    report: pathUnder(flags.out, 'report.html', 'sweep page'),
  };
  const criteria = withoutUnmeasuredScenarios(plan, job.criteria, interleave(plan, logs));
  const results = await (await tables).writeTables(plan, criteria, interleave(plan, logs), files);
  const choice = await choose(results, (cell) => judgeCell({ ...job, criteria }, onFreshSeeds(plan, cell)));
  const findings = new Findings(plan, criteria, choice, repeatedFlags(flags));
  const page = (await drawing).sweepPage(findings);
  await saveOutput(files.report, 'sweep page', page);
  if (flags.merge === undefined) for (const { file } of logs) rmSync(file, { force: true });
  progressLine.clear();
  say([findings.size, ...terminalLines(findings), `wrote ${Object.values(files).join(', ')}`].join('\n'));
  const json = { cells: plan.cells.length, runs: runCount(plan), ...findings.json(), files };
  return { exitCode: choice.winner === null ? EXIT.failed : EXIT.ok, json };
}

async function completeLog({ plan, runner, flags, say }: Sweep, shard: Shard): Promise<RunLog> {
  const log = RunLog.in(flags.out, plan, shard);
  const [done, total] = [await log.open(runner, flags.fresh ?? false), runsIn(plan, shard)];
  if (done > 0) say(`resuming after ${done.toLocaleString('en-US')} of ${plural(total, 'run')}`);
  await log.fill(runner, done, countdown(done, total));
  progressLine.clear();
  return log;
}

async function judgeCell({ criteria, runner }: Sweep, plan: Plan): Promise<CellResult> {
  progressLine.show('  confirming on fresh seeds');
  const tally = new (await import('../sweep/tally.js')).Tally(plan, criteria);
  for await (const readings of execute(plan, runner)) for (const reading of readings) tally.add(reading);
  return tally.finish()[0] as CellResult;
}
