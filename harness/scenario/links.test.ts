import { symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { findScenarioFiles } from './read.js';
import { scratchFolder } from './testing/folder.js';

const { save } = scratchFolder();

test('links to folders and files are followed, and a cycle ends', () => {
  const [suite, shared] = [dirname(save('', 'suite/a.yaml')), dirname(save('', 'shared/b.yaml'))];
  symlinkSync(shared, join(suite, 'linked'));
  symlinkSync(suite, join(shared, 'back'));
  symlinkSync(save('', 'c.yaml'), join(suite, 'c.yaml'));
  const found = findScenarioFiles([suite]).map((file) => relative(suite, file));
  expect(found).toEqual(['a.yaml', 'c.yaml', join('linked', 'b.yaml')]);
});

test.each(['nowhere', 'link'])('a link to %s is an error', (target) => {
  const suite = dirname(save('', `to-${target}/a.yaml`));
  symlinkSync(target, join(suite, 'link'));
  expect(() => findScenarioFiles([suite])).toThrow('link: a broken link');
});
