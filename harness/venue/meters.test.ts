import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createMeter } from './meters.js';

const LIMIT = 5;
const PER_NS = 100;

const sum = (messages) => messages.reduce((total, { weight }) => total + weight, 0);

/** Whether one more fits, worked out afresh from all that was accepted. */
const FITS = {
  sliding: (past, weight, nowNs) => sum(past.filter(({ atNs }) => atNs > nowNs - PER_NS)) + weight <= LIMIT,
  clock: (past, weight, nowNs) => sum(past.filter(({ atNs }) => atNs >= nowNs - (nowNs % PER_NS))) + weight <= LIMIT,
  fixed: (past, weight, nowNs) => {
    const openedNs = past.reduce((startNs, { atNs }) => (atNs >= startNs + PER_NS ? atNs : startNs), -PER_NS);
    return nowNs >= openedNs + PER_NS || sum(past.filter(({ atNs }) => atNs >= openedNs)) + weight <= LIMIT;
  },
  bucket: (past, weight, nowNs) =>
    past.every(({ atNs }, index) => (sum(past.slice(index)) + weight - 3) * PER_NS <= LIMIT * (nowNs - atNs)),
};

it.each(Object.keys(FITS))('a %s meter names the first time at which a message fits', (window) => {
  const arrival = fc.record({ gapNs: fc.integer({ min: 0, max: 60 }), weight: fc.integer({ min: 1, max: 3 }) });
  const agrees = fc.property(fc.array(arrival, { minLength: 10, maxLength: 40 }), (arrivals) => {
    const meter = createMeter({ window, limit: LIMIT, per: PER_NS, burst: 3 });
    const past = [];
    let nowNs = 0;
    for (const { gapNs, weight } of arrivals) {
      nowNs += gapNs;
      let fitsAtNs = nowNs;
      while (!FITS[window](past, weight, fitsAtNs)) fitsAtNs++;
      expect(meter.fitsAtNs(weight, nowNs)).toBe(fitsAtNs);
      if (fitsAtNs > nowNs) continue;
      meter.count(weight, nowNs);
      past.push({ atNs: nowNs, weight });
    }
  });
  fc.assert(agrees, { seed: 1 });
});
