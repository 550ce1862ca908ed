import { closeSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import Papa from 'papaparse';
import { onInterrupt } from '../process/interrupt.js';
import type { OutputKind } from '../report/output-kinds.js';
import { draftPath, makeFolder, requireReplaceable } from '../report/write-file.js';
import { METRIC_NAMES } from '../scenario/metric-names.js';
import { spell } from './axis.js';
import type { Criteria } from './criteria.js';
import { type Cell, settingsOf } from './grid.js';
import { type Place, type Plan, placeOf } from './plan.js';
import type { Reading } from './slice.js';
import { type CellResult, passes, Tally } from './tally.js';

const ROWS_AT_ONCE = 500;
/** Text that a spreadsheet would take for a formula. The library's own pattern misses text with a line break. */
const FORMULA = /^[=+\-@\t\r]/;
const STATISTICS = ['mean', 'margin', 'min', 'max'] as const;

export interface TableFiles {
  readonly results: string;
  readonly cells: string;
}

/** Writes a row for each run, and one for each cell on each scenario, as it tallies the readings. */
export async function writeTables(
  plan: Plan,
  criteria: Criteria,
  readings: Iterable<Reading>,
  files: TableFiles,
): Promise<CellResult[]> {
  const [runs, cells] = [new CsvFile(files.results, 'table of runs'), new CsvFile(files.cells, 'table of cells')];
  const discard = (): void => {
    for (const file of [runs, cells]) file.discard();
  };
  const forget = onInterrupt(discard);
  try {
    const keyOf = keyColumns(plan);
    const keys = [...plan.axes.map(({ path }) => path), 'scenario'];
    runs.add([...keys, 'seed', 'passed', 'violations', 'traceHash', ...METRIC_NAMES]);
    cells.add([
      ...keys,
      'runs',
      'passed',
      ...METRIC_NAMES.flatMap((name) => STATISTICS.map((one) => `${name}.${one}`)),
    ]);
    const tally = new Tally(plan, criteria, (place, summaries, passedRuns) => {
      const figures = summaries.flatMap((summary) => STATISTICS.map((one) => withoutNoise(summary[one])));
      cells.add([...keyOf(place), plan.seeds, passedRuns, ...figures]);
    });
    let run = 0;
    for (const reading of readings) {
      const place = placeOf(plan, run++);
      const verdict = [passes(criteria, reading, place), reading.violations.join(' ')];
      // Bare, a hash such as 12e45678 would open as a number.
      runs.add([...keyOf(place), place.seed, ...verdict, `#${reading.traceHash}`, ...reading.values]);
      tally.add(reading);
      if (run % ROWS_AT_ONCE === 0) await setImmediate();
    }
    const results = tally.finish();
    for (const file of [runs, cells]) file.commit();
    return results;
  } finally {
    discard();
    forget();
  }
}

function keyColumns({ axes, sources }: Plan): (place: Place) => unknown[] {
  let last: { cell: Cell; values: unknown[] } | undefined;
  return ({ cell, scenario }) => {
    if (last?.cell !== cell)
      last = {
        cell,
        values: settingsOf(axes, cell).map(({ value }) => (typeof value === 'object' ? spell(value) : value)),
      };
    return [...last.values, sources[scenario]?.label];
  };
}

function withoutNoise(value: number | null): number | null {
  return value === null || Number.isInteger(value) ? value : Number(value.toPrecision(12));
}

/** Written beside its place, and moved there only when it is whole. */
class CsvFile {
  private readonly draft: string;
  private descriptor: number | null = null;
  private rows: unknown[][] = [];

  constructor(
    private readonly path: string,
    private readonly kind: OutputKind,
  ) {
    this.draft = draftPath(path);
    makeFolder(dirname(path));
  }

  add(row: unknown[]): void {
    if (this.rows.length === ROWS_AT_ONCE) this.flush();
    this.rows.push(row);
  }

  commit(): void {
    this.flush();
    this.close();
    requireReplaceable(this.path, this.kind);
    renameSync(this.draft, this.path);
  }

  discard(): void {
    this.close();
    rmSync(this.draft, { force: true });
  }

  private flush(): void {
    this.descriptor ??= openSync(this.draft, 'w');
    writeFileSync(this.descriptor, `${Papa.unparse(this.rows, { newline: '\n', escapeFormulae: FORMULA })}\n`);
    this.rows = [];
  }

  private close(): void {
    if (this.descriptor !== null) closeSync(this.descriptor);
    this.descriptor = null;
  }
}
