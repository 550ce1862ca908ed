import { constants, copyFileSync, existsSync, lstatSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { makeFolder } from '../files/write-file.js';
import { shellCommand } from '../formats/text.js';
import { type CommandContext, type CommonFlags, EXIT, type Outcome } from './command.js';

const EXAMPLES = join(dirname(createRequire(import.meta.url).resolve('gatesim/package.json')), 'examples');

const FILES = [
  ['typescript/adapter.ts', 'gatesim/adapter.ts', 'the adapter; call your own gateway from it'],
  ['typescript/router.ts', 'gatesim/router.ts', 'a stand-in gateway, until you do'],
  ['typescript/pacer.ts', 'gatesim/pacer.ts', "the stand-in's throttle"],
  ['cancel-race.yaml', 'gatesim/scenarios/cancel-race.yaml', 'a first scenario'],
  ['ci/check.sh', 'gatesim/check.sh', 'a script that runs the checks in any CI'],
  ['ci/gatesim.yml', '.github/workflows/gatesim.yml', 'runs check.sh on each pull request'],
] as const;

export default async function init(root = '.', _flags: CommonFlags, { say }: CommandContext): Promise<Outcome> {
  const written: string[] = [];
  const kept: string[] = [];
  // The folders are made first, so that a file with a folder's name stops the command before anything is copied.
  for (const [, name] of FILES) makeFolder(dirname(join(root, name)));
  for (const [example, name, purpose] of FILES) {
    const path = join(root, name);
    const isThere = lstatSync(path, { throwIfNoEntry: false }) !== undefined;
    if (!isThere) copyFileSync(join(EXAMPLES, example), path, constants.COPYFILE_EXCL);
    (isThere ? kept : written).push(path);
    say(isThere ? `kept   ${path}: it was already there` : `wrote  ${path}: ${purpose}`);
  }
  const program = existsSync(join(root, 'node_modules/.bin/gatesim')) ? 'npx gatesim' : 'gatesim';
  const enter = resolve(root) === process.cwd() ? '' : `${shellCommand(['cd', root])} && `;
  const next = `${enter}${program} fuzz --gateway ./gatesim/adapter.ts`;
  say(`\nnext   ${next}`);
  return { exitCode: EXIT.ok, json: { written, kept, next } };
}
