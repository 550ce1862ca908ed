import type { NotChecked } from '../checks/judge.js';
import type { Counts } from '../invariants/tally.js';
import { type Absence, absenceOf } from '../metrics/missing-metric.js';
import { METRIC_NAMES, type MetricName } from '../scenario/metric-names.js';
import { across, type Estimate, type Summary, summarize } from './aggregate.js';
import { appliesTo, type Criteria, excessOf, type Goal, holds, type Measure, type Requirement } from './criteria.js';
import type { Cell } from './grid.js';
import { type Place, type Plan, placeOf } from './plan.js';
import type { Reading } from './slice.js';

/** The runs of a cell that have no value for a metric: the first of them, why, and how many there are. */
export interface Missing extends Absence {
  readonly at: Place;
  readonly runs: number;
}

/**
 * How a cell did on one goal or requirement. If any run has no value, the cell has no figures: those of the other runs
 * would flatter a setting that often does nothing.
 */
export interface Score<Criterion extends Measure = Measure> extends Estimate {
  readonly criterion: Criterion;
  readonly worst: number | null;
  readonly worstAt: Place;
  readonly missing: Missing | null;
}

export interface CellResult {
  readonly cell: Cell;
  readonly qualifies: boolean;
  readonly goals: readonly Score<Goal>[];
  /** `failedRuns` counts the runs whose value is out of bounds. */
  readonly requirements: readonly (Score<Requirement> & { readonly failedRuns: number })[];
  /** Its first run that broke an invariant, and how many did. */
  readonly violation: { readonly invariants: readonly string[]; readonly at: Place; readonly runs: number } | null;
  /** In the order of `METRIC_NAMES`. */
  readonly means: readonly (number | null)[];
  /** What the gateway refused and was excused, and what was not checked. Only the runs that confirm a cell have these. */
  readonly counts?: Counts;
  readonly notChecked?: readonly NotChecked[];
}

/** Readings are aggregated about this many at a time, so memory does not grow with the number of runs. */
const CHUNK_RUNS = 1000;

type OnGroup = (place: Place, summaries: readonly Summary[], passedRuns: number) => void;

/** Takes a plan's readings in order, and keeps only what the choice needs of each cell. */
export class Tally {
  private readonly results: CellResult[] = [];
  private chunk: Reading[] = [];
  private run = 0;
  private current: CellTally | null = null;

  /** `onGroup` is told of each cell on each scenario. */
  constructor(
    private readonly plan: Plan,
    private readonly criteria: Criteria,
    private readonly onGroup?: OnGroup,
  ) {}

  add(reading: Reading): void {
    const length = this.chunk.push(reading);
    if (length >= CHUNK_RUNS && length % this.plan.seeds === 0) this.flush();
  }

  finish(): CellResult[] {
    if (this.chunk.length > 0) this.flush();
    return this.results;
  }

  private flush(): void {
    const { plan, criteria, chunk } = this;
    for (const [group, summaries] of summarize(chunk, plan.seeds).entries()) {
      const place = placeOf(plan, this.run);
      if (place.scenario === 0) this.current = new CellTally(place.cell, criteria);
      const current = this.current as CellTally;
      let passedRuns = 0;
      for (const reading of chunk.slice(group * plan.seeds, (group + 1) * plan.seeds)) {
        current.add(reading, placeOf(plan, this.run++));
        if (passes(criteria, reading, place)) passedRuns++;
      }
      current.scenarios.push(summaries);
      this.onGroup?.(place, summaries, passedRuns);
      if (place.scenario === plan.sources.length - 1) this.results.push(current.result());
    }
    this.chunk = [];
  }
}

export function passes({ requirements }: Criteria, { violations, values }: Reading, place: Place): boolean {
  const isMet = (requirement: Requirement): boolean =>
    !appliesTo(requirement, place.scenario) || holds(requirement, values[requirement.column] ?? null);
  return violations.length === 0 && requirements.every(isMet);
}

/** The goals and requirements for which the cell has no value. */
export function missingOf({ goals, requirements }: CellResult): (Score & { readonly missing: Missing })[] {
  return [...requirements, ...goals].flatMap(({ missing, ...score }) => (missing ? [{ ...score, missing }] : []));
}

class CellTally {
  readonly scenarios: (readonly Summary[])[] = [];
  private violation: CellResult['violation'] = null;
  private readonly worst = new Map<Measure, { badness: number; worst: number; worstAt: Place }>();
  private readonly missing = new Map<Measure, Missing>();
  private readonly failedRuns = new Map<Requirement, number>();

  constructor(
    private readonly cell: Cell,
    private readonly criteria: Criteria,
  ) {}

  add({ violations, values }: Reading, at: Place): void {
    if (violations.length > 0)
      this.violation = { invariants: violations, at, ...this.violation, runs: (this.violation?.runs ?? 0) + 1 };
    for (const criterion of [...this.criteria.goals, ...this.criteria.requirements]) {
      if (!appliesTo(criterion, at.scenario)) continue;
      const value = values[criterion.column] ?? null;
      if (value === null) {
        this.addMissing(criterion, values, at);
        continue;
      }
      const isGoal = 'sign' in criterion;
      const badness = isGoal ? -criterion.sign * value : excessOf(criterion, value);
      const earlier = this.worst.get(criterion);
      if (earlier === undefined || badness > earlier.badness)
        this.worst.set(criterion, { badness, worst: value, worstAt: at });
      if (!isGoal && !holds(criterion, value))
        this.failedRuns.set(criterion, (this.failedRuns.get(criterion) ?? 0) + 1);
    }
  }

  result(): CellResult {
    const { cell, criteria, violation, failedRuns } = this;
    return {
      cell,
      qualifies: violation === null && failedRuns.size === 0 && this.missing.size === 0,
      goals: criteria.goals.map((goal) => this.score(goal)),
      requirements: criteria.requirements.map((one) => ({ ...this.score(one), failedRuns: failedRuns.get(one) ?? 0 })),
      violation,
      means: METRIC_NAMES.map((_, column) => across(this.scenarios.map((all) => all[column] as Summary)).mean),
    };
  }

  private addMissing(criterion: Measure, values: Reading['values'], at: Place): void {
    const hasValue = (name: MetricName): boolean => values[METRIC_NAMES.indexOf(name)] !== null;
    const earlier = this.missing.get(criterion) ?? { ...absenceOf(criterion.metric, hasValue), at, runs: 0 };
    this.missing.set(criterion, { ...earlier, runs: earlier.runs + 1 });
  }

  private score<Criterion extends Measure>(criterion: Criterion): Score<Criterion> {
    const missing = this.missing.get(criterion);
    if (missing !== undefined)
      return { criterion, mean: null, margin: null, worst: null, worstAt: missing.at, missing };
    const { worst, worstAt } = this.worst.get(criterion) as Pick<Score, 'worst' | 'worstAt'>;
    const scenarios = this.scenarios.filter((_, scenario) => appliesTo(criterion, scenario));
    return {
      criterion,
      ...across(scenarios.map((all) => all[criterion.column] as Summary)),
      worst,
      worstAt,
      missing: null,
    };
  }
}
