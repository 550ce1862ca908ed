import { join } from 'node:path';
import { BUGS, bugNamed } from '../bugs/catalogue.js';
import { fuzz } from '../fuzz/library.js';
import { table } from '../report/text.js';
import { saveUnder } from '../report/write-file.js';
import { DEFAULT_SEED } from '../scenario/scenario.js';
import { formatScenario } from '../scenario/write.js';
import { tuneForManyRuns } from '../work/tune-engine.js';
import { type CommandContext, type CommonFlags, EXIT, type Outcome } from './command.js';

interface BugsFlags extends CommonFlags {
  readonly runs: number;
  readonly list?: boolean;
}

export default async function bugs(names: string[], flags: BugsFlags, { say }: CommandContext): Promise<Outcome> {
  const chosen = names.length === 0 ? BUGS : names.map(bugNamed);
  if (flags.list) {
    say(
      table(
        chosen.map(({ name, mistake }) => [name, mistake]),
        [0, 1],
      ).join('\n'),
    );
    return { exitCode: EXIT.ok, json: { bugs: chosen.map(({ name, mistake }) => ({ name, mistake })) } };
  }
  tuneForManyRuns();
  const width = Math.max(...chosen.map(({ name }) => name.length));
  const folder = join(flags.out, 'bugs');
  const results = [];
  for (const { name, subject } of chosen) {
    const { runs, failure } = await fuzz(subject, { runs: flags.runs, seed: flags.seed ?? DEFAULT_SEED });
    const steps = failure?.scenario.steps?.length ?? null;
    const outcome =
      failure === null
        ? `missed in ${runs} runs`
        : `${failure.invariant.padEnd(20)}  run ${String(runs).padEnd(4)}  steps ${steps}`;
    say(`${failure === null ? '✗' : '✓'} ${name.padEnd(width)}  ${outcome}`);
    const file = failure && (await saveUnder(folder, `${name}.yaml`, 'scenario', formatScenario(failure.scenario)));
    results.push({ name, caught: failure !== null, invariant: failure?.invariant ?? null, runs, steps, file });
  }
  const missedCount = results.filter(({ caught }) => !caught).length;
  if (missedCount < results.length) say(`saved   ${folder}`);
  say(`${results.length - missedCount} caught, ${missedCount} missed`);
  return { exitCode: missedCount === 0 ? EXIT.ok : EXIT.failed, json: { bugs: results } };
}
