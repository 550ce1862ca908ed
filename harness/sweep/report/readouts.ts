import { wrap } from '../../formats/text.js';
import { COLOURS } from '../../report/page.js';
import { spell } from '../axis.js';
import { excessOf, formatValue, type Measure } from '../criteria.js';
import type { Findings } from '../findings.js';
import type { CellResult } from '../tally.js';

/** A figure that the charts show for each cell: a goal's mean, or a requirement's worst seed. */
export interface Readout {
  readonly title: string;
  readonly measure: Measure;
  /** A requirement's. */
  readonly bound: number | null;
  value(result: CellResult): number | null;
  margin(result: CellResult): number;
  /** Lower is better. */
  cost(result: CellResult): number;
  format(value: number | null): string;
}

export function readoutsOf({ criteria: { goals, requirements } }: Findings): Readout[] {
  const common = (measure: Measure): Pick<Readout, 'measure' | 'format'> => ({
    measure,
    format: (value) => formatValue(measure.metric, value),
  });
  return [
    ...goals.map(
      (goal, at): Readout => ({
        ...common(goal),
        title: `${goal.label}, mean (${goal.sign > 0 ? 'higher' : 'lower'} is better)`,
        bound: null,
        value: (result) => result.goals[at]?.mean ?? null,
        margin: (result) => result.goals[at]?.margin ?? 0,
        cost: (result) => -goal.sign * (result.goals[at]?.mean ?? -goal.sign * Number.POSITIVE_INFINITY),
      }),
    ),
    ...requirements.map(
      (requirement, at): Readout => ({
        ...common(requirement),
        title: `${requirement.label}, worst seed (must be ${requirement.text.slice(requirement.label.length)})`,
        bound: requirement.bound,
        value: (result) => result.requirements[at]?.worst ?? null,
        margin: () => 0,
        cost: (result) => excessOf(requirement, result.requirements[at]?.worst ?? null),
      }),
    ),
  ];
}

export function markOf(findings: Findings, result: CellResult): '★' | '✓' | '✗' {
  return findings.verdict(result)[0] as '★' | '✓' | '✗';
}

export const MARK_COLOURS = { '★': COLOURS.green, '✓': COLOURS.blue, '✗': COLOURS.red } as const;

export function anchorOf({ cell }: CellResult): string {
  return `cell-${cell.join('-')}`;
}

/** What a mark says when it is pointed at, and where it leads. */
export function linksOf(findings: Findings): Record<'title' | 'href', (item: { result: CellResult }) => string> {
  return {
    title: ({ result }) => `${findings.name(result.cell)}\n${findings.verdict(result)}`,
    href: ({ result }) => `#${anchorOf(result)}`,
  };
}

export function shortened(text: string, columns: number): string {
  return wrap(text, columns, 1)[0] ?? '';
}

/** A value that is too long for a tick goes by its place in the list. The page gives the key. */
export function tickOf(value: unknown, index: number): string {
  const text = spell(value);
  return shortened(text, 9) === text ? text : `#${index + 1}`;
}
