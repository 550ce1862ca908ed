import { roughDuration } from '../formats/duration.js';
import type { Scenario, Step } from '../scenario/scenario.js';
import type { LiveWorld } from './live-world.js';
import type { TradingSeat } from './trading-seat.js';

export interface RunTimes {
  /** The first login, if there was one. */
  readonly startedAtNs: number | undefined;
  readonly durationNs: number | undefined;
  readonly jitterNs: number;
}

const STEPS_NAMED_MAX = 10;

/** The ways in which a run that has ended fell short of its scenario. A run with any is no pass. */
export function shortfallsOf(scenario: Scenario, world: LiveWorld, client: TradingSeat, times: RunTimes): string[] {
  const { startedAtNs } = times;
  if (startedAtNs === undefined) return [`no client logged in within ${roughDuration(world.clock.nowNs)}`];
  const shortfalls = [
    orderShortfall(world),
    clientShortfall(client, startedAtNs, times),
    stepShortfall(scenario, world, world.clock.nowNs - startedAtNs),
  ];
  return shortfalls.filter((shortfall) => shortfall !== undefined);
}

function orderShortfall({ checks, steps }: LiveWorld): string | undefined {
  if (checks.metrics().orders === 0) return 'no order came';
  const isMeant = steps.some(({ reject }) => reject?.request === 'new');
  return checks.acceptedCount > 0 || isMeant ? undefined : 'the venue rejected every order';
}

/** With a duration, the client must stay until it is over. Without one, it may end with a logout. */
function clientShortfall(client: TradingSeat, startedAtNs: number, times: RunTimes): string | undefined {
  if (client.loggedOutAtNs === undefined) {
    return client.isLoggedIn ? undefined : 'the client lost its connection, and had not logged in again by the end';
  }
  const { durationNs = 0, jitterNs } = times;
  const stayedNs = client.loggedOutAtNs - startedAtNs;
  if (stayedNs >= durationNs - Math.min(jitterNs, durationNs / 10)) return undefined;
  return `the client logged out after ${roughDuration(stayedNs)} of a run of ${roughDuration(durationNs)}`;
}

function stepShortfall(scenario: Scenario, { script, steps }: LiveWorld, lastedNs: number): string | undefined {
  const idle = new Set(script.idleSteps);
  const isCutShort = ({ at = 0, times = 1, every = 0 }: Step): boolean => at + (times - 1) * every > lastedNs;
  const numbers = steps
    .filter((step, index) => idle.has(index) || isCutShort(step))
    .map((step) => (scenario.steps?.indexOf(step) ?? 0) + 1);
  if (numbers.length === 0) return undefined;
  const named = numbers.slice(0, STEPS_NAMED_MAX).join(', ') + (numbers.length > STEPS_NAMED_MAX ? ' and more' : '');
  return `${numbers.length === 1 ? `step ${named} was` : `steps ${named} were`} not played in full`;
}
