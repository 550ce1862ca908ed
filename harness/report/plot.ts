import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';

/** Draws a plot with no browser, as SVG that stands alone or goes into a page. */
export function plotSvg(options: Plot.PlotOptions): string {
  const { document } = parseHTML('<html></html>');
  const svg = Plot.plot({ ...options, document, figure: false });
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  svg.setAttribute('style', 'background: white; color: #1f2328; font-size: 12px');
  return svg.outerHTML;
}
