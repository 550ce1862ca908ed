import { JOURNAL_FORMAT, JOURNAL_VERSION } from '../../src/gateway/journal-entries.js';
import { JournalError, parseJournal } from '../../src/gateway/journal-lines.js';
import { type GatewayOptions, resolveSettings } from '../../src/gateway/settings.js';
import { InputError } from '../formats/input-error.js';
import { publishedRules } from '../profiles/profile.js';
import type { Override } from '../scenario/overrides.js';
import { readSetup } from '../scenario/read.js';
import { defined, profileOf, settingsOf } from '../scenario/resolve.js';
import type { Scenario } from '../scenario/scenario.js';
import { readText } from '../scenario/yaml-file.js';
import { type ReplayResult, replay } from './replay.js';
import { type ReplayLine, readTextJournal } from './text-journal.js';

const JOURNAL_BYTES_MAX = 500 * 1024 * 1024;

/** Replays a journal in either format. `torn` is told of a last line that was cut short. */
export function replayFile(file: string, overrides: readonly Override[], torn: (line: number) => void): ReplayResult {
  const setup = readSetup(overrides);
  const text = readText(file, JOURNAL_BYTES_MAX);
  const isOwn = /^[ \t]*[[{]/m.test(text);
  const stray = overrides.find(({ path }) => !(isOwn ? /^gateway\b/ : /^(gateway|venue)\b/).test(path));
  if (stray !== undefined)
    throw new InputError(`--set ${stray.path}: the journal fixes that; a replay can change gateway.*`);
  const lines = text.split(/\r\n?|\n/);
  try {
    return isOwn ? replay(parseJournal(lines, torn), givenSettings(setup)) : replay(textJournal(lines, setup), {});
  } catch (error) {
    throw error instanceof JournalError ? new InputError(`${file}:${error.line}: ${error.message}`) : error;
  }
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
