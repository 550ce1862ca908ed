import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DURATION_MAX_NS } from '../formats/duration.js';
import { readScenario } from './read.js';
import { scratchFolder } from './testing/folder.js';
import { formatScenario } from './write.js';

const { save } = scratchFolder();

it('writes any name, time and price so that they read back the same, whatever the comments hold', () => {
  const awkward = fc.constantFrom('007', '1e3', 'null', 'true', 'a: b', '#', ' x', 'a\nb', '<<', '*a', '~');
  const name = fc.oneof(awkward, fc.string({ minLength: 1 })).filter((text) => text !== '__proto__');
  const timeNs = fc
    .tuple(fc.nat(8_000_000), fc.constantFrom(1, 1e3, 1e6, 999_999_937, 1e9))
    .map(([n, unit]) => n * unit);
  const survives = fc.property(name, timeNs, fc.integer(), (id, at, price) => {
    const steps = [{ at: Math.min(at, DURATION_MAX_NS), new: { id, symbol: id, side: 'buy', qty: 1, price } }];
    const scenario = { version: 1, name: id, steps, expect: { states: { [id]: 'live' } } };
    expect(readScenario(save(formatScenario(scenario, { header: `${id}\rseed: 2`, step: () => id })))).toEqual(
      scenario,
    );
  });
  fc.assert(survives, { seed: 1, numRuns: 200 });
});
