import { basename, extname } from 'node:path';
import { withSubject } from '../adapters/load-subject.js';
import type { Evidence } from '../record/evidence.js';
import type { TraceEntry } from '../record/trace.js';
import { junitXml, type TestCase } from '../report/junit.js';
import { storyOf } from '../report/story.js';
import { plural, shellCommand, slug } from '../report/text.js';
import { traceLines, untoldLines } from '../report/trace-lines.js';
import { saveOutput, saveUnder } from '../report/write-file.js';
import { InputError } from '../scenario/problem.js';
import { findScenarioFiles, readScenario } from '../scenario/read.js';
import { profileOf } from '../scenario/resolve.js';
import { type Scenario, type Step, verbOf } from '../scenario/scenario.js';
import { tuneForLongRuns } from '../work/tune-engine.js';
import { type RunResult, simulate } from '../world/simulate.js';
import type { Subject } from '../world/subject.js';
import { type CommandContext, type CommonFlags, EXIT, type Outcome, repeatedFlags } from './command.js';

interface RunFlags extends CommonFlags {
  readonly trace?: boolean;
  readonly journal?: boolean;
  readonly fixLog?: boolean;
  readonly repeat?: number;
  readonly jitter?: number;
  readonly junit?: string;
}

interface Job {
  readonly file: string;
  readonly scenario: Scenario;
  /** What its output files are called. */
  readonly stem: string;
}

interface Done {
  readonly json: Omit<RunResult, 'stored'> & { readonly file: string; readonly trace?: TraceEntry[] };
  readonly testCase: TestCase;
}

const TRACE_ENTRIES_MAX = 200_000;

/** Loading takes longer than a small run does, so what only a flag or a failure needs is imported there. */
export default async function run(paths: string[], flags: RunFlags, context: CommandContext): Promise<Outcome> {
  const jobs = readJobs(paths, context);
  const unnumbered = flags.fixLog && jobs.find(({ scenario }) => profileOf(scenario.venue).session !== 'fix');
  if (unnumbered)
    throw new InputError(`${unnumbered.file}: --fix-log needs a FIX session; add --set venue.profile=fix`);
  if (jobs.some(({ scenario }) => scenario.strategy !== undefined)) tuneForLongRuns();
  const done: Done[] = [];
  await withSubject(flags.gateway, async (gateway) => {
    for (const job of jobs) {
      const first = await runJob(job, gateway, flags, context);
      done.push(first);
      if (first.json.ok && (flags.repeat ?? flags.jitter) !== undefined)
        await repeatJob(job, gateway, flags, context, done);
    }
  });
  const runs = done.map(({ json }) => json);
  const skipped = new Set(
    runs.flatMap(({ notChecked }) => notChecked.map(({ check, reason }) => `${check}: ${reason}`)),
  );
  for (const line of skipped) context.say(`not checked: ${line}`);
  const failedCount = runs.filter(({ ok }) => !ok).length;
  context.say(`${runs.length - failedCount} passed, ${failedCount} failed`);
  if (flags.junit !== undefined)
    await saveOutput(
      flags.junit,
      'JUnit report',
      junitXml(
        'gatesim run',
        done.map(({ testCase }) => testCase),
      ),
    );
  return { exitCode: failedCount === 0 ? EXIT.ok : EXIT.failed, json: { runs } };
}

/** Every file is read before any is run, so that a typo does not wait behind a long run. */
function readJobs(paths: string[], { overrides }: CommandContext): Job[] {
  const counts = new Map<string, number>();
  return findScenarioFiles(paths).map((file) => {
    const name = slug(basename(file, extname(file)));
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return { file, scenario: readScenario(file, overrides), stem: count === 1 ? name : `${name}.${count}` };
  });
}

