import type { JournalEntry } from '../gateway/journal-entries.js';

/** What the stack adds to a journal's lines, so that a start can tell whether the two files belong together. */
export type StampedEntry = JournalEntry & {
  /** On OUCH, the number of the next report. */
  readonly nextInSeq?: number;
  /** The session file's `journalEntries` when the line was written. */
  readonly savedEntries?: number;
  /** On a `start` entry: the session file's origin, which tells one journal from another. */
  readonly originEpochMs?: number;
  /** On the first line of a checkpoint: how many entries the journal had had before it. */
  readonly earlierEntries?: number;
};

/** How many entries the journal has ever had, those that checkpoints replaced included. */
export function entryCountOf(stored: readonly StampedEntry[]): number {
  return (stored[0]?.earlierEntries ?? 0) + stored.length;
}

/**
 * Why the journal and the session file cannot be from the same moment, if they cannot. The journal is written first,
 * so a crash leaves it at most one turn ahead, and never behind.
 */
export function mismatchOf(
  path: string,
  stored: readonly StampedEntry[],
  { journalEntries = 0, originEpochMs }: { journalEntries?: number; originEpochMs: number },
): string | undefined {
  if ((stored[0]?.originEpochMs ?? originEpochMs) !== originEpochMs) {
    return `${path} and ${path}.session were not written together`;
  }
  const lostCount = journalEntries - entryCountOf(stored);
  if (lostCount > 0) {
    return `${path} has lost ${lostCount} or more of its entries, so its positions and open orders may be wrong`;
  }
  if ((stored.at(-1)?.savedEntries ?? 0) > journalEntries) return `${path}.session is older than ${path}`;
  return undefined;
}

/**
 * For a FIX journal whose session file does not count its entries: a number below which the journal has every
 * message. Heartbeats are not journalled, so it is too low, and asking again from it brings back any lost report.
 */
export function journalledUpToSeq(stored: readonly StampedEntry[], nextInSeq: number): number {
  let seq = 1;
  let closedOrdersKept = 0;
  for (const entry of stored) {
    if (entry.type === 'start') closedOrdersKept = entry.settings.closedOrdersKept;
    if (entry.type !== 'received') continue;
    const { message } = entry;
    // The numbers may have been reset here.
    if (message.kind === 'caughtUp') seq = message.complete ? seq : 1;
    else if (message.kind !== 'linkDown' && message.kind !== 'gap' && message.kind !== 'copy') seq++;
  }
  // An earlier report could be about an order that the gateway has forgotten.
  return Math.min(nextInSeq, Math.max(seq, nextInSeq - closedOrdersKept));
}
