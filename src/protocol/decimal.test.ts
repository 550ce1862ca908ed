import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatUnits, parseBigUnits, parseUnits } from './decimal.js';

const SEEDED = { seed: 7, numRuns: 1000 };

test('every safe count of units is read back exactly', () => {
  const property = fc.property(fc.maxSafeInteger(), fc.nat(20), (units, decimals) => {
    expect(parseUnits(formatUnits(units, decimals), decimals)).toBe(units);
  });
  fc.assert(property, SEEDED);
});

test('parseUnits agrees with parseBigUnits, and never rounds', () => {
  const text = fc.oneof(
    fc.stringMatching(/^\d{0,17}(\.\d{0,9}0{0,3})?$/),
    fc.constantFrom('9007199254740991', '9007199254740992', '9007199254740993', '1.00000000000000000001', '0x1', ' 1'),
  );
  const property = fc.property(text, fc.nat(9), (digits, decimals) => {
    const exact = parseBigUnits(digits, decimals);
    expect(parseUnits(digits, decimals)).toBe(exact <= Number.MAX_SAFE_INTEGER ? Number(exact) : undefined);
  });
  fc.assert(property, SEEDED);
});
