import { MILLISECOND_NS } from '../../src/protocol/basics.js';
import { withSubject } from '../adapters/load-subject.js';
import { aimAt } from '../fuzz/aim.js';
import { BATCH_RUNS } from '../fuzz/batch.js';
import type { Campaign } from '../fuzz/campaign.js';
import { type FuzzResult, findAndShrink } from '../fuzz/fuzz.js';
import { coverageLines, verdictLine } from '../fuzz/summary.js';
import { junitXml, type TestCase } from '../report/junit.js';
import { plural } from '../report/text.js';
import { saveOutput } from '../report/write-file.js';
import type { Override } from '../scenario/overrides.js';
import { InputError } from '../scenario/problem.js';
import { readSetup } from '../scenario/read.js';
import { DEFAULT_SEED } from '../scenario/scenario.js';
import type { ProfileName } from '../venue/profiles/built-in.js';
import { openRunner, type WorkFlags } from '../work/open-runner.js';
import type { Subject } from '../world/subject.js';
import { type CommandContext, type CommonFlags, EXIT, type Outcome } from './command.js';
import { progressLine } from './progress.js';
import { type SavedFailure, saveFailure } from './save-failure.js';

interface FuzzFlags extends CommonFlags, WorkFlags {
  readonly runs?: number;
  readonly time?: number;
  readonly profile?: readonly string[];
  readonly waive?: readonly string[];
  readonly junit?: string;
}

const DEFAULT_RUNS = 5000;

export default function fuzz(_args: undefined, flags: FuzzFlags, { overrides, say }: CommandContext): Promise<Outcome> {
  return withSubject(flags.gateway, async (gateway) => {
    const campaign = await campaignOf(flags, overrides, gateway);
    const runner = await openRunner('fuzz', gateway, flags, Math.ceil(campaign.runs / BATCH_RUNS));
    const result = await findAndShrink(campaign, runner, gateway).finally(() => progressLine.clear());
    const { ok, failure, ...totals } = result;
    const saved = failure && (await saveFailure(failure, gateway, flags, failure.invariant, `run ${result.runs}`));
    say((saved === null ? [verdictLine(result), ...coverageLines(result)] : saved.lines).join('\n'));
    if (flags.junit !== undefined)
      await saveOutput(flags.junit, 'JUnit report', junitXml('gatesim fuzz', testCases(result, saved)));
    const exitCode = ok ? EXIT.ok : saved === null ? EXIT.inconclusive : EXIT.failed;
    return { exitCode, json: { seed: campaign.seed, ...totals, failure: saved?.json ?? null } };
  });
}

async function campaignOf(flags: FuzzFlags, overrides: readonly Override[], gateway: Subject): Promise<Campaign> {
  const stray = overrides.find(({ path }) => !/^(network|venue|gateway)(\.|$)/.test(path));
  if (stray !== undefined)
    throw new InputError(`--set ${stray.path}: the fuzzer makes that; set network.*, venue.* or gateway.*`);
  const names = flags.profile;
  if (names !== undefined && overrides.some(({ path }) => path === 'venue.profile'))
    throw new InputError('--profile and --set venue.profile both choose the venue; give one');
  if (names !== undefined && names.length > 1 && names.some((name) => name.includes('.'))) {
    throw new InputError('--profile: give a profile file alone, or a list of names');
  }
  const setups = names?.map((value) =>
    readSetup([...overrides, { path: 'venue.profile', value, flag: '--profile' }]),
  ) ?? [readSetup(overrides)];
  const profiles = names && setups.map(({ venue }) => venue?.profile as ProfileName);
  const runs = flags.runs ?? (flags.time === undefined ? DEFAULT_RUNS : Number.POSITIVE_INFINITY);
  const stopAtMs = performance.now() + (flags.time ?? Number.POSITIVE_INFINITY) / MILLISECOND_NS;
  const waivers = (flags.waive ?? []).map((text) => [text.split('=')[0]?.trim(), text.split('=').slice(1).join('=')]);
  return {
    target: await aimAt(gateway, setups[0] ?? {}, profiles),
    seed: flags.seed ?? DEFAULT_SEED,
    runs,
    waive: Object.fromEntries(waivers),
    shouldStop(runsSoFar) {
      progressLine.show(
        `  ${plural(runsSoFar, 'run')}${Number.isFinite(runs) ? ` of ${runs.toLocaleString('en-US')}` : ''}`,
      );
      return performance.now() >= stopAtMs;
    },
  };
}

function testCases(result: FuzzResult, saved: SavedFailure | null): TestCase[] {
  const { unreached, waived, notChecked } = result;
  const broke = saved && { type: saved.json.invariant, message: saved.json.message, detail: saved.lines.join('\n') };
  const missed = { type: 'inconclusive', message: verdictLine(result), detail: coverageLines(result).join('\n') };
  return [
    { name: 'every invariant holds', failure: broke ?? undefined },
    ...(saved === null
      ? [{ name: 'every hard case is reached', failure: unreached.length > 0 ? missed : undefined }]
      : []),
    ...waived.map(({ invariant, reason }) => ({ name: invariant, skipped: `waived: ${reason}` })),
    ...notChecked.map(({ check, reason }) => ({ name: check, skipped: reason })),
  ];
}
