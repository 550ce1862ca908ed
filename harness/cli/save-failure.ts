import { parse } from 'node:path';
import type { Failure } from '../fuzz/fuzz.js';
import { failureLines } from '../fuzz/summary.js';
import { failurePage } from '../report/failure-page.js';
import { shellCommand } from '../report/text.js';
import { saveUnder } from '../report/write-file.js';
import { formatScenario } from '../scenario/write.js';
import type { Subject } from '../world/subject.js';
import { type CommonFlags, repeatedFlags } from './command.js';

export interface SavedFailure {
  readonly lines: readonly string[];
  readonly json: {
    readonly invariant: string;
    readonly message: string;
    readonly steps: number;
    readonly file: string;
    readonly page: string;
  };
}

/** Writes a shrunk failure as a scenario and a page, under `stem`, and tells its story. */
export async function saveFailure(
  failure: Failure,
  gateway: Subject,
  flags: CommonFlags,
  stem: string,
  origin: string,
): Promise<SavedFailure> {
  const { invariant, message } = failure;
  const { name: _, ...nameless } = failure.scenario;
  const scenario = { name: failure.scenario.name ?? invariant, ...nameless };
  const file = await saveUnder(
    flags.out,
    `${stem}.yaml`,
    'scenario',
    formatScenario(scenario, { header: `${invariant}: ${message.split('\n')[0]}` }),
  );
  // The file holds whatever was set.
  const replayCommand = shellCommand(['gatesim', 'run', file, ...repeatedFlags({ ...flags, set: [] })]);
  const html = await failurePage({
    scenario,
    gateway,
    result: { ...failure.result, name: scenario.name },
    replayCommand,
  });
  const page = await saveUnder(flags.out, `${parse(file).name}.html`, 'failure page', html);
  const lines = [
    ...(await failureLines(failure, gateway, origin)),
    `  saved   ${file}`,
    `  page    ${page}`,
    `  replay  ${replayCommand}`,
  ];
  return { lines, json: { invariant, message, steps: scenario.steps?.length ?? 0, file, page } };
}
