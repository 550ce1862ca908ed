import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProgram } from './program.js';

const sections = readFileSync(new URL('../../docs/commands.md', import.meta.url), 'utf8').split(/^## /m);
const { commands } = createProgram(async () => {});

test.each(commands.map((command) => [command.name(), command]))(
  'the reference for %s names its flags, and no others',
  (name, { options }) => {
    const section = sections.find((text) => text.startsWith(`${name}\n`));
    // A flag of another command has that command's name before it, as in `run --journal`.
    const named = section.match(/(?<=`)--[a-z-]+/g);
    expect(new Set(named)).toEqual(new Set(options.map(({ long }) => long)));
  },
);
