import * as Plot from '@observablehq/plot';
import { COLOURS } from '../../report/page.js';
import { plotSvg } from '../../report/plot.js';
import type { Axis } from '../axis.js';
import type { Findings } from '../findings.js';
import { type Cell, stepsBetween } from '../grid.js';
import type { CellResult } from '../tally.js';
import { linksOf, markOf, type Readout, shortened, tickOf } from './readouts.js';

const [COLUMNS_MAX, ROWS_MAX] = [12, 20];
const [SQUARE_WIDTH, SQUARE_HEIGHT] = [80, 34];
const MARGINS = { marginLeft: 74, marginRight: 2, marginTop: 28, marginBottom: 46 };
const WIDTH_LEAST = 340;
/** Grey, since the palest red would read as the lowest value. */
const NO_VALUE_FILL = 'hsl(0,0%,88%)';

interface Square {
  readonly x: number;
  readonly y: number;
  readonly result: CellResult;
}

/** A cut through the choice: where several cells fall in a square, it shows the one nearest the choice in the other paths. */
export function heatMapSvg(findings: Findings, readout: Readout | undefined, across: number, down?: number): string {
  const columns = bandsOf(findings.plan.axes[across], COLUMNS_MAX);
  const rows = bandsOf(down === undefined ? undefined : findings.plan.axes[down], ROWS_MAX);
  const { ranked, winner } = findings.choice;
  const passing = ranked.filter((result) => markOf(findings, result) === '✓');
  const candidates = [...(winner ? [winner.swept] : []), ...passing, ...ranked];
  const others = ({ cell }: CellResult): Cell => cell.filter((_, axis) => axis !== across && axis !== down);
  const centre = others(candidates[0] as CellResult);
  const best = new Map<string, Square>();
  for (const result of candidates.sort((a, b) => stepsBetween(others(a), centre) - stepsBetween(others(b), centre))) {
    const [x, y] = [columns.bandOf(result.cell[across]), rows.bandOf(result.cell[down ?? -1])];
    if (!best.has(`${x} ${y}`)) best.set(`${x} ${y}`, { x, y, result });
  }
  const squares = [...best.values()];
  const values = squares.flatMap(({ result }) => readout?.value(result) ?? []);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const depth = ({ result }: Square): number => ((readout?.value(result) ?? low) - low) / (high - low) || 0;
  const hue = ({ result }: Square): string => (markOf(findings, result) === '✗' ? '4,75%' : '212,80%');
  const text = ({ result }: Square): string =>
    `${markOf(findings, result)} ${shortened(readout?.format(readout.value(result)) ?? '', 8)}`;
  const winning = squares.filter(({ result }) => result === winner?.swept);
  return plotSvg({
    ...MARGINS,
    width: Math.max(WIDTH_LEAST, MARGINS.marginLeft + MARGINS.marginRight + SQUARE_WIDTH * columns.count),
    height: MARGINS.marginTop + MARGINS.marginBottom + SQUARE_HEIGHT * rows.count,
    x: columns.scale,
    y: { ...rows.scale, reverse: true, labelAnchor: 'top' },
    color: { type: 'identity' },
    marks: [
      Plot.cell(squares, {
        x: 'x',
        y: 'y',
        fill: (square) =>
          readout?.value(square.result) === null
            ? NO_VALUE_FILL
            : `hsl(${hue(square)},${Math.round(93 - 27 * depth(square))}%)`,
        ...linksOf(findings),
      }),
      Plot.cell(winning, { x: 'x', y: 'y', stroke: COLOURS.ink, strokeWidth: 2, inset: 1, pointerEvents: 'none' }),
      Plot.text(squares, { x: 'x', y: 'y', text, fill: COLOURS.ink, pointerEvents: 'none' }),
    ],
  });
}

/** A long axis is cut into bands, each named for its first value and a plus. */
function bandsOf(
  axis: Axis | undefined,
  countMax: number,
): { count: number; bandOf(index: number | undefined): number; scale: Plot.ScaleOptions } {
  const values = axis?.values ?? [''];
  const size = Math.ceil(values.length / countMax);
  const count = Math.ceil(values.length / size);
  return {
    count,
    bandOf: (index = 0) => Math.floor(index / size),
    scale: {
      type: 'band',
      domain: Array.from({ length: count }, (_, band) => band),
      padding: 0.04,
      tickSize: 0,
      label: axis === undefined ? null : shortened(axis.path, 36),
      tickFormat: (band: number) =>
        axis === undefined ? '' : tickOf(values[band * size], band * size) + (size > 1 ? '+' : ''),
    },
  };
}
