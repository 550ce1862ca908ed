import { statSync } from 'node:fs';
import { DAY_NS, LogClock } from '../../formats/time.js';
import { Findings } from '../findings.js';
import { blocksOf } from './blocks.js';
import { FixReader } from './fix-reader.js';
import type { LogMessage } from './log-message.js';

interface FileStart {
  readonly file: string;
  readonly startNs: number;
  /** For a file with one direction only: its sender and target as a key, and the key of the opposite direction. */
  readonly oneWay: readonly [string, string] | undefined;
}

/**
 * Sorts FIX logs by their first messages, since a shell lists rotated files newest first. Where an engine writes
 * each direction to its own file, the two form a group. Other logs stay as given.
 */
export async function readingOrder(files: readonly string[]): Promise<string[][]> {
  const starts: FileStart[] = [];
  for (const file of files) {
    // A pipe can be read only once.
    const stats = files.length > 1 ? statSync(file, { throwIfNoEntry: false }) : undefined;
    const start = stats?.isFile() ? await startOf(file) : undefined;
    if (start === undefined && !(stats?.isFile() && stats.size === 0)) return files.map((each) => [each]);
    starts.push(start ?? { file, startNs: 0, oneWay: undefined });
  }
  const groups: string[][] = [];
  const unpaired = new Map<string, string[]>();
  for (const { file, oneWay } of starts.sort((a, b) => a.startNs - b.startNs)) {
    const group = (oneWay && unpaired.get(oneWay[1])) ?? [];
    if (group.push(file) === 1) groups.push(group);
    if (oneWay && !unpaired.delete(oneWay[1])) unpaired.set(oneWay[0], group);
  }
  return groups;
}

async function startOf(file: string): Promise<FileStart | undefined> {
  const blocks = blocksOf(file);
  // An error in the file is reported later, when the file is read in full.
  const block = await blocks.next().catch(() => undefined);
  await blocks.return(undefined);
  if (!block?.value) return undefined;
  const clock = new LogClock();
  const messages: LogMessage[] = [];
  const accept = (message: LogMessage): number => messages.push(message);
  new FixReader(file, { clock, findings: new Findings(), accept, hasOrder: () => true }).read(block.value);
  const first = messages.find(({ sentNs }) => !Number.isNaN(sentNs));
  if (first === undefined) return undefined;
  const { sender, target, sentNs } = first;
  const isOneWay = sender !== target && messages.every((message) => message.sender === sender);
  return {
    file,
    startNs: (clock.originDay ?? 0) * DAY_NS + sentNs,
    oneWay: isOneWay ? [`${sender}\n${target}`, `${target}\n${sender}`] : undefined,
  };
}
