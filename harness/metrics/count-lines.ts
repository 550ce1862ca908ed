import { formatCount, plural, wrap } from '../formats/text.js';
import type { Counts } from './counts.js';

const NAME_WIDTH_MAX = 40;

/** What a gateway refused and was excused, with labels. A pass prints these, so that one which tested little is seen. */
export function countItems({ intents, refused, excused }: Omit<Counts, 'kinds'>): [label: string, text: string][] {
  const refusals = Object.entries(refused).sort(([, a], [, b]) => b - a);
  const refusedCount = refusals.reduce((sum, [, count]) => sum + count, 0);
  const byReason = refusals.map(([reason, count]) => `${reason} ${formatCount(count)}`).join(', ');
  const excuses = Object.entries(excused).map(([excuse, { count, order }]): [string, string] => [
    'excused',
    `${excuse}: ${count === 1 ? '' : `${plural(count, 'time')}, first for `}order ${wrap(order, NAME_WIDTH_MAX, 1)}`,
  ]);
  const refusedText = `${formatCount(refusedCount)} of ${plural(intents, 'intent')}: ${byReason}`;
  return refusedCount === 0 ? excuses : [['refused', refusedText], ...excuses];
}

export function countLines(counts: Omit<Counts, 'kinds'>): string[] {
  return countItems(counts).map(([label, text]) => `  ${label} ${text}`);
}

const KINDS_NAMED_MAX = 6;

/** Why a result is inconclusive. */
export function neverSentText(kinds: readonly string[]): string {
  const more = kinds.length > KINDS_NAMED_MAX ? ` and ${kinds.length - KINDS_NAMED_MAX} more kinds` : '';
  return `${kinds.slice(0, KINDS_NAMED_MAX).join(', ')}${more} were asked for, and none reached the venue`;
}
