import type { Override } from '../scenario/overrides.js';
import type { Outputs } from './outputs.js';

export const EXIT = { ok: 0, failed: 1, badInput: 2, inconclusive: 3 } as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** The flags that commands share. Each has those that make sense for it. */
export interface CommonFlags {
  readonly json?: boolean;
  readonly seed?: number;
  /** Each `path=value`, as it was typed. */
  readonly set?: readonly string[];
  readonly gateway?: string;
  /** Each `invariant=reason`, as it was typed. */
  readonly waive?: readonly string[];
  readonly out: string;
}

export interface CommandContext {
  readonly overrides: readonly Override[];
  readonly outputs: Outputs;
  /** A line for a person. Under `--json` it goes nowhere. */
  say(line?: string): void;
}

export interface Outcome {
  readonly exitCode: ExitCode;
  /** What `--json` prints, beside `ok`. */
  readonly json: object;
}

/** The flags that must be repeated for a run to come out the same. */
export function repeatedFlags({
  gateway,
  set = [],
  waive = [],
}: Pick<CommonFlags, 'gateway' | 'set' | 'waive'>): string[] {
  return [
    ...(gateway === undefined ? [] : ['--gateway', gateway]),
    ...set.flatMap((override) => ['--set', override]),
    ...waive.flatMap((waiver) => ['--waive', waiver]),
  ];
}
