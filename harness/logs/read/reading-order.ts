import { statSync } from 'node:fs';
import { blocksOf } from '../../formats/blocks.js';
import { DAY_NS, LogClock } from '../../formats/time.js';
import { FixReader } from './fix-reader.js';
import type { LogMessage, LogSink } from './log-message.js';

interface Opening {
  readonly file: string;
  readonly startNs: number;
  /** If only one side speaks in it: who to whom, and the reverse. */
  readonly oneWay: readonly [string, string] | undefined;
}

/**
 * FIX logs in the order of their first messages, since a shell lists rotated ones newest first. Where an engine writes
 * each direction to its own file, the two form a group. Other logs stay as given.
 */
export async function readingOrder(files: readonly string[]): Promise<string[][]> {
  const openings: Opening[] = [];
  for (const file of files) {
    // A pipe can be read only once.
    const stats = files.length > 1 ? statSync(file, { throwIfNoEntry: false }) : undefined;
    const opening = stats?.isFile() ? await openingOf(file) : undefined;
    if (opening === undefined && !(stats?.isFile() && stats.size === 0)) return files.map((each) => [each]);
    openings.push(opening ?? { file, startNs: 0, oneWay: undefined });
  }
  const groups: string[][] = [];
  const unpaired = new Map<string, string[]>();
  for (const { file, oneWay } of openings.sort((a, b) => a.startNs - b.startNs)) {
    const group = (oneWay && unpaired.get(oneWay[1])) ?? [];
    if (group.push(file) === 1) groups.push(group);
    if (oneWay && !unpaired.delete(oneWay[1])) unpaired.set(oneWay[0], group);
  }
  return groups;
}

async function openingOf(file: string): Promise<Opening | undefined> {
  const blocks = blocksOf(file);
  // Whatever is wrong with the file is reported when its turn comes.
  const block = await blocks.next().catch(() => undefined);
  await blocks.return(undefined);
  if (!block?.value) return undefined;
  const clock = new LogClock();
  const messages: LogMessage[] = [];
  const ignore = (): void => {};
  const sink: LogSink = { message: (each) => messages.push(each), warn: ignore, cannotJudge: ignore, strayRow: ignore };
  new FixReader(file, clock, sink).read(block.value);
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
