import { formatDuration } from '../formats/duration.js';
import type { Violation } from '../invariants/invariant.js';
import type { Subject } from '../nodes/subject.js';
import type { Override } from '../scenario/overrides.js';
import { assemble } from '../scenario/read.js';
import type { Scenario, ScenarioFile } from '../scenario/scenario.js';
import { simulate } from '../simulate/simulate.js';
import { exactRaceRate, type RaceModel, restedRaceRate } from './formula.js';
import { rateInterval } from './interval.js';

export interface RaceExperiment extends Omit<RaceModel, 'latencyNs'> {
  readonly latenciesNs: readonly number[];
  readonly orders: number;
  readonly seed: number;
  readonly overrides: readonly Override[];
}

/** Rates are fractions of the cancels sent. */
export interface RacePoint {
  readonly latencyNs: number;
  readonly cancels: number;
  readonly races: number;
  /** `null` if no cancel was sent. */
  readonly simulated: number | null;
  readonly low: number;
  readonly high: number;
  readonly exact: number;
  readonly rested: number;
  readonly agrees: boolean;
  readonly violations: readonly Violation[];
}

/** The most that a whole experiment may fail by chance. Its points share it. */
const FALSE_ALARM_RISK = 1e-4;

/** Where each value of the scenario came from, for a message about it. */
const FLAGS: Readonly<Record<string, string>> = {
  'network.toVenue': '--latency',
  'network.fromVenue': '--report-delay',
  'strategy.hold': '--hold',
  'market.rate': '--fill-rate',
};

/** One buy at a time, against sales that each fill it whole, with no limit or throttle that binds. */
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
  const scenario = assemble(
    { data, locate: (path) => FLAGS[path.slice(0, 2).join('.')] ?? 'races' },
    '.',
    experiment.overrides,
  );
  return {
    ...scenario,
    seed: experiment.seed * experiment.latenciesNs.length + experiment.latenciesNs.indexOf(latencyNs),
  };
}

export async function measureRaces(
  experiment: RaceExperiment,
  scenario: Scenario,
  latencyNs: number,
  gateway?: Subject,
): Promise<RacePoint> {
  const { metrics, violations } = await simulate(scenario, { gateway });
  const { cancels, races } = metrics;
  const { low, high } = rateInterval(races, cancels, FALSE_ALARM_RISK / experiment.latenciesNs.length);
  const model = { ...experiment, latencyNs };
  const exact = exactRaceRate(model);
  const simulated = cancels === 0 ? null : races / cancels;
  const agrees = low <= exact && exact <= high;
  return { latencyNs, cancels, races, simulated, low, high, exact, rested: restedRaceRate(model), agrees, violations };
}
