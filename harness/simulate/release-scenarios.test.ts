import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { readScenario } from '../scenario/read.js';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

// The test of the bundled scenarios runs each of these. Before you edit one, copy it to testing/ and run the copy here.
test("release 0.1.0's scenarios are still bundled as they were released, and open", () => {
  const lines = read('testing/release-0.1.0-scenarios.txt').trim().split('\n');
  const now = lines.map((line) => {
    const path = line.split(' ')[1];
    if (!path.endsWith('.profile.yaml')) readScenario(fileURLToPath(new URL(`../../${path}`, import.meta.url)));
    return `${createHash('sha256')
      .update(read(`../../${path}`))
      .digest('hex')
      .slice(0, 12)} ${path}`;
  });
  expect(now).toEqual(lines);
  expect(lines).toHaveLength(89);
});
