import { basename, dirname, extname } from 'node:path';
import { InputError, type Problem } from '../formats/input-error.js';
import type { Override } from '../scenario/overrides.js';
import { assemble, findScenarioFiles, readSource } from '../scenario/read.js';
import type { Scenario } from '../scenario/scenario.js';
import type { YamlFile } from '../scenario/yaml-file.js';
import { digest } from '../work/identity.js';
import type { Axis } from './axis.js';
import { type Cell, settingsOf } from './grid.js';

export interface Source {
  readonly file: string;
  /** The file's name without its ending, made unique. */
  readonly label: string;
  readonly yaml: YamlFile;
}

/** What a sweep runs: every cell, on every scenario, with every seed. Runs are numbered from 0 in that order. */
export interface Plan {
  readonly sources: readonly Source[];
  readonly overrides: readonly Override[];
  readonly axes: readonly Axis[];
  readonly cells: readonly Cell[];
  readonly firstSeed: number;
  readonly seeds: number;
  /** Of each cell's scenarios, as they were when the sweep began. */
  readonly digests?: ReadonlyMap<Cell, readonly string[]>;
}

export interface Place {
  readonly cell: Cell;
  readonly scenario: number;
  readonly seed: number;
}

export const RUNS_MAX = 10_000_000;

export function readSources(paths: readonly string[]): Source[] {
  const labels = new Set<string>();
  return [...new Set(findScenarioFiles(paths))].map((file) => {
    const stem = basename(file, extname(file));
    let label = stem;
    for (let count = 2; labels.has(label); count++) label = `${stem}.${count}`;
    labels.add(label);
    return { file, label, yaml: readSource(file) };
  });
}

export function runCount({ cells, sources, seeds }: Plan): number {
  return cells.length * sources.length * seeds;
}

export function placeOf({ cells, sources, seeds, firstSeed }: Plan, run: number): Place {
  const group = Math.floor(run / seeds);
  const cell = cells[Math.floor(group / sources.length)] as Cell;
  return { cell, scenario: group % sources.length, seed: firstSeed + (run % seeds) };
}

export function scenarioOf(
  { sources, overrides, axes, digests }: Plan,
  { cell, scenario }: Omit<Place, 'seed'>,
  check?: (scenario: Scenario) => Iterable<Problem>,
): Scenario {
  const { yaml, file, label } = sources[scenario] as Source;
  const built = { name: label, ...assemble(yaml, dirname(file), [...overrides, ...settingsOf(axes, cell)], check) };
  // Profiles, tapes and samples are read anew each time, and a run must not be saved under their old fingerprint.
  const expected = digests?.get(cell)?.[scenario];
  if (expected !== undefined && expected !== digest([JSON.stringify(built)]))
    throw new InputError(`${file}: a file that it names has changed during the sweep; run the sweep again`);
  return built;
}

/** One cell, on as many seeds again that the sweep has not used. */
export function onFreshSeeds(plan: Plan, cell: Cell): Plan {
  return { ...plan, cells: [cell], firstSeed: plan.firstSeed + plan.seeds };
}
