import type { FuzzResult } from '../fuzz/fuzz.js';
import { fuzz } from '../fuzz/library.js';
import { INVARIANT_NAMES } from '../invariants/judge.js';
import type { Bug } from './planting.js';

/** A planted bug that fails in one of these ways by accident is itself broken, and tests nothing. */
const NEVER_WAIVED = ['runaway', 'gateway-error'];

/**
 * Fuzzes a planted bug until the invariant that it is meant for fails. One mistake often breaks several invariants, and
 * the first of them would otherwise hide a weakness in the others.
 */
export function hunt({ subject, breaks }: Bug, runs: number, seed: number): Promise<FuzzResult> {
  const others = INVARIANT_NAMES.filter((name) => name !== breaks && !NEVER_WAIVED.includes(name));
  return fuzz(subject, { runs, seed, waive: Object.fromEntries(others.map((name) => [name, 'not the one meant'])) });
}
