import { basename, dirname, extname } from 'node:path';
import type { Protocol } from '../../src/wire/protocols.js';
import type { Problem } from '../formats/input-error.js';
import { PROFILES } from '../profiles/built-in.js';
import type { Profile } from '../profiles/profile.js';
import { setupProblems } from '../scenario/check.js';
import { faultFlaw, shapeFlaw } from '../scenario/check-steps.js';
import type { Override } from '../scenario/overrides.js';
import { assemble } from '../scenario/read.js';
import { profileOf } from '../scenario/resolve.js';
import { INTENT_VERBS, type Scenario, type Step, verbOf } from '../scenario/scenario.js';
import { readYamlFile } from '../scenario/yaml-file.js';

/** What OUCH has no other way to say. */
const FIXED_BY_OUCH = [
  'session',
  'ordered',
  'resendMax',
  'replaceQty',
  'replaceAs',
  'cancelBy',
  'massCancel',
  'deadOrderReply',
  'duplicateId',
  'bustReopens',
  'queries',
  'faults',
] as const;

export function protocolOf(scenario: Scenario, given?: Protocol): Protocol {
  return given ?? (scenario.venue?.profile === 'nasdaq-ouch' ? 'ouch' : 'fix44');
}

/** The scenario's venue, as far as the protocol can speak for it. */
export function wireProfileOf({ venue }: Scenario, protocol: Protocol): Profile {
  const profile = profileOf({ ...venue, profile: venue?.profile ?? (protocol === 'ouch' ? 'nasdaq-ouch' : 'fix') });
  if (protocol !== 'ouch') return { ...profile, session: 'fix', ordered: true };
  const ouch: Profile = PROFILES['nasdaq-ouch'].venue;
  return { ...profile, ...Object.fromEntries(FIXED_BY_OUCH.map((key) => [key, ouch[key]])) };
}

/** A real client decides for itself what to send, and when to crash. */
export function isClientStep(step: Step): boolean {
  return step.crash !== undefined || (INTENT_VERBS as readonly string[]).includes(verbOf(step));
}

/** A scenario to serve needs no orders of its own, and no file at all. */
export function readLiveScenario(
  file: string | undefined,
  overrides: readonly Override[],
  protocol?: Protocol,
): Scenario {
  const check = (scenario: Scenario): Iterable<Problem> => liveProblems(scenario, protocolOf(scenario, protocol));
  if (file === undefined) return assemble({ data: {}, locate: () => '--set' }, '.', overrides, check);
  return { name: basename(file, extname(file)), ...assemble(readYamlFile(file), dirname(file), overrides, check) };
}

export function* liveProblems(scenario: Scenario, protocol: Protocol): Generator<Problem> {
  const profile = wireProfileOf(scenario, protocol);
  const { venue = {}, steps = [] } = scenario;
  yield* setupProblems({
    ...scenario,
    venue: { ...venue, profile: venue.profile ?? (protocol === 'ouch' ? 'nasdaq-ouch' : 'fix') },
  });
  for (const key of FIXED_BY_OUCH) {
    if (protocol !== 'ouch' || venue[key] === undefined || String(venue[key]) === String(profile[key])) continue;
    yield { path: ['venue', key], message: 'OUCH leaves no choice here; leave it out, or use --protocol fix44' };
  }
  for (const [index, step] of steps.entries()) {
    const [key, message] = shapeFlaw(step, scenario) ?? faultFlaw(step, profile) ?? [];
    if (message !== undefined) yield { path: ['steps', index, ...(key ? key.split('.') : [])], message };
  }
}
