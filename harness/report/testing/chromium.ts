import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium, type Page } from 'playwright-core';

export function launchChromium(): Promise<Browser> {
  const executablePath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => [join(folder, 'chromium'), join(folder, 'chromium-browser')])
    .find(existsSync);
  if (executablePath === undefined) throw new Error('chromium is not on PATH; on Debian, apt-get install chromium');
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  return chromium.launch({ executablePath, args });
}

/** `requests` lists whatever the page asks for, all of it refused. The page's own policy is off, so it hides nothing. */
export async function openPage(browser: Browser, source: string): Promise<{ tab: Page; requests: string[] }> {
  const tab = await browser.newPage({ viewport: { width: 1200, height: 900 }, bypassCSP: true });
  const requests: string[] = [];
  await tab.route('**/*', (route) => {
    requests.push(route.request().url());
    return route.abort();
  });
  await tab.setContent(source);
  return { tab, requests };
}

/** The labels in the page's drawings that lie on one another, or stick out of their drawing. */
export function misplacedLabels(tab: Page): Promise<string[]> {
  return tab.locator('figure > svg').evaluateAll((drawings) =>
    drawings.flatMap((drawing) => {
      const frame = drawing.getBoundingClientRect();
      const labels = [...drawing.querySelectorAll('text')].map((label) => ({
        text: label.textContent,
        box: label.getBoundingClientRect(),
      }));
      return labels.flatMap(({ text, box }, index) => [
        ...(box.left < frame.left - 1 || box.right > frame.right + 1 ? [`${text} sticks out`] : []),
        ...labels
          .slice(0, index)
          .filter(({ box: other }) => Math.min(box.right, other.right) - Math.max(box.left, other.left) > 1)
          .filter(({ box: other }) => Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > 1)
          .map((other) => `${text} lies on ${other.text}`),
      ]);
    }),
  );
}
