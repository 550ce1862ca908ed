import { type GatewayOptions, resolveSettings } from '../../src/gateway/settings.js';
import { JOURNAL_FORMAT, JOURNAL_VERSION } from '../../src/journal/entries.js';
import { JournalError, parseJournal } from '../../src/journal/json-lines.js';
import { type ReplayResult, replay } from '../replay/replay.js';
import { type ReplayLine, readTextJournal } from '../replay/text-journal.js';
import { InputError } from '../scenario/problem.js';
import { readSetup } from '../scenario/read.js';
import { defined, profileOf, settingsOf } from '../scenario/resolve.js';
import type { Scenario } from '../scenario/scenario.js';
import { readText } from '../scenario/yaml-file.js';
import { publishedRules } from '../venue/profiles/profile.js';
import { type CommandContext, type CommonFlags, EXIT, type Outcome } from './command.js';

const JOURNAL_BYTES_MAX = 500 * 1024 * 1024;

export default async function replayCommand(
  file: string,
  _flags: CommonFlags,
  { overrides, say }: CommandContext,
): Promise<Outcome> {
  const setup = readSetup(overrides);
  const text = readText(file, JOURNAL_BYTES_MAX);
  const isOwn = /^[ \t]*[[{]/m.test(text);
  const stray = overrides.find(({ path }) => !(isOwn ? /^gateway\b/ : /^(gateway|venue)\b/).test(path));
  if (stray !== undefined)
    throw new InputError(`--set ${stray.path}: the journal fixes that; a replay can change gateway.*`);
  const lines = text.split(/\r\n?|\n/);
  const torn = (line: number): void => say(`note    line ${line} was cut short, and is left out`);
  let result: ReplayResult;
  try {
    result = isOwn ? replay(parseJournal(lines, torn), givenSettings(setup)) : replay(textJournal(lines, setup), {});
  } catch (error) {
    throw error instanceof JournalError ? new InputError(`${file}:${error.line}: ${error.message}`) : error;
  }
  const { mismatches, mismatchCount, metrics, states } = result;
  for (const { line, message } of mismatches) say(`✗ ${file}:${line}: ${message}`);
  if (mismatchCount > mismatches.length) say(`  and ${mismatchCount - mismatches.length} more`);
  if (mismatchCount === 0) say(`✓ ${file}: every request came out as the journal says`);
  const list = (counts: object): string =>
    Object.entries(counts)
      .map((pair) => pair.join(' '))
      .join(', ');
  say(
    `  ${list(Object.fromEntries(Object.entries(metrics).filter(([name, value]) => value !== 0 || !name.startsWith('refused'))))}`,
  );
  say(`  states: ${list(states)}`);
  return { exitCode: mismatchCount === 0 ? EXIT.ok : EXIT.failed, json: result };
}

/** Only what `--set` names replaces the journal's own settings. */
function givenSettings(setup: Scenario): Partial<GatewayOptions> {
  const { maxLong, maxShort, rate, burst } = setup.gateway ?? {};
  return defined({ ...settingsOf(setup), maxLong, maxShort, rate, burst });
}

/** The text format has no settings, no session and no drop copy. */
function* textJournal(lines: readonly string[], setup: Scenario): Generator<ReplayLine> {
  const rules = { ...publishedRules(profileOf(setup.venue)), dropCopyLagNs: null };
  const settings = resolveSettings(settingsOf(setup), rules);
  yield {
    line: 1,
    entry: {
      type: 'start',
      format: JOURNAL_FORMAT,
      version: JOURNAL_VERSION,
      atNs: 0,
      loggedIn: true,
      settings,
      rules,
    },
  };
  yield* readTextJournal(lines, rules.replaceQty);
}
