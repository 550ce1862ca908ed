import * as Plot from '@observablehq/plot';
import { COLOURS } from '../../report/page.js';
import { plotSvg } from '../../report/plot.js';
import type { Axis } from '../axis.js';
import { frontOf } from '../choose.js';
import type { Findings } from '../findings.js';
import type { CellResult } from '../tally.js';
import { linksOf, MARK_COLOURS, markOf, type Readout, shortened, tickOf } from './readouts.js';

const FRAME = { width: 540, height: 320, marginLeft: 68, marginRight: 36, marginTop: 32, marginBottom: 46 };
const TICKS_MAX = 6;
const SYMBOLS = { '★': 'star', '✓': 'circle', '✗': 'times' } as const;

interface Point {
  readonly x: number;
  readonly y: number;
  readonly result: CellResult;
}

/** One figure against another, with a line through the cells that no other beats on both. */
export function tradeOffSvg(findings: Findings, up: Readout, along: Readout): string {
  const { ranked } = findings.choice;
  const front = frontOf(ranked, (result) => [up.cost(result), along.cost(result)]);
  return chart(findings, up, scaleOf(along), front, along.value, [
    along.bound === null ? null : Plot.ruleX([along.bound], BOUND_STYLE),
  ]);
}

/** A figure against the one path that varies. */
export function responseSvg(findings: Findings, up: Readout, along: number): string {
  const { path, values } = findings.plan.axes[along] as Axis;
  const stride = Math.ceil(values.length / TICKS_MAX);
  const scale: Plot.ScaleOptions = {
    label: shortened(path, 60),
    // Stated, so that a value whose cell is not drawn keeps its place.
    domain: [0, values.length - 1],
    ticks: [...values.keys()].filter((index) => index % stride === 0),
    tickFormat: (index: number) => tickOf(values[index], index),
  };
  return chart(findings, up, scale, findings.choice.ranked, ({ cell }) => cell[along] ?? null, []);
}

const BOUND_STYLE = { stroke: COLOURS.amber, strokeDasharray: '5 4' };

function scaleOf({ title, format }: Readout): Plot.ScaleOptions {
  return { label: shortened(title, 64), tickFormat: format, ticks: 5, grid: true };
}

function chart(
  findings: Findings,
  up: Readout,
  xScale: Plot.ScaleOptions,
  joined: readonly CellResult[],
  xOf: (result: CellResult) => number | null,
  extra: Plot.Markish[],
): string {
  const pointsOf = (results: readonly CellResult[]): Point[] =>
    results.flatMap((result) => {
      const [x, y] = [xOf(result), up.value(result)];
      return x === null || y === null ? [] : [{ x, y, result }];
    });
  // The best are drawn last, on top.
  const points = pointsOf(findings.choice.ranked).reverse();
  const mark = ({ result }: Point): keyof typeof SYMBOLS => markOf(findings, result);
  const colour = (point: Point): string => MARK_COLOURS[mark(point)];
  const edge = (sign: number) => (point: Point) => point.y + sign * up.margin(point.result);
  const line = pointsOf(joined).sort((a, b) => a.x - b.x);
  const common = { inset: 14, labelArrow: 'none' } as const;
  return plotSvg({
    ...FRAME,
    x: { ...common, ...xScale, labelAnchor: 'center' },
    y: { ...common, ...scaleOf(up) },
    color: { type: 'identity' },
    symbol: { type: 'identity' },
    r: { type: 'identity' },
    marks: [
      ...extra,
      up.bound === null ? null : Plot.ruleY([up.bound], BOUND_STYLE),
      Plot.line(line, { x: 'x', y: 'y', stroke: COLOURS.faint }),
      Plot.ruleX(points, { x: 'x', y1: edge(-1), y2: edge(1), stroke: colour, strokeOpacity: 0.5 }),
      Plot.dot(points, {
        x: 'x',
        y: 'y',
        r: (point) => (mark(point) === '★' ? 7 : 3.5),
        symbol: (point: Point) => SYMBOLS[mark(point)],
        fill: colour,
        stroke: colour,
        sort: null,
        ...linksOf(findings),
      }),
    ],
  });
}
