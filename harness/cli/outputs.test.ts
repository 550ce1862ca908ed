import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CANCEL_RACE } from '../adapters/testing/workbench.js';
import { scratchFolder } from '../scenario/testing/folder.js';
import { gatesim } from './testing/gatesim.js';

const { folder, save } = scratchFolder();
const BLOCKED = join(save('a file, and no folder', 'blocked'), 'out');
const BUG = ['--gateway', 'bug:cancel-frees-exposure'];
const isLinux = existsSync('/dev/full') && existsSync('/proc/self');

test.each([
  ['fuzz', [...BUG, '--workers', '1', '--runs', '10'], BUG],
  ['shrink', [CANCEL_RACE, ...BUG], BUG],
  ['bugs', ['outage-unreported', '--runs', '10'], ['--gateway', 'bug:outage-unreported']],
])('%s gives the scenario that it could not save', async (command, args, bug) => {
  const { code, json, error } = await gatesim(command, ...args, '--out', BLOCKED, '--json');
  const { file, scenario } = json.failure ?? json.bugs[0];
  expect({ code, file }).toEqual({ code: command === 'bugs' ? 2 : 1, file: null });
  expect(error).toContain(`could not write ${BLOCKED}`);
  expect((await gatesim('run', save(scenario), ...bug, '--out', folder)).code).toBe(1);
  expect((await gatesim(command, ...args, '--out', BLOCKED)).out).toContain(scenario);
});

test('run prints its failure when neither the page nor the JUnit report can be written', async () => {
  const { code, out, error } = await gatesim('run', CANCEL_RACE, ...BUG, '--out', BLOCKED, '--junit', `${BLOCKED}.xml`);
  expect([code, out]).toEqual([1, expect.stringMatching(/✗.*replay/s)]);
  expect(error).toMatch(/cancel-race\.html.*\n.*out\.xml/);
});

test.runIf(isLinux).each(['/dev/full', '/proc/none/junit.xml'])('a pass with --junit %s is exit 2', async (file) => {
  const { code, json } = await gatesim('run', CANCEL_RACE, '--junit', file, '--json');
  expect({ code, ...json }).toMatchObject({ code: 2, ok: false, runs: [{ ok: true }], unwritten: [{ file }] });
});
