import { resolve } from 'node:path';
import { commandParts, importNames, importResolver, sourcesFrom } from '../adapters/gateway-code.js';
import { digest } from '../adapters/identity.js';
import type { CheckedPlan } from './preflight.js';
import type { RunLog } from './run-log.js';

const VERSION = '0.1.0+18df87';

export const FIRST_RELEASE_NOTE =
  'these shards are from gatesim 0.1.0, which had fewer checks and saved 0 for a metric with no value; ' +
  'only the confirmation ran on this version, so run the shards again for current figures';

export function isFromFirstRelease({ fingerprint }: CheckedPlan, logs: readonly RunLog[]): boolean {
  return logs.some(({ plan }) => plan.fingerprint !== fingerprint);
}

/** The fingerprint that gatesim 0.1.0 gave this sweep, by which a merge finds the shards that it saved. */
export async function firstReleaseFingerprint({ inputs, spec }: CheckedPlan): Promise<string> {
  return digest([VERSION, digest(await codeOf(spec)), ...inputs]);
}

/** Release 0.1.0 read only the entry file of an installed package, and nothing that an `exec:` program imports. */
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
