import { formatDuration } from '../formats/duration.js';
import type { Subject } from '../nodes/subject.js';
import type { Override } from '../scenario/overrides.js';
import { assemble } from '../scenario/read.js';
import type { Scenario, ScenarioFile } from '../scenario/scenario.js';
import { type RunResult, simulate } from '../simulate/simulate.js';
import { exactRaceRate, type RaceModel, restedRaceRate } from './formula.js';
import { rateInterval } from './interval.js';

export interface RaceExperiment extends Omit<RaceModel, 'latencyNs'> {
  readonly latenciesNs: readonly number[];
  readonly orders: number;
  readonly seed: number;
  readonly overrides: readonly Override[];
}

export type RacePoint = ReturnType<typeof pointOf>;

/** The highest probability that a whole experiment fails by chance. It is divided among the latencies. */
const FALSE_ALARM_RISK = 1e-4;

/** The flag that sets each value of the scenario, so that an error about the value can name the flag. */
const FLAGS: Readonly<Record<string, string>> = {
  'network.toVenue': '--latency',
  'network.fromVenue': '--report-delay',
  'strategy.hold': '--hold',
  'market.rate': '--fill-rate',
};

/** One buy at a time, against sell orders that each fill it whole. No limit or throttle is reached. */
export function raceScenario(experiment: RaceExperiment, latencyNs: number): Scenario {
  const data: ScenarioFile = {
    name: `Races at ${formatDuration(latencyNs)}`,
    network: { toVenue: formatDuration(latencyNs), fromVenue: formatDuration(experiment.reportDelayNs) },
    gateway: { rate: 1e9, burst: 1e6 },
    strategy: {
      kind: 'quoter',
      qty: 100,
      hold: { exponential: formatDuration(experiment.holdNs) },
      orders: experiment.orders,
    },
    market: { rate: experiment.fillRate, qty: 100 },
  };
  const locate = (path: readonly PropertyKey[]): string => FLAGS[path.slice(0, 2).join('.')] ?? 'races';
  const { seed, latenciesNs, overrides } = experiment;
  return {
    ...assemble({ data, locate }, '.', overrides),
    seed: seed * latenciesNs.length + latenciesNs.indexOf(latencyNs),
  };
}

export async function measureRaces(experiment: RaceExperiment, gateway?: Subject): Promise<RacePoint[]> {
  // Every scenario is built first, so that a bad value is reported before any long run.
  const planned = experiment.latenciesNs.map((latencyNs) => [latencyNs, raceScenario(experiment, latencyNs)] as const);
  const points: RacePoint[] = [];
  for (const [latencyNs, scenario] of planned)
    points.push(pointOf({ ...experiment, latencyNs }, await simulate(scenario, { gateway }), planned.length));
  return points;
}

/** Rates are fractions of the cancels sent. `simulated` is `null` if no cancel was sent. */
function pointOf(model: RaceModel, { metrics: { cancels, races }, violations }: RunResult, pointCount: number) {
  const { low, high } = rateInterval(races, cancels, FALSE_ALARM_RISK / pointCount);
  const [exact, rested] = [exactRaceRate(model), restedRaceRate(model)];
  const [simulated, agrees] = [cancels === 0 ? null : races / cancels, low <= exact && exact <= high];
  return { latencyNs: model.latencyNs, cancels, races, simulated, low, high, exact, rested, agrees, violations };
}
