import { expect, test } from 'vitest';
import { Rig, SYMBOL } from '../../src/gateway/testing/rig.js';
import { instrumentFrom, parseJournal } from '../../src/index.js';
import { replay } from './replay.js';

const listing = (lot) => ({ instruments: { [SYMBOL]: instrumentFrom({ tick: 1e-8, lot }) } });
const replayed = (lines, overrides = {}) => replay(parseJournal(lines), overrides);

function traded() {
  const rig = new Rig({ maxLong: 2 }, listing(0.01));
  rig.hear(rig.working('A', 30, { price: 912 }).fill(10));
  rig.replace('A', 25, 913);
  rig.hear(rig.working('B', 1, { symbol: 'WHOLE', side: 'sell' }).fill(1));
  return rig;
}

test('metrics are exact decimals, summed over symbols of different scales, through a restart', () => {
  expect(replayed(traded().restarted().lines)).toMatchObject({
    mismatchCount: 0,
    metrics: { position: -0.9, worstLong: -0.65, worstShort: 0.9 },
  });
});

test('a limit is a decimal, and a mismatch shows decimals', () => {
  expect(replayed(traded().lines, { maxLong: 0.29 }).mismatches.map(({ message }) => message)).toEqual([
    'new A buy 0.3 @ 0.00000912 was sent, and is now refused (exposure)',
    'replace A to 0.25 @ 0.00000913 was sent, and is now refused (exposure)',
  ]);
});

test('a restart that rescales a traded symbol is refused at its line', () => {
  const { lines } = traded();
  const rescaled = [...lines, ...new Rig({}, listing(0.001)).lines];
  const message = expect.stringContaining('the journal has traded XYZ with qtyDecimals 2');
  expect(() => replayed(rescaled)).toThrow(expect.objectContaining({ line: lines.length + 1, message }));
});
