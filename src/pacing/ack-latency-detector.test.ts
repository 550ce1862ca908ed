import { randomLcg, randomLogNormal } from 'd3-random';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MILLISECOND_NS as MS } from '../protocol/basics.js';
import {
  AckLatencyDetector,
  DEFAULT_DETECTOR_SETTINGS,
  LatencyDataError,
  PUBLISHED_DETECTOR_SETTINGS,
} from './ack-latency-detector.js';

const published = (settings = {}) => new AckLatencyDetector({ ...PUBLISHED_DETECTOR_SETTINGS, ...settings });
const sample = (detector, rttMs) => detector.ack('sample', 0, rttMs * MS);
const samples = (detector, count, rttMs) => Array.from({ length: count }, () => sample(detector, rttMs));
const states = (reports) => [...new Set(reports.map((report) => report.state))];

function warm(settings = {}, rttMs = 15) {
  const detector = published(settings);
  samples(detector, 20, rttMs);
  return detector;
}

describe('the baseline', () => {
  test('a sustained throttle never trains it', () => {
    const detector = warm();
    const reports = samples(detector, 200, 300);
    expect(states(reports)).toEqual(['SILENT_THROTTLE']);
    expect(reports.at(-1)).toMatchObject({ meanNs: 15 * MS, samples: 20, admitted: false, backoffNs: 2000 * MS });
    expect(sample(detector, 15)).toMatchObject({ state: 'NORMAL', z: 0 });
  });

  test('it is not trusted until warm, but the ceiling is', () => {
    const detector = published();
    expect(sample(detector, 15)).toMatchObject({ state: 'WARMUP', meanNs: 0, deviationNs: 0, z: 0 });
    expect(states([sample(detector, 600), sample(detector, 500)])).toEqual(['SILENT_THROTTLE']);
    expect(states(samples(detector, 19, 100))).toEqual(['WARMUP']);
    expect(sample(detector, 90).state).toBe('NORMAL');
  });

  test('a first sample above the ceiling does not seed it', () => {
    const detector = published();
    expect(sample(detector, 600)).toMatchObject({ state: 'SILENT_THROTTLE', samples: 0, backoffNs: 300 * MS });
    expect(samples(detector, 2, 15)[1].meanNs).toBe(15 * MS);
  });

  test.each([
    [15.999, 'NORMAL'],
    [16, 'ELEVATED_LATENCY'],
    [17.999, 'ELEVATED_LATENCY'],
    [18, 'SILENT_THROTTLE'],
  ])('against a steady 15 ms, the deviation floor makes %d ms %s', (rttMs, state) => {
    expect(sample(warm(), rttMs)).toMatchObject({ state, deviationNs: MS });
  });

  test('a report reconciles with the baseline from before its sample', () => {
    const detector = warm({ minDeviationNs: 1000, throttleZ: 1e9 });
    expect(sample(detector, 25)).toMatchObject({ meanNs: 15 * MS, deviationNs: 1000, z: 10_000 });
    expect(sample(detector, 22)).toMatchObject({ meanNs: 16 * MS, deviationNs: 3 * MS, z: 2 });
    for (const rttMs of [3, 40, 17, 900]) {
      const { z, rttNs, meanNs, deviationNs } = sample(detector, rttMs);
      expect(z).toBe((rttNs - meanNs) / deviationNs);
    }
  });

  test('an unbroken run of throttled samples, time-outs included, can replace it', () => {
    const detector = warm({ rebaselineAfter: 3, ackTimeoutNs: 400 * MS });
    for (const rttMs of [90, 90, 15, 100, 100]) expect(sample(detector, rttMs).meanNs).toBe(15 * MS);
    detector.submit('lost', 0);
    detector.sweep(400 * MS);
    expect(sample(detector, 200)).toMatchObject({ state: 'NORMAL', meanNs: 200 * MS, deviationNs: MS });
  });

  test('a replaced baseline is warm at once', () => {
    const detector = published({ rebaselineAfter: 2, ceilingNs: 100 * MS });
    samples(detector, 2, 100);
    expect(sample(detector, 99)).toMatchObject({ state: 'NORMAL', samples: 21 });
  });
});

describe('the backoff', () => {
  const backoffsMs = (detector, rttsMs) => rttsMs.map((rttMs) => sample(detector, rttMs).backoffNs / MS);

  test('starts at half the round trip, doubles to its cap, and falls by steps', () => {
    expect(backoffsMs(warm(), [300, 300, 300, 300, 300, 15, 15])).toEqual([150, 300, 600, 1200, 2000, 1980, 1960]);
  });

  test('one delayed packet costs a few orders, not the session', () => {
    expect(backoffsMs(warm(), [90, 15, 15, 15, 15])).toEqual([45, 25, 5, 0, 0]);
  });

  test('rises at least to its floor, and by a step when latency is elevated', () => {
    expect(backoffsMs(warm(), [18, 17, 17])).toEqual([10, 20, 30]);
    expect(backoffsMs(warm({ elevatedIncreaseNs: MS, maxBackoffNs: 10 * MS }), [17, 17])).toEqual([10, 10]);
  });

  test('is whole nanoseconds', () => {
    expect(warm().ack('odd', 0, 100_000_001).backoffNs).toBe(50_000_001);
  });
});

