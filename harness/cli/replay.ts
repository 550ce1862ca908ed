import { formatNumber } from '../formats/text.js';
import { replayFile } from '../replay/replay-file.js';
import { type CommandContext, type CommonFlags, EXIT, type Outcome } from './command.js';

export default async function replay(file: string, _flags: CommonFlags, context: CommandContext): Promise<Outcome> {
  const { overrides, say } = context;
  const result = replayFile(file, overrides, (line) => say(`note    line ${line} was cut short, and is left out`));
  const { mismatches, mismatchCount, metrics, states } = result;
  for (const { line, message } of mismatches) say(`✗ ${file}:${line}: ${message}`);
  if (mismatchCount > mismatches.length) say(`  and ${mismatchCount - mismatches.length} more`);
  if (mismatchCount === 0) say(`✓ ${file}: every request had the result that the journal recorded`);
  const shown = Object.entries(metrics).filter(([name, value]) => value !== 0 || !name.startsWith('refused'));
  say(`  ${listed(shown)}`);
  say(`  states: ${listed(Object.entries(states))}`);
  return { exitCode: mismatchCount === 0 ? EXIT.ok : EXIT.failed, json: result };
}

function listed(figures: readonly [name: string, value: number][]): string {
  return figures.map(([name, value]) => `${name} ${formatNumber(value)}`).join(', ');
}
