import { startEntry } from '../../src/gateway/journal-entries.js';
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

/** Replays a journal in either format. `onTorn` gets the number of a last line that was cut short. */
export function replayFile(file: string, overrides: readonly Override[], onTorn: (line: number) => void): ReplayResult {
  const text = readText(file, JOURNAL_BYTES_MAX);
  const isJsonLines = /^[ \t]*[[{]/m.test(text);
  const unusable = overrides.find(({ path }) => !(isJsonLines ? /^gateway\b/ : /^(gateway|venue)\b/).test(path));
  if (unusable !== undefined)
    throw new InputError(`--set ${unusable.path}: the journal fixes that; a replay can change gateway.*`);
  const lines = text.split(/\r\n?|\n/);
  try {
    return isJsonLines
      ? replay(parseJournal(lines, onTorn), givenSettings(readSetup([lotsOf(lines), ...overrides])))
      : replay(textJournal(lines, readSetup(overrides)), {});
  } catch (error) {
    throw error instanceof JournalError ? new InputError(`${file}:${error.line}: ${error.message}`) : error;
  }
}

/** Lists the journal's symbols by their scales, so that `--set` may give a limit in fractions of them. */
function lotsOf(lines: readonly string[]): Override {
  const [first] = parseJournal(lines, () => {});
  const instruments = Object.entries((first?.entry.type === 'start' && first.entry.rules.instruments) || {});
  const lots = instruments.map(([symbol, { qtyDecimals }]) => [symbol, { lot: Number(`1e-${qtyDecimals}`) }]);
  return { path: 'instruments', value: Object.fromEntries(lots), flag: 'the journal' };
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
  yield { line: 1, entry: startEntry(settings, rules, true, 0) };
  yield* readTextJournal(lines, rules.replaceQty);
}