/** The first repeat that fails is saved as a scenario of its own, and reported as one more run. */
async function repeatJob(
  job: Job,
  gateway: Subject,
  flags: RunFlags,
  context: CommandContext,
  done: Done[],
): Promise<void> {
  const { repeat: count = 100, jitter: jitterNs, seed } = flags;
  const { repeatUntilFailure } = await import('../incident/jitter.js');
  const failing = await repeatUntilFailure(job.scenario, { gateway, count, jitterNs, seed });
  if (failing === null) {
    context.say(`  held in ${plural(count, 'repeat')}`);
    return;
  }
  const stem = `${job.stem}.seed-${failing.seed}`;
  const scenario = { ...failing, name: `${failing.name}, repeated with seed ${failing.seed}` };
  const { formatScenario } = await import('../scenario/write.js');
  const file = await saveUnder(flags.out, `${stem}.yaml`, 'scenario', formatScenario(scenario));
  done.push(await runJob({ file, scenario, stem }, gateway, { ...flags, seed: failing.seed as number }, context));
}

async function runJob(job: Job, gateway: Subject, flags: RunFlags, { say }: CommandContext): Promise<Done> {
  const { file, scenario, stem } = job;
  const entries: TraceEntry[] = [];
  const trace = (entry: TraceEntry): void => void (entries.length < TRACE_ENTRIES_MAX && entries.push(entry));
  const options = { gateway, seed: flags.seed, trace: flags.trace ? trace : undefined, keepStore: flags.journal };
  const logLines: Buffer[] = [];
  const fixLogger = flags.fixLog ? (await import('../incident/fix-log.js')).fixLogger : undefined;
  const observe =
    fixLogger && ((run: Evidence) => fixLogger(run, (line) => logLines.push(Buffer.from(line, 'latin1'))));
  const { stored, ...result } = await simulate(scenario, { ...options, observe });
  const story = flags.trace || result.ok ? entries : await storyOf(scenario, { gateway }, result);
  const lines = [...traceLines(story), ...untoldLines(story, result.violations), ...idleLines(scenario, result)];
  if (entries.length === TRACE_ENTRIES_MAX) lines.push(`  the trace stops after ${plural(TRACE_ENTRIES_MAX, 'line')}`);
  if (stored !== undefined) {
    const text = stored.map((entry) => `${JSON.stringify(entry)}\n`).join('');
    lines.push(`  journal ${await saveUnder(flags.out, `${stem}.journal.jsonl`, 'journal', text)}`);
  }
  if (flags.fixLog) {
    lines.push(`  log     ${await saveUnder(flags.out, `${stem}.fix.log`, 'FIX log', Buffer.concat(logLines))}`);
  }
  if (!result.ok) {
    const replayCommand = shellCommand([
      'gatesim',
      'run',
      file,
      '--seed',
      String(result.seed),
      ...repeatedFlags(flags),
    ]);
    const { failurePage } = await import('../report/failure-page.js');
    const page = await failurePage({ scenario, gateway, result, replayCommand });
    lines.push(
      `  page    ${await saveUnder(flags.out, `${stem}.html`, 'failure page', page)}`,
      `  replay  ${replayCommand}`,
    );
  }
  say([verdictLine(result), ...lines].join('\n'));
  const [first] = result.violations;
  const failure = first && { type: first.invariant, message: first.message, detail: lines.join('\n') };
  return {
    json: { ...result, file, ...(flags.trace ? { trace: entries } : {}) },
    testCase: { name: result.name, file, failure },
  };
}

/** A saved failure is named for its invariant, which is not worth saying twice. */
function verdictLine({ ok, name, violations }: RunResult): string {
  const broken = [...new Set(violations.map(({ invariant }) => invariant))].join(', ');
  return ok ? `✓ ${name}` : broken === name ? `✗ ${name}` : `✗ ${name}: ${broken}`;
}

function idleLines({ steps = [] }: Scenario, { idleSteps }: RunResult): string[] {
  const named = idleSteps.slice(0, 5).map((index) => `${index + 1} (${verbOf(steps[index] as Step)})`);
  const more = idleSteps.length > named.length ? ` and ${idleSteps.length - named.length} more` : '';
  return named.length === 0 ? [] : [`  note    step ${named.join(', ')}${more} found nothing to act on`];
}
