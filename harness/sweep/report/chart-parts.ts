import { wrap } from '../../formats/text.js';
import { COLOURS } from '../../report/page.js';
import { formatSetting } from '../axis.js';
import { type CellResult, figureOf, type Score } from '../cell-scorer.js';
import { costOf, formatValue, type Goal, type Requirement } from '../criteria.js';
import type { Findings } from './findings.js';

/** Room for a number such as 0.00000001. */
const TICK_COLUMNS = 10;

/** A figure that the charts show for each cell: a goal's mean, or a requirement's worst seed. */
export interface Series {
  readonly criterion: Goal | Requirement;
  readonly title: string;
  value(result: CellResult): number | null;
  margin(result: CellResult): number;
  /** Lower is better. */
  cost(result: CellResult): number;
  format(value: number | null): string;
}

export function seriesOf({ criteria }: Findings): Series[] {
  return [...criteria.goals, ...criteria.requirements].map((criterion, at) => {
    const scoreOf = ({ goals, requirements }: CellResult): Score => [...goals, ...requirements][at] as Score;
    const { label, metric } = criterion;
    return {
      criterion,
      title:
        'sign' in criterion
          ? `${label}, mean (${criterion.sign > 0 ? 'higher' : 'lower'} is better)`
          : `${label}, worst seed (must be ${criterion.text.slice(label.length)})`,
      value: (result) => figureOf(scoreOf(result)),
      margin: (result) => ('sign' in criterion ? (scoreOf(result).margin ?? 0) : 0),
      cost: (result) => costOf(criterion, figureOf(scoreOf(result))),
      format: (value) => formatValue(metric, value),
    };
  });
}

export function markOf(findings: Findings, result: CellResult): '★' | '✓' | '✗' {
  return findings.verdict(result)[0] as '★' | '✓' | '✗';
}

export const MARK_COLOURS = { '★': COLOURS.green, '✓': COLOURS.blue, '✗': COLOURS.red } as const;

export function anchorOf({ cell }: CellResult): string {
  return `cell-${cell.join('-')}`;
}

/** A mark's tooltip, and its link to the cell's row in the table. */
export function linksOf(findings: Findings): Record<'title' | 'href', (item: { result: CellResult }) => string> {
  return {
    title: ({ result }) => `${findings.name(result.cell)}\n${findings.verdict(result)}`,
    href: ({ result }) => `#${anchorOf(result)}`,
  };
}

export function shortened(text: string, columns: number): string {
  return wrap(text, columns, 1)[0] ?? '';
}

/** A tick's label. A value that is too long is shown as its number in the list, and the page explains the numbers. */
export function tickOf(value: unknown, index: number): string {
  const text = formatSetting(value);
  return shortened(text, TICK_COLUMNS) === text ? text : `#${index + 1}`;
}
