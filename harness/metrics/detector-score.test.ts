import { describe, expect, it } from 'vitest';
import { MILLISECOND_NS as MS } from '../../src/protocol/basics.js';
import { guardGateway } from '../adapters/guard.js';
import { createBundledGateway } from '../nodes/subject.js';
import { DETECTOR_METRIC_NAMES } from '../scenario/metric-names.js';
import { play } from '../simulate/testing/play.js';

/** Twenty orders, 100 ms apart, with round trips of 1 ms. */
const traffic = (steps, detector = 'off') => `{
  network: { toVenue: 0, fromVenue: 1ms }, venue: { profile: ibkr-tws }, gateway: { detector: ${detector} },
  strategy: { kind: flood, rate: 10, qty: 1, orders: 20 }, steps: [${steps}] }`;

/** A gateway of somebody else's, whose verdict goes by the time of its latest message. */
function saying(verdictAt) {
  const gateway = guardGateway((setup) => {
    const inner = createBundledGateway(setup);
    return Object.assign(inner, { latencyVerdict: () => verdictAt(inner.state.nowNs / MS) });
  });
  return { gateway };
}

const alarmedBetween = (fromMs, toMs) =>
  saying((atMs) => ({ throttled: atMs >= fromMs && atMs < toMs, backoffNs: atMs >= fromMs ? MS : 0 }));

const HOLD = '{ at: 450ms, congest: { for: 500ms, by: 20ms } }';

describe("a detector's score", () => {
  it.each([
    ['on time', 510, 1000, { falseAlarms: 0, missedEpisodes: 0, detectionDelayNs: 21 * MS }],
    ['late', 710, 1000, { falseAlarms: 0, missedEpisodes: 0, detectionDelayNs: 221 * MS }],
    ['for too little of the wait', 500, 700, { missedEpisodes: 1, detectionDelayNs: 421 * MS }],
    ['never', 1e6, 1e6, { falseAlarms: 0, missedEpisodes: 1, backoffMeanNs: 0, backoffLastNs: 0 }],
    ['always', 0, 1e6, { falseAlarmRate: 1, missedEpisodes: 0, detectionDelayNs: 0, backoffMeanNs: MS }],
    ['for too long', 500, 1300, { falseAlarms: 3, falseAlarmRate: 0.2, backoffLastNs: MS }],
  ])('when it is alarmed %s', async (_, fromMs, toMs, expected) => {
    const { metrics } = await play(traffic(HOLD), alarmedBetween(fromMs, toMs));
    expect(metrics).toMatchObject({ healthyAcks: 15, throttleEpisodes: 1, ...expected });
  });

  it('counts episodes apart, and keeps the longest delay', async () => {
    const steps = `${HOLD}, { at: 1650ms, congest: { for: 1s, by: 5ms } }`;
    const { metrics } = await play(traffic(steps), alarmedBetween(500, 1000));
    expect(metrics).toMatchObject({ throttleEpisodes: 2, missedEpisodes: 1, detectionDelayNs: 206 * MS });
  });

  it('takes a slow network for healthy, whatever the gateway makes of it', async () => {
    const { metrics } = await play(traffic('{ at: 1750ms, latency: { toVenue: 50ms } }', 'on'));
    expect(metrics).toMatchObject({ ackLastNs: 51 * MS, throttleEpisodes: 0, healthyAcks: 20, falseAlarms: 1 });
  });

  it('tells the published detector from the default', async () => {
    const steps = '{ at: 450ms, congest: { for: 2s, by: 20ms } }';
    const missed = async (detector) => (await play(traffic(steps, detector))).metrics.missedEpisodes;
    expect([await missed('published'), await missed('on')]).toEqual([1, 0]);
  });

  it('is left out when no verdict is shown', async () => {
    const { metrics } = await play(traffic(HOLD));
    expect(DETECTOR_METRIC_NAMES.filter((name) => name in metrics)).toEqual([]);
  });

  it('names a bad verdict', async () => {
    const { violations } = await play(
      traffic(''),
      saying(() => ({ throttled: 1, backoffNs: 0 })),
    );
    expect(violations[0].message).toContain('bad latencyVerdict(): throttled: expected true or false');
  });
});

describe('the steps that make its traffic', () => {
  it('ramp the wait in the queue, and end it', async () => {
    const run = await play(traffic('{ at: 0, congest: { for: 400ms, by: 40ms, ramp: true } }'));
    expect(run.timesOf('venue', 'ack').slice(0, 5)).toEqual([0, 110, 220, 330, 400].map((atMs) => atMs * MS));
  });

  it.each([
    ['{ steps: [{ at: 0, congest: { for: 1s, by: 1ms } }] }', 'no silent queue'],
    ['{ steps: [{ at: 0, latency: {} }] }', 'write toVenue'],
    ['{ steps: [{ at: 0, latency: { fromVenue: 1min } }] }', 'the venue gives up'],
  ])('refuse %s', (text, message) => expect(play(text)).rejects.toThrow(message));
});
