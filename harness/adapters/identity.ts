import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { VERSION } from '../version.js';
import { gatewayCode } from './gateway-code.js';

/** What must agree before results from two places may be mixed. It holds no path, so machines may differ in those. */
export interface Identity {
  /** gatesim's version and a digest of its code, since two builds of one version may judge a run differently. */
  readonly version: string;
  /** A digest of the gateway's code, as far as that can be known. */
  readonly gateway: string;
  /** Why two gateways with this digest may still differ, or `null` if they cannot. */
  readonly unseen: string | null;
}

export async function identityOf(spec: string | undefined): Promise<Identity> {
  const { parts, unseen } = await gatewayCode(spec);
  return { version: `${VERSION}+${digest(ownCode()).slice(0, 8)}`, gateway: digest(parts), unseen };
}

export function digest(parts: Iterable<string | Buffer>): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('hex').slice(0, 16);
}

function ownCode(): Buffer[] {
  const folder = join(dirname(createRequire(import.meta.url).resolve('gatesim/package.json')), 'dist');
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.js'));
  return names
    .map((name) => name.replaceAll('\\', '/'))
    .sort()
    .map((name) => readFileSync(join(folder, name)));
}
