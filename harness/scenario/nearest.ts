import { closest } from 'fastest-levenshtein';

/** The known word that is spelt most like this one, whatever the letter case. */
export function nearest(word: string, known: readonly string[]): string {
  const lowered = known.map((candidate) => candidate.toLowerCase());
  return known[lowered.indexOf(closest(word.slice(0, 200).toLowerCase(), lowered))] as string;
}
