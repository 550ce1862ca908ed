import { createRequire } from 'node:module';
import { InputError } from '../../formats/input-error.js';

const require = createRequire(import.meta.url);

/** The URL that `--redis` gives. With no value it comes from the environment, where `ps` cannot show its password. */
export function redisUrl(flag: string | true): string {
  const url = (flag === true ? process.env.GATESIM_REDIS : flag)?.trim();
  if (!url) throw new InputError('--redis: give a URL, such as redis://localhost:6379, or set GATESIM_REDIS');
  return url;
}

/** Call this before importing the other files of this folder, since a plain install leaves out their packages. */
export function requireRedisPackages(feature: string): void {
  try {
    for (const name of ['bullmq', 'ioredis']) require.resolve(name);
  } catch {
    const advice = 'install them beside gatesim (with -g, if gatesim is global): npm install bullmq@6 ioredis@6';
    throw new InputError(`${feature} needs the optional packages bullmq and ioredis\n${advice}`);
  }
}
