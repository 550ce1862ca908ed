import { replayFile } from '../replay/replay-file.js';
import { type CommandContext, type CommonFlags, EXIT, type Outcome } from './command.js';

export default async function replay(
  file: string,
  _flags: CommonFlags,
  { overrides, say }: CommandContext,
): Promise<Outcome> {
  const result = replayFile(file, overrides, (line) => say(`note    line ${line} was cut short, and is left out`));
  const { mismatches, mismatchCount, metrics, states } = result;
  for (const { line, message } of mismatches) say(`✗ ${file}:${line}: ${message}`);
  if (mismatchCount > mismatches.length) say(`  and ${mismatchCount - mismatches.length} more`);
  if (mismatchCount === 0) say(`✓ ${file}: every request came out as the journal says`);
  const telling = Object.entries(metrics).filter(([name, value]) => value !== 0 || !name.startsWith('refused'));
  say(`  ${listed(telling)}`);
  say(`  states: ${listed(Object.entries(states))}`);
  return { exitCode: mismatchCount === 0 ? EXIT.ok : EXIT.failed, json: result };
}

function listed(counts: readonly [name: string, count: number][]): string {
  return counts.map((pair) => pair.join(' ')).join(', ');
}
