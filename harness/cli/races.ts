import { MICROSECOND_NS, MILLISECOND_NS } from '../../src/protocol/basics.js';
import { withSubject } from '../adapters/load-subject.js';
import { formatDuration, roughDuration } from '../formats/duration.js';
import { shellCommand, table } from '../formats/text.js';
import { tuneForLongRuns } from '../process/tune-engine.js';
import { raceCurveSvg } from '../races/curve.js';
import { measureRaces, type RaceExperiment, type RacePoint, raceScenario } from '../races/experiment.js';
import { DEFAULT_SEED, type Scenario } from '../scenario/scenario.js';
import { formatScenario } from '../scenario/write.js';
import { type CommandContext, type CommonFlags, EXIT, type Outcome, repeatedFlags } from './command.js';
import { type Outputs, unsavedLines } from './outputs.js';

interface RacesFlags extends CommonFlags {
  readonly latency?: number[];
  readonly fillRate?: number;
  readonly reportDelay?: number;
  readonly hold?: number;
  readonly orders?: number;
}

const DEFAULT_LATENCIES_NS = [10, 30, 100, 300, 1000, 3000].map((micros) => micros * MICROSECOND_NS);

export default async function races(
  _args: undefined,
  flags: RacesFlags,
  { overrides, say, outputs }: CommandContext,
): Promise<Outcome> {
  const experiment: RaceExperiment = {
    latenciesNs: flags.latency ?? DEFAULT_LATENCIES_NS,
    fillRate: flags.fillRate ?? 200,
    reportDelayNs: flags.reportDelay ?? 20 * MICROSECOND_NS,
    holdNs: flags.hold ?? MILLISECOND_NS,
    orders: flags.orders ?? 200_000,
    seed: flags.seed ?? DEFAULT_SEED,
    overrides,
  };
  const planned = experiment.latenciesNs.map((latencyNs) => ({
    latencyNs,
    scenario: raceScenario(experiment, latencyNs),
  }));
  tuneForLongRuns();
  const points: RacePoint[] = [];
  await withSubject(flags.gateway, async (gateway) => {
    for (const { scenario, latencyNs } of planned)
      points.push(await measureRaces(experiment, scenario, latencyNs, gateway));
  });
  say(
    table(
      [['latency', 'cancels', 'races', 'simulated', 'interval', 'exact', 'rested', ''], ...points.map(rowOf)],
      [7],
    ).join('\n'),
  );
  const curve = await outputs.save(flags.out, 'races.svg', 'race curve', raceCurveSvg(experiment, points));
  if (curve !== null) say(`curve   ${curve}`);
  const failed = points.find(({ agrees, violations }) => !agrees || violations.length > 0);
  if (failed !== undefined) {
    say(await explain(failed, planned[points.indexOf(failed)]?.scenario as Scenario, flags, outputs));
    return { exitCode: EXIT.failed, json: { points, curve } };
  }
  const isEmpty = points.some(({ cancels }) => cancels === 0);
  say(
    isEmpty
      ? '? no cancel was sent, so nothing was measured; raise --orders'
      : '✓ the simulation agrees with the exact formula',
  );
  return { exitCode: isEmpty ? EXIT.inconclusive : EXIT.ok, json: { points, curve } };
}

function percent(fraction: number | null): string {
  return fraction === null ? 'no value' : `${(100 * fraction).toFixed(3)}%`;
}

function rowOf({
  latencyNs,
  cancels,
  races: raceCount,
  simulated,
  low,
  high,
  exact,
  rested,
  agrees,
}: RacePoint): string[] {
  const rates = [percent(simulated), `${percent(low)} to ${percent(high)}`, percent(exact), percent(rested)];
  return [
    roughDuration(latencyNs),
    String(cancels),
    String(raceCount),
    ...rates,
    simulated === null ? '?' : agrees ? '✓' : '✗',
  ];
}

async function explain(
  { latencyNs, violations: [violation], exact }: RacePoint,
  scenario: Scenario,
  flags: RacesFlags,
  outputs: Outputs,
): Promise<string> {
  const cause = violation
    ? `${violation.invariant}: ${violation.message}`
    : `the exact ${percent(exact)} is outside the interval`;
  const heading = `✗ at ${roughDuration(latencyNs)}, ${cause}`;
  const yaml = formatScenario(scenario);
  const file = await outputs.save(flags.out, `races-${formatDuration(latencyNs)}.yaml`, 'scenario', yaml);
  if (file === null) return [heading, ...unsavedLines(yaml)].join('\n');
  return `${heading}\n  replay  ${shellCommand(['gatesim', 'run', file, ...repeatedFlags({ ...flags, set: [] })])}`;
}
