import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const ROOT = new URL('../', import.meta.url);
const MANUAL = readdirSync(new URL('docs', ROOT)).filter((name) => name.endsWith('.md'));
const PAGES = ['README.md', 'CHANGELOG.md', ...MANUAL.map((name) => `docs/${name}`)];

function withoutCodeBlocks(markdown: string): string {
  return markdown.replace(/^```[\s\S]*?^```$/gm, '');
}

/** The anchors that GitHub gives to a page's headings. A repeated heading gets `-1`, `-2` and so on. */
function anchorsOf(markdown: string): Set<string> {
  const anchors = new Set<string>();
  for (const [, heading = ''] of withoutCodeBlocks(markdown).matchAll(/^#+ (.+)$/gm)) {
    const plain = heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, '');
    const first = `#${plain.replaceAll(' ', '-')}`;
    let anchor = first;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${first}-${repeat}`;
    anchors.add(anchor);
  }
  return anchors;
}

/** The relative links in the text that lead to no file, or to no heading. They start from `page`. */
function brokenLinks(markdown: string, page: URL): string[] {
  const prose = withoutCodeBlocks(markdown).replace(/`[^`]*`/g, '');
  const links = Array.from(prose.matchAll(/\]\(([^)\s]+)/g), ([, link = '']) => link);
  return links.filter((link) => {
    const target = new URL(link, page);
    if (target.protocol !== 'file:') return false;
    if (!existsSync(target)) return true;
    if (target.hash === '' || !target.pathname.endsWith('.md')) return false;
    return !anchorsOf(readFileSync(target, 'utf8')).has(decodeURIComponent(target.hash));
  });
}

test.each(PAGES)('every relative link in %s leads to a file or a heading', (name) => {
  const page = new URL(name, ROOT);
  expect(brokenLinks(readFileSync(page, 'utf8'), page)).toEqual([]);
});

test('a missing file or heading is found, and code and web links are skipped', () => {
  const markdown = [
    '[`a`](docs/none.md) [b](docs/commands.md#none) [c](#none) ![d](none.svg)',
    '[e](docs/commands.md#shared-flags) [f](#limits) [g](scenarios) [h](https://example.com/none) `[i](none)`',
  ].join('\n');
  const broken = brokenLinks(markdown, new URL('README.md', ROOT));
  expect(broken).toEqual(['docs/none.md', 'docs/commands.md#none', '#none', 'none.svg']);
});
