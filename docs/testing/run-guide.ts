import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));

export interface GuideOptions {
  /** Puts in the folder whatever the reader is taken to have already. */
  readonly prepare?: (folder: string) => void;
  readonly blockTimeoutMs?: number;
}

export interface RanBlock {
  readonly script: string;
  /** stdout and stderr together. */
  readonly output: string;
}

const FENCED_BLOCK = /^```(\w+)(.*)\n([\s\S]*?)^```$/gm;

/** Keeps the directory and the exported variables from block to block, as the reader's terminal does. */
const PREAMBLE = `exec 2>&1
. "$GUIDE_STATE"
trap '{ export -p; printf "cd %q\\n" "$PWD"; } > "$GUIDE_STATE"' EXIT
set -eo pipefail
`;

/**
 * Runs a guide's commands in a temporary folder, with this build of `gatesim` on the PATH. The words after a fence say how:
 *
 * - `sh` must exit with 0, and `sh exit=1` with that code.
 * - `sh skip` is not run.
 * - `text output` quotes the block that ran last. Each line must be in its output, in order; `…` stands for any text.
 */
export function runGuide(path: string, { prepare, blockTimeoutMs = 100_000 }: GuideOptions = {}): RanBlock[] {
  const markdown = readFileSync(path, 'utf8');
  const home = mkdtempSync(join(tmpdir(), 'gatesim-guide-'));
  const [folder, bin, state] = [join(home, 'work'), join(home, 'bin'), join(home, 'state')];
  const env = { ...process.env, PATH: `${bin}${delimiter}${process.env.PATH}`, GUIDE_STATE: state };
  const ran: RanBlock[] = [];
  try {
    mkdirSync(folder);
    mkdirSync(bin);
    writeFileSync(state, '');
    symlinkSync(join(PROJECT_ROOT, 'bin/gatesim.js'), join(bin, 'gatesim'));
    prepare?.(folder);
    for (const { 1: language, 2: words = '', 3: body = '', index } of markdown.matchAll(FENCED_BLOCK)) {
      const place = `${path}:${markdown.slice(0, index).split('\n').length}`;
      const mark = words.trim();
      if (language === 'text' && mark === 'output') requireQuoted(body, ran.at(-1)?.output ?? '', place);
      if (language !== 'sh' || mark === 'skip') continue;
      if (!/^(exit=\d+)?$/.test(mark)) throw new Error(`${place}: unknown mark "${mark}"; write skip or exit=N`);
      const expected = Number(mark.slice('exit='.length));
      const options = { cwd: folder, env, encoding: 'utf8', timeout: blockTimeoutMs, maxBuffer: 1 << 26 } as const;
      const { status, stdout: output, error } = spawnSync('bash', ['-c', PREAMBLE + body], options);
      if (status !== expected)
        throw new Error(`${place}: expected exit ${expected}, got ${error ?? status}\n${body}\n${output}`);
      ran.push({ script: body, output });
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
  if (ran.length === 0) throw new Error(`${path} has no sh block to run`);
  return ran;
}

function requireQuoted(quote: string, output: string, place: string): void {
  const squeeze = (text: string): string => text.replace(/[ \t]+/g, ' ').trim();
  let rest = squeeze(output);
  for (const piece of quote.split(/[\n…]/).map(squeeze)) {
    const at = rest.indexOf(piece);
    if (at < 0) throw new Error(`${place}: the output lacks "${piece}"\n${output}`);
    rest = rest.slice(at + piece.length);
  }
}
