import { INVARIANT_NAMES, type NotChecked } from '../invariants/judge.js';
import { InputError } from '../scenario/problem.js';
import { nearest } from '../scenario/values.js';
import { inOrder, type Runner } from '../work/runner.js';
import { reachableCases, untried } from './aim.js';
import { BATCH_RUNS, type Batch, type BatchResult, type Find, NONDETERMINISTIC } from './batch.js';
import type { Target } from './generate/target.js';
import type { HardCase } from './hard-cases.js';

export type BatchRunner = Runner<Batch, BatchResult>;

export interface Campaign {
  readonly target: Target;
  readonly seed: number;
  readonly runs: number;
  /** Known failures: the reason for each, by invariant. */
  readonly waive: Readonly<Record<string, string>>;
  /** Asked after each batch, with the runs so far. */
  shouldStop?(runs: number): boolean;
}

export interface CampaignResult {
  readonly runs: number;
  readonly steps: number;
  /** In how many runs each hard case that the profiles and the gateway allow was reached. */
  readonly reached: Partial<Record<HardCase, number>>;
  readonly unreached: readonly HardCase[];
  readonly waived: readonly { readonly invariant: string; readonly reason: string; readonly runs: number }[];
  readonly notChecked: readonly NotChecked[];
  readonly find: Find | null;
}

/** Runs batches until one fails. Their results are taken in order, so the outcome is the same for any number of workers. */
export async function runCampaign(campaign: Campaign, runner: BatchRunner): Promise<CampaignResult> {
  const { target, seed, runs, waive } = campaign;
  const waived = checkedWaivers(waive);
  const totals = new Totals(target);
  function* batches(): Generator<Batch> {
    for (let index = 0; index * BATCH_RUNS < runs; index++)
      yield { target, seed, index, runs: Math.min(BATCH_RUNS, runs - index * BATCH_RUNS), waived };
  }
  for await (const result of inOrder(batches(), runner)) {
    totals.add(result);
    if (totals.find !== null || campaign.shouldStop?.(totals.runs)) break;
  }
  return totals.result(waive);
}

function checkedWaivers(waive: Campaign['waive']): string[] {
  const known = [...INVARIANT_NAMES, NONDETERMINISTIC];
  for (const [name, reason] of Object.entries(waive)) {
    if (!known.includes(name)) throw new InputError(`cannot waive "${name}"; did you mean "${nearest(name, known)}"?`);
    if (reason.trim() === '')
      throw new InputError(`a waiver needs its reason; write --waive "${name}=why it is known"`);
  }
  return Object.keys(waive);
}

class Totals {
  runs = 0;
  find: Find | null = null;
  private steps = 0;
  private readonly reached: Map<HardCase, number>;
  private readonly waived = new Map<string, number>();
  private readonly notChecked: Map<string, NotChecked>;

  constructor(target: Target) {
    this.reached = new Map(reachableCases(target).map((name) => [name, 0]));
    this.notChecked = new Map(untried(target).map((skipped) => [skipped.check, skipped]));
  }

  add(batch: BatchResult): void {
    this.runs += batch.runs;
    this.steps += batch.steps;
    this.find = batch.find;
    for (const [name, count] of this.reached) this.reached.set(name, count + (batch.reached[name] ?? 0));
    for (const [name, count] of Object.entries(batch.waived))
      this.waived.set(name, count + (this.waived.get(name) ?? 0));
    for (const skipped of batch.notChecked) this.notChecked.set(skipped.check, skipped);
  }

  result(waive: Campaign['waive']): CampaignResult {
    return {
      runs: this.runs,
      steps: this.steps,
      reached: Object.fromEntries(this.reached),
      unreached: [...this.reached].flatMap(([name, count]) => (count === 0 ? [name] : [])),
      waived: Object.entries(waive).map(([invariant, reason]) => ({
        invariant,
        reason,
        runs: this.waived.get(invariant) ?? 0,
      })),
      notChecked: [...this.notChecked.values()],
      find: this.find,
    };
  }
}
