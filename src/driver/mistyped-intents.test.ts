import { describe, expect, test } from 'vitest';
import { FixVenue, OuchVenue } from './testing/scripted-venue.js';

describe.each([FixVenue, OuchVenue])('on %o', (Venue) => {
  test.each([
    ['price', '99.99'],
    ['qty', '100'],
    ['price', 999_900n],
    ['qty', 100n],
    ['order', 1n],
    ['symbol', {}],
    ['price', undefined],
    ['qty', undefined],
    ['qty', null],
    ['price', Number.NaN],
  ])('an order whose %s is %o is invalid, and the gateway goes on', (key, value) => {
    const venue = new Venue().start();
    expect([venue.buy('A', { [key]: value }), venue.buy('B')]).toEqual(['invalid', 'sent']);
  });

  test('an intent that is no object throws, and the gateway goes on', () => {
    const venue = new Venue().start();
    expect(() => venue.ask(undefined)).toThrow(TypeError);
    expect(venue.ask({ kind: 'kill' })).toBe('sent');
  });
});
