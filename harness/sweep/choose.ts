import { excessOf } from './criteria.js';
import { type Cell, stepsBetween } from './grid.js';
import { type CellResult, missingOf } from './tally.js';

export interface Choice {
  /** Best first: those that qualify, by the goals, and then the others, by how seldom they fail. */
  readonly ranked: readonly CellResult[];
  /** The best cell that qualified, and did so again on fresh seeds. */
  readonly winner: { readonly swept: CellResult; readonly fresh: CellResult } | null;
  /** How each better cell did on the fresh seeds, where it failed. */
  readonly unconfirmed: ReadonlyMap<Cell, CellResult>;
  /** The failing cell fewest steps from the winner. */
  readonly neighbour: CellResult | null;
  /** The cells that keep every invariant and have every value, and that no other beats on one criterion without losing on another. */
  readonly front: readonly CellResult[];
}

/** The best of many cells owes something to luck, so it must qualify again on seeds that had no part in the choice. */
export async function choose(
  results: readonly CellResult[],
  onFreshSeeds: (cell: Cell) => Promise<CellResult>,
): Promise<Choice> {
  const ranked = sortedBy(results, (result) => [result.violation?.runs ?? 0, failures(result), ...goalCosts(result)]);
  const unconfirmed = new Map<Cell, CellResult>();
  const front = frontOf(results);
  for (const swept of ranked.filter(({ qualifies }) => qualifies)) {
    const fresh = await onFreshSeeds(swept.cell);
    if (fresh.qualifies) {
      const failing = [...unconfirmed.values(), ...results.filter(({ qualifies }) => !qualifies)];
      const [neighbour = null] = sortedBy(failing, (one) => [stepsBetween(one.cell, swept.cell), ...goalCosts(one)]);
      return { ranked, winner: { swept, fresh }, unconfirmed, neighbour, front };
    }
    unconfirmed.set(swept.cell, fresh);
  }
  return { ranked, winner: null, unconfirmed, neighbour: null, front };
}

/** The other cells that qualify, and whose interval on the first goal reaches the winner's. */
export function closeRivals({ ranked, winner, unconfirmed }: Choice): CellResult[] {
  const best = winner?.swept.goals[0];
  if (best === undefined) return [];
  return ranked.filter(({ qualifies, cell, goals: [goal] }) => {
    if (!qualifies || goal === undefined || goal === best || unconfirmed.has(cell)) return false;
    return Math.abs((goal.mean ?? Number.NaN) - (best.mean ?? Number.NaN)) <= (goal.margin ?? 0) + (best.margin ?? 0);
  });
}

/** Lower is better: each goal's mean, and then each requirement's worst seed. */
function costsOf(result: CellResult): number[] {
  return [...goalCosts(result), ...result.requirements.map(({ criterion, worst }) => excessOf(criterion, worst))];
}

/** Of cells that tie on everything, the first stands for all. */
export function frontOf(results: readonly CellResult[], costs = costsOf): CellResult[] {
  const front = new Map<CellResult, number[]>();
  const sound = results.filter((result) => result.violation === null && missingOf(result).length === 0);
  // In this order, no cell can beat one that came before it.
  for (const result of sortedBy(sound, costs)) {
    const own = costs(result);
    const isMatched = [...front.values()].some((other) => other.every((cost, at) => cost <= (own[at] as number)));
    if (!isMatched) front.set(result, own);
  }
  return [...front.keys()];
}

function goalCosts({ goals }: CellResult): number[] {
  return goals.map(({ criterion, mean }) => (mean === null ? Number.POSITIVE_INFINITY : -criterion.sign * mean));
}

function failures(result: CellResult): number {
  const missingRuns = missingOf(result).reduce((sum, { missing }) => sum + missing.runs, 0);
  return result.requirements.reduce((sum, { failedRuns }) => sum + failedRuns, missingRuns);
}

/** By the first key that differs. Ties stay in the grid's order. */
function sortedBy(results: readonly CellResult[], keysOf: (result: CellResult) => number[]): CellResult[] {
  const compare = (a: number[], b: number[]): number => {
    const at = a.findIndex((key, index) => key !== b[index]);
    return at < 0 ? 0 : (a[at] as number) - (b[at] as number);
  };
  return results
    .map((result) => ({ result, keys: keysOf(result) }))
    .sort((a, b) => compare(a.keys, b.keys))
    .map(({ result }) => result);
}
