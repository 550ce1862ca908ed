import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { METRIC_NAMES } from '../record/metric-names.js';
import { VERSION } from '../version.js';

/** What must agree before results from two places may be mixed. It holds no path, so machines may differ in those. */
export interface Identity {
  readonly version: string;
  /** A digest of the gateway's code, as far as that can be known. */
  readonly gateway: string;
}

const IMPORTED = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]/g;
const SHELL_WORD = /"([^"]*)"|'([^']*)'|(\S+)/g;

export async function identityOf(spec: string | undefined): Promise<Identity> {
  // Results are stored by position, so a build with other metrics is another version.
  return { version: `${VERSION}+${digest(METRIC_NAMES).slice(0, 6)}`, gateway: digest(await codeOf(spec)) };
}

export function digest(parts: Iterable<string | Buffer>): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('hex').slice(0, 16);
}

async function codeOf(spec = 'bundled:'): Promise<Iterable<string | Buffer>> {
  if (spec === 'bundled:' || spec.startsWith('bug:')) return [spec];
  if (!spec.startsWith('exec:')) return sourcesFrom(resolve(spec));
  return [...spec.slice('exec:'.length).matchAll(SHELL_WORD)].map((match) => {
    const word = match[1] ?? match[2] ?? match[0];
    return isFile(word) ? readFileSync(word) : word;
  });
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A module and all that it imports by name. Of an installed package, only the entry file is read. */
async function sourcesFrom(entry: string): Promise<string[]> {
  const jiti = (await import('jiti')).createJiti(import.meta.url);
  const files = new Set([entry]);
  const sources: string[] = [];
  for (const file of files) {
    const source = readFileSync(file, 'utf8').replaceAll('\r\n', '\n');
    sources.push(source);
    if (file !== entry && file.includes('node_modules')) continue;
    for (const [, name = ''] of source.matchAll(IMPORTED)) {
      if (/^gatesim(\/|$)/.test(name)) continue;
      const url = jiti.esmResolve(name, { parentURL: pathToFileURL(file), try: true });
      if (url?.startsWith('file:') && isFile(fileURLToPath(url))) files.add(fileURLToPath(url));
    }
  }
  return sources;
}
