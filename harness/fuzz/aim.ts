import { type Declaration, FEATURES } from '../../src/protocol/port.js';
import type { NotChecked } from '../invariants/judge.js';
import { InputError } from '../scenario/problem.js';
import { defined, profileOf } from '../scenario/resolve.js';
import type { GatewaySpec, Scenario } from '../scenario/scenario.js';
import { PROFILE_NAMES, type ProfileName } from '../venue/profiles/built-in.js';
import { simulate } from '../world/simulate.js';
import type { Subject } from '../world/subject.js';
import type { Target } from './generate/target.js';
import { HARD_CASES, type HardCase } from './hard-cases.js';

/** Settings that no gateway would have of its own accord. */
const TRIAL: GatewaySpec = { maxLong: 7, maxShort: 11, rate: 13, burst: 17 };

/** Starts the gateway once to see what it declares. What it does not take from the scenario is not varied. */
export async function aimAt(gateway: Subject, setup: Scenario, profiles?: readonly ProfileName[]): Promise<Target> {
  const chosen = profiles ?? (setup.venue?.profile === undefined ? PROFILE_NAMES : [setup.venue.profile]);
  const seen: Declaration[] = [];
  const trial: Scenario = {
    venue: { ...setup.venue, profile: chosen[0] },
    gateway: { ...TRIAL, options: setup.gateway?.options },
    maxEvents: 1,
  };
  const { violations } = await simulate(trial, {
    gateway,
    observe: (run) => {
      seen.push(run.gateway?.declares ?? {});
      return {};
    },
  });
  const [declares] = seen;
  if (declares === undefined) throw new InputError(`the gateway did not start: ${violations[0]?.message}`);
  const { maxLong, maxShort, budget } = declares;
  const own = (declared: number | undefined, given: number | undefined): number | undefined =>
    declared === given ? undefined : declared;
  const ownSettings = defined({ maxLong: own(maxLong, TRIAL.maxLong), maxShort: own(maxShort, TRIAL.maxShort) });
  const ownRate = defined({ rate: own(budget?.rate, TRIAL.rate) });
  const fixed = defined({
    network: setup.network,
    venue: setup.venue,
    gateway: { ...ownSettings, ...ownRate, ...setup.gateway },
  });
  return { profiles: chosen, fixed, declares: JSON.parse(JSON.stringify(declares)) };
}

/** The hard cases that these profiles and this gateway allow. */
export function reachableCases({ profiles, fixed, declares }: Target): HardCase[] {
  const has = (feature: (typeof FEATURES)[number]): boolean => declares.supports?.includes(feature) ?? false;
  const limits = [fixed.gateway?.maxLong ?? declares.maxLong, fixed.gateway?.maxShort ?? declares.maxShort];
  const hasLimits = limits.some((limit) => limit !== undefined && limit > 0 && limit <= 100_000_000);
  const possible = profiles.map((profile) => ({ profile: profileOf({ ...fixed.venue, profile }), has, hasLimits }));
  return (Object.keys(HARD_CASES) as HardCase[]).filter((name) => possible.some(HARD_CASES[name]));
}

/** What the generators leave out for this gateway. */
export function untried({ declares, fixed }: Target): NotChecked[] {
  const missing = FEATURES.filter((feature) => !declares.supports?.includes(feature));
  const unlimited = (['maxLong', 'maxShort'] as const).filter(
    (limit) => (declares[limit] ?? fixed.gateway?.[limit]) === undefined,
  );
  return [
    ...missing.map((check) => ({ check, reason: 'the gateway does not list it under declares.supports' })),
    ...unlimited.map((limit) => ({ check: `position-limit (${limit})`, reason: 'the gateway declares none' })),
  ];
}
