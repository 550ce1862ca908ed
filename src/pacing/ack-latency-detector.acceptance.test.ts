import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MICROSECOND_NS, MILLISECOND_NS } from '../protocol/basics.js';
import { AckLatencyDetector, PUBLISHED_DETECTOR_SETTINGS } from './ack-latency-detector.js';

const TOLERANCE = 1e-6;

function detectorFor(config) {
  return new AckLatencyDetector({
    ...PUBLISHED_DETECTOR_SETTINGS,
    alpha: config.alpha,
    throttleZ: config.z_score_threshold,
    elevatedZ: config.elevated_z_threshold,
    ceilingNs: config.max_absolute_rtt_ms * MILLISECOND_NS,
    minDeviationNs: Math.sqrt(config.min_variance_clamp) * MILLISECOND_NS,
    warmupSamples: config.min_samples_for_detection,
    ackTimeoutNs: config.ack_timeout_ms * MILLISECOND_NS,
    rebaselineAfter: config.rebaseline_after_consecutive,
    minBackoffNs: config.min_backoff_ms * MILLISECOND_NS,
    maxBackoffNs: config.max_backoff_ms * MILLISECOND_NS,
    backoffMultiplier: config.backoff_multiplier,
    backoffDecreaseNs: config.backoff_additive_decrease_ms * MILLISECOND_NS,
    elevatedIncreaseNs: config.elevated_increment_ms * MILLISECOND_NS,
  });
}

function perform(detector, call) {
  if (call.op === 'sweep') return detector.sweep(call.now_us * MICROSECOND_NS);
  if (call.op === 'ack') return [detector.ack(call.id, call.submit_us * MICROSECOND_NS, call.ack_us * MICROSECOND_NS)];
  expect(call.op).toBe('submit');
  detector.submit(call.id, call.submit_us * MICROSECOND_NS);
  return [];
}

test.each(['default_burst', 'default_noisy_ramp', 'submilli_rebaseline'])('answers as the reference on %s', (name) => {
  const text = readFileSync(`../shared/acceptance/detector/detector_${name}.jsonl`, 'utf8');
  const [{ config }, ...calls] = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const detector = detectorFor(config);
  let compared = 0;
  for (const [index, call] of calls.entries()) {
    const line = `line ${index + 2}`;
    const reports = perform(detector, call);
    expect(reports, line).toMatchObject(
      (call.out ?? []).map(({ id, state, n, admitted }) => ({ id, state, samples: n, admitted })),
    );
    for (const [place, report] of reports.entries()) {
      const figures = {
        rtt_ms: report.rttNs / MILLISECOND_NS,
        ewma: report.meanNs / MILLISECOND_NS,
        ewmsd: report.deviationNs / MILLISECOND_NS,
        z: report.z,
        backoff: report.backoffNs / MILLISECOND_NS,
      };
      for (const [field, value] of Object.entries(figures)) {
        expect(Math.abs(value - call.out[place][field]), `${line}, ${field}`).toBeLessThanOrEqual(TOLERANCE);
      }
      compared++;
    }
  }
  expect(compared).toBeGreaterThan(250);
});
