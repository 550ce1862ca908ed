import type fc from 'fast-check';
import { guardGateway } from '../adapters/guard.js';
import { setupProblems } from '../scenario/check.js';
import { parseScenario } from '../scenario/parse.js';
import { readScenario } from '../scenario/read.js';
import { DEFAULT_SEED, type Scenario, type ScenarioFile } from '../scenario/scenario.js';
import { formatScenario } from '../scenario/write.js';
import type { ProfileName } from '../venue/profiles/built-in.js';
import { inThisThread } from '../work/runner.js';
import { type RunResult, simulate } from '../world/simulate.js';
import { BUNDLED, type GatewayFactory, type Subject } from '../world/subject.js';
import { aimAt } from './aim.js';
import { type Batch, runBatch } from './batch.js';
import { type FuzzResult, findAndShrink } from './fuzz.js';
import { scenariosFor } from './generate/scenarios.js';
import type { Target } from './generate/target.js';
import { coverageLines, failureLines, storyLines, verdictLine } from './summary.js';

/** A factory is guarded as a module would be. Use `guardGateway` yourself to give it options. */
export type Testable = GatewayFactory | Subject;

export interface FuzzOptions {
  /** 1000 if left out. */
  readonly runs?: number;
  readonly seed?: number;
  /** All of them if left out. */
  readonly profiles?: readonly ProfileName[];
  /** Settings that every scenario has, as a file would spell them. */
  readonly set?: Pick<ScenarioFile, 'network' | 'venue' | 'gateway'>;
  /** Known failures: the reason for each, by invariant. */
  readonly waive?: Readonly<Record<string, string>>;
}

/** Fuzzes a gateway in this thread, and shrinks the first failure. */
export async function fuzz(gateway: Testable = BUNDLED, options: FuzzOptions = {}): Promise<FuzzResult> {
  const subject = subjectOf(gateway);
  const { runs = 1000, seed = DEFAULT_SEED, waive = {} } = options;
  return findAndShrink(
    { target: await targetOf(subject, options), seed, runs, waive },
    inThisThread((batch: Batch) => runBatch(batch, subject)),
    subject,
  );
}

/**
 * Fuzzes a gateway, and throws unless it passes. The error tells the failure's story, and gives its scenario.
 * @example test('the gateway holds', () => assertGateway(createGateway, { profiles: ['fix'] }), 60_000);
 */
export async function assertGateway(gateway: Testable, options: FuzzOptions = {}): Promise<FuzzResult> {
  const subject = subjectOf(gateway);
  const result = await fuzz(subject, options);
  const { failure } = result;
  if (result.ok) return result;
  if (failure === null) throw new Error([verdictLine(result), ...coverageLines(result)].join('\n'));
  throw new Error(
    [...(await failureLines(failure, subject, `run ${result.runs}`)), '', formatScenario(failure.scenario)].join('\n'),
  );
}

/**
 * Runs a scenario, or the file at a path, and throws with its story if it fails.
 * @example test('a cancel crosses a fill', () => assertScenario(createGateway, 'scenarios/race.yaml'));
 */
export async function assertScenario(gateway: Testable, source: string | Scenario): Promise<RunResult> {
  const subject = subjectOf(gateway);
  const scenario = typeof source === 'string' ? readScenario(source) : source;
  const result = await simulate(scenario, { gateway: subject });
  if (result.ok) return result;
  throw new Error([`✗ ${result.name}`, ...(await storyLines(scenario, subject, result))].join('\n'));
}

/** The fuzzer's generator, fitted to what this gateway declares, for properties of your own. */
export async function scenarios(
  gateway: Testable = BUNDLED,
  options: Pick<FuzzOptions, 'profiles' | 'set'> = {},
): Promise<fc.Arbitrary<Scenario>> {
  return scenariosFor(await targetOf(subjectOf(gateway), options));
}

function subjectOf(gateway: Testable): Subject {
  return typeof gateway === 'function' ? guardGateway(gateway) : gateway;
}

function targetOf(subject: Subject, { set = {}, profiles }: FuzzOptions): Promise<Target> {
  const named = profiles?.map(
    (profile) => parseScenario({ venue: { profile } }, () => 'profiles', setupProblems).venue?.profile as ProfileName,
  );
  return aimAt(
    subject,
    parseScenario(
      set,
      () => 'set',
      () => [],
    ),
    named,
  );
}