describe('pending submissions', () => {
  test('one that is never answered is reported once', () => {
    const detector = warm();
    detector.submit('lost', 7);
    expect(detector.sweep(5000 * MS + 6)).toEqual([]);
    expect(detector.sweep(5000 * MS + 7)).toMatchObject([
      { id: 'lost', state: 'ACK_TIMEOUT', rttNs: 5000 * MS, admitted: false, backoffNs: 2000 * MS },
    ]);
    expect(detector.sweep(60_000 * MS)).toEqual([]);
    expect(detector.ack('lost', 7, 61_000 * MS).state).toBe('SILENT_THROTTLE');
  });

  test('interleaved acknowledgements lose no sample', async () => {
    const detector = published();
    const counts = [];
    const sender = async (_, lane) => {
      for (let order = 0; order < 100; order++) {
        const id = `${lane}/${order}`;
        detector.submit(id, order * MS);
        for (let turn = 0; turn <= (lane + order) % 5; turn++) await Promise.resolve();
        counts.push(detector.ack(id, detector.submittedAtNs(id), (order + 15) * MS).samples);
      }
    };
    await Promise.all(Array.from({ length: 8 }, sender));
    expect(counts).toEqual(Array.from({ length: 800 }, (_, index) => index + 1));
    expect(detector.nextSweepNs).toBe(Number.POSITIVE_INFINITY);
  });

  test('sweeps agree with a plain table, in any order of times', () => {
    const verb = fc.constantFrom('submit', 'submit', 'submit', 'submit', 'ack', 'forget', 'sweep', 'forgetPending');
    const steps = fc.array(fc.tuple(verb, fc.nat(8), fc.nat(30)), { maxLength: 60, size: 'max' });
    const property = fc.property(steps, (calls) => {
      const detector = published({ ackTimeoutNs: 10 });
      const table = new Map();
      for (const [call, id, atNs] of calls) {
        if (call === 'sweep') {
          const due = [...table].filter(([, sentNs]) => atNs - sentNs >= 10).sort((a, b) => a[1] - b[1]);
          expect(detector.sweep(atNs).map((report) => [report.id, atNs - report.rttNs])).toEqual(due);
          for (const [dueId] of due) table.delete(dueId);
        } else {
          detector[call](id, atNs, atNs);
          if (call === 'submit') table.set(id, table.get(id) ?? atNs);
          else if (call === 'forgetPending') table.clear();
          else table.delete(id);
        }
        expect(detector.submittedAtNs(id)).toBe(table.get(id));
        expect(detector.nextSweepNs).toBe(Math.min(...table.values()) + 10);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('bad input', () => {
  test.each([
    ['ack', ['A', Number.NaN, 5]],
    ['ack', ['A', 5, Number.NaN]],
    ['ack', ['A', 5, Number.POSITIVE_INFINITY]],
    ['ack', ['A', 5, 4]],
    ['submit', ['B', Number.NaN]],
    ['sweep', [Number.NaN]],
    ['sweep', [Number.POSITIVE_INFINITY]],
  ])('%s(%o) throws and leaves the detector untouched', (call, args) => {
    const [detector, twin] = [warm(), warm()];
    for (const each of [detector, twin]) {
      sample(each, 300);
      each.submit('A', 5);
    }
    expect(() => detector[call](...args)).toThrow(LatencyDataError);
    expect(detector).toEqual(twin);
  });

  test.each([
    ...Object.keys(PUBLISHED_DETECTOR_SETTINGS).flatMap((name) => [Number.NaN, -1, '1'].map((bad) => [name, bad])),
    ['slowAlpha', 1.1],
    ['minRatio', 0.5],
    ['confirmSamples', 0],
    ['alpha', 0],
    ['alpha', 1.1],
    ['elevatedZ', 4],
    ['minDeviationNs', 0],
    ['warmupSamples', 1.5],
    ['maxBackoffNs', 1],
    ['backoffMultiplier', 1],
    ['ackTimeoutMs', 5],
  ])('the setting %s: %o is refused by name', (name, value) => {
    expect(() => published({ [name]: value })).toThrow(name);
  });

  test('a setting left undefined takes the default', () => {
    expect(new AckLatencyDetector({ alpha: undefined }).settings).toEqual(DEFAULT_DETECTOR_SETTINGS);
  });
});

describe('the limits of the published settings', () => {
  test.each([
    [0.1, 1.1],
    [0.25, 2.5],
    [0.5, 5.8],
  ])('healthy lognormal latency of sigma %d is called throttled %d times in 100', (sigma, percent) => {
    const draw = randomLogNormal.source(randomLcg(0.5))(Math.log(15), sigma);
    const detector = published();
    const reports = Array.from({ length: 100_000 }, () => sample(detector, draw()));
    expect(reports.filter((report) => !report.admitted).length / 1000).toBeCloseTo(percent, 1);
  });

  test('a throttle below a millisecond of deviation needs a lower floor', () => {
    expect(sample(warm({}, 0.12), 2).state).toBe('ELEVATED_LATENCY');
    expect(sample(warm({ minDeviationNs: 10_000 }, 0.12), 2).state).toBe('SILENT_THROTTLE');
  });

  test('a slow ramp, or a throttle that starts in warm-up, needs a lower ceiling', () => {
    const ramp = (detector) => Array.from({ length: 2000 }, (_, step) => sample(detector, 15 + step * 0.1925));
    expect(states(ramp(warm()))).not.toContain('SILENT_THROTTLE');
    expect(ramp(warm({ ceilingNs: 100 * MS })).at(-1).state).toBe('SILENT_THROTTLE');
    expect(sample(warm({}, 300), 300).state).toBe('NORMAL');
    expect(sample(warm({ ceilingNs: 100 * MS }, 300), 300).state).toBe('SILENT_THROTTLE');
  });

  test('a harmless step needs a higher floor or a rebaseline', () => {
    const afterStepNs = (settings) => samples(warm(settings), 500, 18.5).at(-1).backoffNs;
    expect([{}, { minDeviationNs: 5 * MS }, { rebaselineAfter: 10 }].map(afterStepNs)).toEqual([2000 * MS, 0, 0]);
  });
});
