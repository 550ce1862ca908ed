import { expect, test } from 'vitest';
import { identityOf } from './identity.js';
import { workbench } from './testing/workbench.js';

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

test.each([
  ['a package, beyond its entry file', 'g.mjs', "import 'pkg';", 'node_modules/pkg/deep.js'],
  ['a JSON file', 'g.ts', "import limits from './limits.json';", 'limits.json'],
  ['a CommonJS file', 'g.cjs', "require('./helper');", 'helper.js'],
  ['an import of a Node program', 'exec:node g.mjs', "import './helper.mjs';", 'helper.mjs'],
  ['an import of a Python program', 'exec:python3 g.py', 'import os, helper as h', 'helper.py'],
  ['a module of a Python package', 'exec:python3 g.py', 'from lib import (\n  pacer,\n)', 'lib/pacer.py'],
])('a change to %s changes the digest', async (name, spec, source, edited) => {
  const folder = name.replace(/\W/g, '-');
  write(`${folder}/node_modules/pkg/index.js`, "require('./deep.js');");
  const own = spec.replace(/g\.\w+$/, (entry) => write(`${folder}/${entry}`, source));
  write(`${folder}/${edited}`, '1');
  const before = await codeOf(own);
  write(`${folder}/${edited}`, '2');
  expect(await codeOf(own)).not.toBe(before);
});

test.each([
  ["import { readFileSync } from 'node:fs';", 'helper.js imports node:fs'],
  ["const fs = require('fs');", 'helper.js imports fs'],
  ['const { env } = process;', 'helper.js uses process'],
  ['await import(name);', 'helper.js loads code by a computed name'],
  ["require('./' + name);", 'helper.js imports ./'],
  ['const load = require;', 'helper.js loads code by a computed name'],
  ["import { readScenario } from 'gatesim/harness';", 'helper.js imports gatesim/harness'],
  ["// We process it.\nimport type { A } from 'absent';\nimport 'gatesim';\nrequire('node:events');", null],
])('what a module may read unseen is named: %s', async (source, unseen) => {
  write('unseen/helper.js', source);
  expect((await identityOf(write('unseen/g.ts', "import './helper.js';"))).unseen).toBe(unseen);
});

test('the bundled gateway and the TypeScript example are known in full', async () => {
  for (const spec of [undefined, 'examples/typescript/adapter.ts']) expect((await identityOf(spec)).unseen).toBeNull();
});
