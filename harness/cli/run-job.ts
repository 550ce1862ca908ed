import type { Facts } from '../facts/facts.js';
import { plural, shellCommand } from '../formats/text.js';
import { ACTED_DIFFERENTLY } from '../fuzz/nondeterministic.js';
import { applyWaivers, type WaivedResult, type Waivers } from '../fuzz/waivers.js';
import type { Subject } from '../nodes/subject.js';
import { countLines, neverSentText } from '../report/count-lines.js';
import { failureStoryLines } from '../report/failure-story.js';
import type { TestCase } from '../report/junit.js';
import { storyOf } from '../report/story.js';
import { type Scenario, type Step, verbOf } from '../scenario/scenario.js';
import { type RunResult, simulate } from '../simulate/simulate.js';
import type { TraceEntry } from '../trace/trace.js';
import { type CommandContext, type CommonFlags, repeatedFlags } from './command.js';
import { fileLines, unsavedLines } from './outputs.js';

export interface RunFlags extends CommonFlags {
  readonly trace?: boolean;
  readonly journal?: boolean;
  readonly fixLog?: boolean;
  readonly repeat?: number;
  readonly jitter?: number;
  readonly junit?: string;
}

export interface RunContext extends CommandContext {
  readonly gateway: Subject;
  readonly flags: RunFlags;
  readonly waivers: Waivers;
}

export interface Job {
  /** `null` for a failed repeat that could not be saved. */
  readonly file: string | null;
  readonly scenario: Scenario;
  /** What its output files are called. */
  readonly stem: string;
  /** For a repeat that has failed already: its scenario as YAML. */
  readonly failedRepeat?: string;
}

export interface Done {
  readonly json: Omit<WaivedResult, 'stored'> & {
    readonly file: string | null;
    readonly trace?: TraceEntry[];
    /** The scenario's YAML, if `file` is `null`. */
    readonly scenario?: string | undefined;
  };
  readonly testCase: TestCase;
}

const TRACE_ENTRIES_MAX = 200_000;

/** Runs one scenario for `gatesim run`, writes its files, and prints its verdict. */
export async function runJob(job: Job, context: RunContext): Promise<Done> {
  const { file, scenario, stem } = job;
  const { gateway, flags, waivers, outputs, say } = context;
  const entries: TraceEntry[] = [];
  const trace = (entry: TraceEntry): void => void (entries.length < TRACE_ENTRIES_MAX && entries.push(entry));
  const options = { gateway, seed: flags.seed, trace: flags.trace ? trace : undefined, keepStore: flags.journal };
  const logLines: Buffer[] = [];
  const fixLogger = flags.fixLog ? (await import('../logs/fix-log.js')).fixLogger : undefined;
  const observe = fixLogger && ((run: Facts) => fixLogger(run, (line) => logLines.push(Buffer.from(line, 'latin1'))));
  const { stored, ...found } = await simulate(scenario, { ...options, observe });
  // A repeat that failed once must not pass because it did better the next time.
  const isUnrepeatable = job.failedRepeat !== undefined && applyWaivers(found, waivers).ok;
  const violations = isUnrepeatable ? [ACTED_DIFFERENTLY, ...found.violations] : found.violations;
  const result = applyWaivers({ ...found, violations }, waivers);
  const story = flags.trace || result.ok ? entries : await storyOf(scenario, { gateway }, result);
  const lines = [...failureStoryLines(scenario, story, result.violations), ...idleLines(scenario, result)];
  if (result.ok) lines.push(...countLines(result.counts));
  if (entries.length === TRACE_ENTRIES_MAX) lines.push(`  the trace stops after ${plural(TRACE_ENTRIES_MAX, 'line')}`);
  if (stored !== undefined) {
    const text = stored.map((entry) => `${JSON.stringify(entry)}\n`).join('');
    lines.push(...fileLines('journal', await outputs.save(flags.out, `${stem}.journal.jsonl`, 'journal', text)));
  }
  if (flags.fixLog)
    lines.push(
      ...fileLines('log', await outputs.save(flags.out, `${stem}.fix.log`, 'FIX log', Buffer.concat(logLines))),
    );
  if (!result.ok) lines.push(...(await replayLines(job, result, context)));
  say([verdictLine(result), ...lines].join('\n'));
  const [first] = result.violations;
  const isPass = result.ok && result.neverSent.length === 0;
  const { invariant: type = 'inconclusive', message = neverSentText(result.neverSent) } = first ?? {};
  const failure = isPass ? undefined : { type, message, detail: lines.join('\n') };
  return {
    json: {
      ...result,
      ok: isPass,
      file,
      ...(flags.trace && { trace: entries }),
      ...(file === null && { scenario: job.failedRepeat }),
    },
    testCase: { name: result.name, file: file ?? undefined, failure },
  };
}

/** Writes a failure's page, and says how to run the failure again. */
async function replayLines(job: Job, result: RunResult, { gateway, flags, outputs }: RunContext): Promise<string[]> {
  const { file, scenario, stem, failedRepeat = '' } = job;
  if (file === null) return unsavedLines(failedRepeat);
  const replayCommand = shellCommand(['gatesim', 'run', file, '--seed', String(result.seed), ...repeatedFlags(flags)]);
  const { failurePage } = await import('../report/failure-page.js');
  const html = await failurePage({ scenario, gateway, result, replayCommand });
  const page = await outputs.save(flags.out, `${stem}.html`, 'failure page', html);
  return [...fileLines('page', page), `  replay  ${replayCommand}`];
}

/** A saved failure is named for its invariant, which is not worth saying twice. */
function verdictLine({ ok, name, violations, waived, neverSent }: WaivedResult): string {
  const broken = [...new Set(violations.map(({ invariant }) => invariant))].join(', ');
  const excused =
    waived.length === 0 ? '' : ` (failed, but waived: ${waived.map(({ invariant }) => invariant).join(', ')})`;
  if (ok && neverSent.length > 0) return `? ${name}: inconclusive, since ${neverSentText(neverSent)}${excused}`;
  return (ok ? `✓ ${name}` : broken === name ? `✗ ${name}` : `✗ ${name}: ${broken}`) + excused;
}

function idleLines({ steps = [] }: Scenario, { idleSteps }: RunResult): string[] {
  const named = idleSteps.slice(0, 5).map((index) => `${index + 1} (${verbOf(steps[index] as Step)})`);
  const more = idleSteps.length > named.length ? ` and ${idleSteps.length - named.length} more` : '';
  return named.length === 0 ? [] : [`  note    step ${named.join(', ')}${more} found nothing to act on`];
}
