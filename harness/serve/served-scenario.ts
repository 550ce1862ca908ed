import { basename, dirname, extname } from 'node:path';
import type { Protocol } from '../../src/wire/protocols.js';
import { servedProblems } from '../scenario/check.js';
import type { Override } from '../scenario/overrides.js';
import { assemble } from '../scenario/read.js';
import type { Problem } from '../scenario/scenario.js';
import { INTENT_VERBS, type Scenario, type Step, verbOf } from '../scenario/scenario.js';
import { readYamlFile } from '../scenario/yaml-file.js';

type ServedScenario = Scenario & { readonly network: { readonly protocol: Protocol } };

/** The scenario with its protocol settled. The real network has its own latency, so the default here is none. */
export function asServed(scenario: Scenario, given: Protocol | undefined): ServedScenario {
  const { network, venue } = scenario;
  const protocol = given ?? network?.protocol ?? (venue?.profile === 'nasdaq-ouch' ? 'ouch' : 'fix44');
  return {
    ...scenario,
    network: { ...network, toVenue: network?.toVenue ?? 0, fromVenue: network?.fromVenue ?? 0, protocol },
  };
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
  const check = (scenario: Scenario): Iterable<Problem> => servedProblems(asServed(scenario, protocol));
  if (file === undefined) return assemble({ data: {}, locate: () => '--set' }, '.', overrides, check);
  return { name: basename(file, extname(file)), ...assemble(readYamlFile(file), dirname(file), overrides, check) };
}
