import { expect, test } from 'vitest';
import { workbench } from '../adapters/testing/workbench.js';
import { identityOf } from './identity.js';

const { write } = workbench();
const codeOf = async (spec?: string) => (await identityOf(spec)).gateway;

test('a module is known by its code and all that it imports, wherever it lies', async () => {
  const place = (folder: string, deep: string, newline = '\n') => {
    write(`${folder}/lib/deep.ts`, deep);
    write(`${folder}/pacer.ts`, `import './gateway.js';${newline}export * from './lib/deep.js';`);
    return codeOf(write(`${folder}/gateway.ts`, "import 'node:fs'; import { x } from './pacer.js'; import 'absent';"));
  };
  expect(await place('a', 'export const x = 1;')).toBe(await place('b', 'export const x = 1;', '\r\n'));
  expect(await place('a', 'export const x = 1;')).not.toBe(await place('b', 'export const x = 2;'));
});

test('a command is known by its words, and by the files that they name', async () => {
  const [one, same, other] = [write('my dir/g.py', '1'), write('g.py', '1'), write('h.py', '2')];
  expect(await codeOf(`exec:python3 "${one}"`)).toBe(await codeOf(`exec:python3 ${same}`));
  const specs = [
    `exec:python3 ${same}`,
    `exec:python3 ${other}`,
    `exec:python3 ${same} -x`,
    'bug:a',
    'bug:b',
    undefined,
  ];
  expect(new Set(await Promise.all(specs.map(codeOf))).size).toBe(specs.length);
});
