import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PeakWindow } from './peak-window.js';

test.each(['sliding', 'fixed'])('a %s window agrees with counting from scratch', (kind) => {
  const property = fc.property(fc.array(fc.nat(60), { maxLength: 40 }), fc.integer({ min: 1, max: 20 }), (times, w) => {
    times.sort((a, b) => a - b);
    const peak = new PeakWindow(w, kind);
    let opened = Number.NEGATIVE_INFINITY;
    const counts = times.map((now, index) => {
      if (now >= opened + w) opened = now;
      return times.slice(0, index + 1).filter((at) => (kind === 'fixed' ? at >= opened : at > now - w)).length;
    });
    expect(times.map((at) => peak.add(at))).toEqual(counts);
    expect(peak.peakCount).toBe(Math.max(0, ...counts));
    expect(peak.peakAtNs).toBe(times[counts.indexOf(peak.peakCount)]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a long stream is held one window at a time', () => {
  const peak = new PeakWindow(100);
  for (let atNs = 0; atNs < 100_000; atNs++) peak.add(atNs);
  expect(peak.timesNs.length).toBe(100);
});

test('a time that goes backwards or is not a number is refused, and not counted', () => {
  const peak = new PeakWindow(10);
  peak.add(5);
  expect(() => peak.add(4)).toThrow(/backwards/);
  expect(() => peak.add(Number.NaN)).toThrow(RangeError);
  expect(peak.add(5)).toBe(2);
});
