import { resolve } from 'node:path';
import { commandParts, importNames, importResolver, sourcesFrom } from '../work/gateway-code.js';
import { digest } from '../work/identity.js';
import type { CheckedPlan } from './preflight.js';
import type { RunLog } from './run-log.js';

const VERSION = '0.1.0+18df87';

export const FIRST_RELEASE_NOTE =
  'the swept figures are as gatesim 0.1.0 saved them, with its checks, and with 0 for a metric that had no value; ' +
  'only the confirmation was run now, so run the shards again to renew the rest';

export function isFromFirstRelease({ fingerprint }: CheckedPlan, logs: readonly RunLog[]): boolean {
  return logs.some(({ plan }) => plan.fingerprint !== fingerprint);
}

/** The fingerprint that gatesim 0.1.0 gave this sweep, by which a merge finds the shards that it saved. */
export async function firstReleaseFingerprint({ inputs }: CheckedPlan, spec: string | undefined): Promise<string> {
  return digest([VERSION, digest(await codeOf(spec)), ...inputs]);
}

/** That release read only the entry file of an installed package, and nothing that an `exec:` program imports. */
async function codeOf(spec = 'bundled:'): Promise<Iterable<string | Buffer>> {
  if (spec === 'bundled:' || spec.startsWith('bug:')) return [spec];
  if (spec.startsWith('exec:')) return commandParts(spec);
  const [entry, resolveName] = [resolve(spec), await importResolver()];
  return sourcesFrom([entry], (file, source) =>
    file !== entry && file.includes('node_modules')
      ? []
      : importNames(source).flatMap((name) => resolveName(name, file)),
  ).values();
}
