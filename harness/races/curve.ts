import * as Plot from '@observablehq/plot';
import { roughDuration } from '../formats/duration.js';
import { plotSvg } from '../report/plot.js';
import type { RaceExperiment, RacePoint } from './experiment.js';
import { exactRaceRate, restedRaceRate } from './formula.js';

const CURVE_POINTS = 80;
const COLOURS = { exact: '#0969da', rested: '#6e7781', agrees: '#1f2328', disagrees: '#cf222e' };

/** The two formulas as curves, and the simulation as points with their intervals. */
export function raceCurveSvg(experiment: RaceExperiment, points: readonly RacePoint[]): string {
  // A log scale has no place for a latency of 0.
  const placed = points.map((point) => ({ ...point, x: Math.max(point.latencyNs, 100) }));
  const ticks = placed.map(({ x }) => x);
  const [fromNs, toNs] = [Math.min(...ticks) / 1.3, Math.max(...ticks) * 1.3];
  const curve = Array.from({ length: CURVE_POINTS + 1 }, (_, index) => {
    const latencyNs = fromNs * Math.exp((Math.log(toNs / fromNs) * index) / CURVE_POINTS);
    const model = { ...experiment, latencyNs };
    return { x: latencyNs, exact: exactRaceRate(model), rested: restedRaceRate(model) };
  });
  // The rested curve runs far above the rest, and would flatten what the chart is for.
  const highest = Math.max(1e-3, ...curve.map(({ exact }) => exact), ...placed.map(({ high }) => high));
  const colour = ({ agrees }: RacePoint): string => (agrees ? COLOURS.agrees : COLOURS.disagrees);
  const legend = (text: string, fill: string, row: number): Plot.Markish =>
    Plot.text([text], { frameAnchor: 'top-left', dx: 12, dy: 6 + 18 * row, fill, stroke: 'white', strokeWidth: 8 });
  const { fillRate, reportDelayNs, holdNs } = experiment;
  const conditions = `${fillRate} fills a second, reports take ${roughDuration(reportDelayNs)}, mean hold ${roughDuration(holdNs)}`;
  return plotSvg({
    width: 720,
    height: 400,
    marginTop: 36,
    marginBottom: 44,
    marginLeft: 48,
    x: { type: 'log', label: 'One-way latency', labelAnchor: 'center', ticks, tickFormat: roughDuration },
    y: {
      label: `Cancels that a fill crossed (${conditions})`,
      grid: true,
      tickFormat: '~%',
      ticks: 5,
      domain: [0, Math.min(1, 1.5 * highest)],
      labelArrow: 'none',
    },
    color: { type: 'identity' },
    marks: [
      Plot.line(curve, { x: 'x', y: 'rested', stroke: COLOURS.rested, strokeDasharray: '5 4', clip: true }),
      Plot.line(curve, { x: 'x', y: 'exact', stroke: COLOURS.exact, strokeWidth: 2 }),
      Plot.ruleX(placed, { x: 'x', y1: 'low', y2: 'high', stroke: colour, strokeWidth: 1.5 }),
      Plot.dot(placed, { x: 'x', y: 'simulated', fill: colour, r: 3 }),
      legend('●  simulated, with its interval', COLOURS.agrees, 0),
      legend('━  exact', COLOURS.exact, 1),
      legend('┅  rested: orders older than the round trip', COLOURS.rested, 2),
    ],
  });
}
