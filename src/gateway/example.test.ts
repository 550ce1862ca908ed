import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const ROOT = new URL('../..', import.meta.url);

test('the example in docs/gateway.md runs on the built package, and prints what the page shows', () => {
  const [, input, stdout] = /```js\n(.*?)```\s+```text\n(.*?)```/s.exec(
    readFileSync(new URL('docs/gateway.md', ROOT), 'utf8'),
  );
  const ran = spawnSync(process.execPath, ['--input-type=module'], { cwd: ROOT, input, encoding: 'utf8' });
  expect(ran).toMatchObject({ status: 0, stdout, stderr: '' });
});
