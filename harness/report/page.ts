import { escapeMarkup } from '../formats/text.js';

/** Markup that needs no escaping. Any other value that goes into a page is escaped as text. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

/** Escapes every value but `Markup`. Lists are joined, and `false`, `null` and `undefined` leave nothing. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + sourceOf(values[index])).join(''));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === null || content === undefined) return '';
  return typeof content === 'object' ? content.map(sourceOf).join('') : escapeMarkup(String(content));
}

export const COLOURS = {
  ink: '#1f2328',
  faint: '#59636e',
  rule: '#d1d9e0',
  blue: '#0969da',
  green: '#1a7f37',
  amber: '#9a6700',
  purple: '#8250df',
  red: '#cf222e',
} as const;

const CSS = `
body { max-width: 1120px; margin: 0 auto; padding: 24px; background: white; color: ${COLOURS.ink};
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0 0 8px; font-size: 22px; line-height: 1.3; }
h2 { margin: 28px 0 6px; font-size: 17px; }
h3 { margin: 16px 0 4px; font-size: 15px; }
li.violation { white-space: pre-wrap; }
p, ul { margin: 6px 0; }
pre, code { font: 13px/1.5 ui-monospace, monospace; }
pre { margin: 6px 0; padding: 12px; overflow-x: auto; border-radius: 6px; background: #f6f8fa; }
pre.command { white-space: pre-wrap; user-select: all; }
figure { margin: 8px 0; overflow-x: auto; }
svg { display: block; }
svg.sequence { max-width: 100%; min-width: 880px; height: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 10px; border-bottom: 1px solid ${COLOURS.rule}; text-align: left; }
.number { text-align: right; }
.note { color: ${COLOURS.faint}; font-size: 13px; }
.bad { color: ${COLOURS.red}; }
.good { color: ${COLOURS.green}; }
`;

/** A whole document. Its policy forbids scripts and requests, whatever is in it. */
export function page(title: string, body: Content): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(CSS)}</style>
</head>
<body>
${body}
</body>
</html>
`.source;
}
