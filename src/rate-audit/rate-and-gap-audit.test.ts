import { describe, expect, test } from 'vitest';
import { MILLISECOND_NS, SECOND_NS } from '../protocol/basics.js';
import { MOLD_END_OF_SESSION, RateAndGapAudit } from './rate-and-gap-audit.js';

const BLOCK = 'BLOCK_OUTBOUND_ORDER_SUBMISSION';
const REDUCE = 'REDUCE_OUTBOUND_MESSAGE_RATE';
const REQUEST = 'REQUEST_RETRANSMIT';
const RESYNC = 'SESSION_RESYNC_REQUIRED';
const TERMINATE = 'TERMINATE_SESSION_AND_RESYNC';
const NORMAL = 'MATCHING_ENGINE_NORMAL';
const WARNING = 'THROTTLE_WARNING_SLOW_DOWN';
const THROTTLED = 'EXCHANGE_RATE_LIMIT_THROTTLED';
const GAP = 'MESSAGE_SEQUENCE_GAP_DETECTED';
const REGRESSION = 'SEQUENCE_REGRESSION_SESSION_UNRECOVERABLE';

const sent = (count, { fromNs = 0, stepNs = 1, ...rest } = {}) =>
  Array.from({ length: count }, (_, index) => ({
    sessionId: 'MINE',
    messageType: 'D',
    seq: index,
    atNs: fromNs + index * stepNs,
    ...rest,
  }));
const received = (...messages) =>
  messages.map((message) => ({
    sessionId: 'MINE',
    messageType: '8',
    atNs: 0,
    ...(typeof message === 'number' ? { seq: message } : message),
  }));
const packet = (seq, count) => ({ kind: 'moldPacket', seq, count });
const once = (log, settings = {}) => new RateAndGapAudit(settings).audit('MINE', log);
const walked = (...messages) => once({ inbound: received(...messages) });
const runs = (report) => report.gaps.map(({ fromSeq, toSeq }) => [fromSeq, toSeq]);

function session(settings = {}) {
  const audit = new RateAndGapAudit(settings);
  return { audit, feed: (...messages) => audit.audit('MINE', { inbound: received(...messages) }) };
}

describe('the outbound rate', () => {
  test.each([
    [399, NORMAL, []],
    [400, WARNING, [REDUCE]],
    [420, WARNING, [REDUCE]],
    [499, WARNING, [REDUCE]],
    [500, THROTTLED, [BLOCK]],
    [550, THROTTLED, [BLOCK]],
  ])('%i in a second is %s', (count, status, directives) => {
    const log = { outbound: sent(count, { stepNs: MILLISECOND_NS }), asOfNs: SECOND_NS };
    const report = once(log, { maxPerSecond: 500, warningPercent: 80 });
    expect(report).toMatchObject({ status, directives, peakPerSecond: count, isThrottled: count >= 500 });
  });

  test('a burst an hour old still blocks', () => {
    expect(once({ outbound: sent(900, { stepNs: 0 }), asOfNs: 3600 * SECOND_NS })).toMatchObject({
      status: THROTTLED,
      peakPerSecond: 900,
      trailingPerSecond: 0,
      newestOutboundAgeNs: 3600 * SECOND_NS,
    });
  });

  test('a clock that stepped back cannot erase a breach', () => {
    const report = once({ outbound: sent(600, { fromNs: 10 }), asOfNs: 10 });
    expect(report).toMatchObject({ status: THROTTLED, futureDatedCount: 599, trailingPerSecond: 1 });
  });

  test('a window longer than the venue has averages a burst away', () => {
    const outbound = sent(480, { stepNs: 20_833 });
    expect(once({ outbound })).toMatchObject({ peakPerSecond: 480, isThrottled: false });
    expect(once({ outbound }, { windowNs: SECOND_NS / 10 })).toMatchObject({ peakPerSecond: 4800, isThrottled: true });
  });

  test('two messages exactly a window apart never share one', () => {
    expect(once({ outbound: sent(2, { stepNs: SECOND_NS }) })).toMatchObject({ peakCount: 1, trailingPerSecond: 1 });
    expect(once({ outbound: sent(2, { stepNs: SECOND_NS - 1 }) })).toMatchObject({
      peakCount: 2,
      trailingPerSecond: 2,
    });
  });

  test('a fixed window accepts a burst that straddles its end', () => {
    const outbound = [...sent(600, { fromNs: SECOND_NS - 300 }).reverse(), ...sent(1)];
    expect(once({ outbound })).toMatchObject({ peakCount: 600, peakAtNs: SECOND_NS + 299, status: THROTTLED });
    expect(once({ outbound }, { windowKind: 'fixed' })).toMatchObject({ peakCount: 301, status: NORMAL });
  });

  test('a reconnect loop is caught by an audit of its own message class', () => {
    const settings = { windowNs: 60 * SECOND_NS, maxPerSecond: 6 / 60 };
    const attempts = (count) => ({ outbound: sent(count, { stepNs: 5 * SECOND_NS, messageType: 'Establish' }) });
    expect(once(attempts(6)).status).toBe(NORMAL);
    expect(once(attempts(5), settings).directives).toEqual([REDUCE]);
    expect(once(attempts(6), settings).directives).toEqual([BLOCK]);
  });

  test('the time defaults to the newest record of the session', () => {
    const inbound = received({ seq: 1, atNs: 70 }, { seq: 1, atNs: 99, sessionId: 'OTHER' });
    expect(once({ outbound: sent(21), inbound })).toMatchObject({ asOfNs: 70, newestOutboundAgeNs: 50 });
    expect(once({})).toMatchObject({ asOfNs: null, newestOutboundAgeNs: null, peakAtNs: null, status: NORMAL });
  });
});

describe('sessions', () => {
  test('the records of another are left out and counted', () => {
    const report = once({
      outbound: sent(600, { sessionId: 'OTHER' }),
      inbound: received({ seq: 50, sessionId: 'OTHER' }),
    });
    expect(report).toMatchObject({ peakPerSecond: 0, hasGap: false, otherSessionCount: 601, outboundCount: 0 });
  });

  test('a pooled log invents no gap, regression or breach', () => {
    const other = (seq) => ({ seq, sessionId: 'OTHER' });
    const outbound = [...sent(300), ...sent(300, { sessionId: 'OTHER' })];
    const log = { outbound, inbound: received(1, 2, other(1), 3, other(2)) };
    const audit = new RateAndGapAudit();
    expect(audit.audit('MINE', log)).toMatchObject({ status: NORMAL, expectedSeq: 4 });
    expect(audit.audit('OTHER', log)).toMatchObject({ status: NORMAL, expectedSeq: 3 });
    audit.forgetSession('MINE');
    expect([audit.audit('MINE').expectedSeq, audit.audit('OTHER').expectedSeq]).toEqual([1, 3]);
  });
});

describe('gaps', () => {
  test('one stays open until it is filled', () => {
    const { feed } = session();
    const open = { status: GAP, expectedSeq: 1, gaps: [{ fromSeq: 1, toSeq: 104, size: 104 }], directives: [REQUEST] };
    expect(feed(105)).toMatchObject(open);
    expect(feed()).toMatchObject(open);
  });

  test('each run is reported, and only the first is requested', () => {
    const report = walked(1, 2, 5, 6, 9, 10);
    expect(runs(report).join(' ')).toBe('3,4 7,8');
    expect(report).toMatchObject({ expectedSeq: 3, nextRequest: { fromSeq: 3, toSeq: 4 } });
  });

  test('filling one drains the buffer', () => {
    const { feed } = session();
    expect(feed(4).hasGap).toBe(true);
    expect(feed(1, 2, 3)).toMatchObject({ hasGap: false, expectedSeq: 5, nextRequest: null, status: NORMAL });
  });

  test('the log is read as it arrived, not sorted', () => {
    expect(walked(1, 3, 4, 2)).toMatchObject({ hasGap: false, inboundCounts: { ahead: 2, inOrder: 2 } });
    expect(walked(1, 2, 3, 4).inboundCounts.ahead).toBe(0);
  });

  test.each([
    [2500, 1],
    [2501, 2],
    [9000, 4],
  ])('%i messages take %i requests, none over the cap', (size, requests) => {
    const { feed } = session();
    let report = feed(size + 1);
    expect(report.gaps).toMatchObject([{ size, requests, exceedsOneRequest: requests > 1 }]);
    for (let made = 0; made < requests; made++) {
      const { fromSeq, toSeq } = report.nextRequest;
      expect(toSeq - fromSeq).toBeLessThan(2500);
      report = feed(...Array.from({ length: toSeq - fromSeq + 1 }, (_, index) => fromSeq + index));
    }
    expect(report).toMatchObject({ nextRequest: null, expectedSeq: size + 2 });
  });

  test('the 10,001st message behind one overflows', () => {
    const { feed } = session();
    expect(feed(...Array.from({ length: 10_000 }, (_, index) => index + 2)).directives).toEqual([REQUEST]);
    expect(feed(10_002)).toMatchObject({ hasOverflow: true, status: GAP, directives: [RESYNC], nextRequest: null });
  });

  test('after an overflow nothing is requested, and what was dropped stays missing', () => {
    const { feed } = session({ bufferMax: 2 });
    expect(feed(2, 3, 4).inboundCounts.overflow).toBe(1);
    expect(feed()).toMatchObject({ directives: [RESYNC], inboundCounts: { overflow: 0 } });
    expect(feed(1)).toMatchObject({ directives: [RESYNC], gaps: [{ fromSeq: 4, toSeq: 4 }] });
    expect(feed(4, 6)).toMatchObject({ directives: [REQUEST], hasOverflow: false });
  });
});

describe('low numbers', () => {
  test('an unmarked one ends the session and rewinds nothing', () => {
    expect(walked(1, 2, 3, 2)).toMatchObject({
      status: REGRESSION,
      directives: [TERMINATE],
      expectedSeq: 4,
      regressions: [{ expectedSeq: 4, receivedSeq: 2, messageType: '8' }],
    });
  });

  test('a possible duplicate is counted and nothing else', () => {
    const clean = walked(1, 2, 3);
    const inboundCounts = { ...clean.inboundCounts, duplicate: 1 };
    expect(walked(1, 2, 3, { seq: 2, possDup: true })).toEqual({ ...clean, inboundCounts });
  });

  test('a repeat of a buffered number is a duplicate, marked or not', () => {
    expect(walked(3, 3)).toMatchObject({ hasRegression: false, inboundCounts: { duplicate: 1 } });
  });

  test('a reset is never inferred, and the walk goes on', () => {
    expect(walked(1, 2, 3, 1, 2, 4)).toMatchObject({ expectedSeq: 5, inboundCounts: { regression: 2 } });
  });
});

describe('signals', () => {
  test('a reset from the session layer empties the buffer and ends an overflow', () => {
    const { audit, feed } = session({ bufferMax: 1 });
    expect(feed(1, 2, 5, 6).hasOverflow).toBe(true);
    audit.resetSession('MINE');
    expect(feed(1, 2, 3, 4)).toMatchObject({ directives: [], expectedSeq: 5, inboundCounts: { lostToResets: 3 } });
    audit.resetSession('MINE', 900);
    expect(feed(900).status).toBe(NORMAL);
  });

  test('a restart in the log begins a new numbering', () => {
    expect(walked(1, 2, 3, { kind: 'restart', seq: 1 }, 2)).toMatchObject({ status: NORMAL, expectedSeq: 3 });
  });

  test('a gap fill closes a gap, and loses nothing', () => {
    const report = walked(1, 6, { kind: 'gapFill', seq: 2, newSeq: 6, possDup: true });
    expect(report).toMatchObject({ status: NORMAL, expectedSeq: 7, inboundCounts: { lostToResets: 0 } });
  });

  test('a gap fill that comes early closes only its own run', () => {
    const { feed } = session();
    expect(runs(feed({ kind: 'gapFill', seq: 3, newSeq: 8 }, 8))).toEqual([[1, 2]]);
    expect(feed(1, 2)).toMatchObject({ hasGap: false, expectedSeq: 9 });
  });

  test('a low gap fill is judged like any low number', () => {
    const fill = { kind: 'gapFill', seq: 1, newSeq: 9 };
    expect(walked(1, 2, fill)).toMatchObject({ status: REGRESSION, expectedSeq: 3 });
    expect(walked(1, 2, { ...fill, possDup: true })).toMatchObject({ status: NORMAL, expectedSeq: 3 });
  });

  test('a gap fill that points backwards uses up only its own number', () => {
    const report = walked(1, { kind: 'gapFill', seq: 2, newSeq: 1 });
    expect(report).toMatchObject({ expectedSeq: 3, inboundCounts: { refusedResets: 1 } });
  });

  test.each([
    [2, 4, 1, 0],
    [4, 4, 0, 0],
    [6, 7, 0, 2],
    [10, 10, 0, 5],
  ])('a sequence reset to %i ignores its own number and never goes back', (newSeq, expectedSeq, refused, lost) => {
    expect(walked(1, 2, 3, 6, { kind: 'sequenceReset', seq: 0, newSeq })).toMatchObject({
      expectedSeq,
      hasRegression: false,
      inboundCounts: { refusedResets: refused, lostToResets: lost },
    });
  });
});

describe('MoldUDP64', () => {
  test('a packet counts for each of its messages', () => {
    expect(walked(packet(1, 3), packet(4, 2), packet(6, 0))).toMatchObject({ status: NORMAL, expectedSeq: 6 });
    expect(runs(walked(packet(1, 3), packet(7, 2)))).toEqual([[4, 6]]);
  });

  test('overlapping packets and a late heartbeat are no regression', () => {
    const report = walked(packet(1, 3), packet(2, 4), packet(2, 0));
    expect(report).toMatchObject({ status: NORMAL, expectedSeq: 6, inboundCounts: { duplicate: 2 } });
  });

  test('possDup: false asks for the order-entry rule', () => {
    const strict = (seq, count) => ({ ...packet(seq, count), possDup: false });
    expect(walked(strict(1, 3), strict(3, 2))).toMatchObject({ status: REGRESSION, expectedSeq: 5 });
    expect(walked(strict(2, 2), strict(1, 4))).toMatchObject({ status: NORMAL, expectedSeq: 5 });
  });

  test.each([0, MOLD_END_OF_SESSION])('a count of %i holds no message, and reveals a lost tail', (count) => {
    const { feed } = session();
    const report = feed(packet(1, 2), packet(6, count));
    expect(report).toMatchObject({ gaps: [{ fromSeq: 3, toSeq: 5 }], hasEnded: count !== 0, directives: [REQUEST] });
    expect(feed(packet(3, 3))).toMatchObject({ status: NORMAL, expectedSeq: 6 });
  });
});

describe('the report', () => {
  test.each([
    [700, [5], THROTTLED, [BLOCK, REQUEST]],
    [450, [5], GAP, [REDUCE, REQUEST]],
    [700, [1, 1, 5], REGRESSION, [BLOCK, REQUEST, TERMINATE]],
  ])('%i sent and %j received is %s, and masks nothing', (count, seqs, status, directives) => {
    const report = once({ outbound: sent(count), inbound: received(...seqs) });
    expect(report).toMatchObject({ status, directives, hasGap: true, isThrottled: count === 700 });
    expect(report.throttleStatus).toBe(count === 700 ? THROTTLED : WARNING);
    expect(report.sequenceStatus).toBe(status === REGRESSION ? REGRESSION : GAP);
    expect(report.notes).toHaveLength(directives.length);
  });

  test('is frozen all the way down, survives JSON, and outlives later audits', () => {
    const { feed } = session();
    const report = feed(1, 1, 5);
    const copy = JSON.parse(JSON.stringify(report));
    const { gaps, regressions, directives, notes, inboundCounts, nextRequest, settings } = report;
    const parts = [report, gaps, gaps[0], regressions, regressions[0], directives, notes, inboundCounts, settings];
    for (const part of [...parts, nextRequest]) expect(() => Object.assign(part, { extra: 1 })).toThrow(/extensible/);
    feed(2, 3, 4);
    expect(report).toEqual(copy);
  });
});

describe('bad input', () => {
  const NOT_FINITE = [Number.NaN, Number.POSITIVE_INFINITY];
  const each = (name, values, error) => values.map((value) => [name, value, error]);

  test.each([
    ...each('maxPerSecond', [0, -1, ...NOT_FINITE], RangeError),
    ...each('warningPercent', [0, 100.5, ...NOT_FINITE], RangeError),
    ...each('windowNs', [0, -1, 0.1, ...NOT_FINITE], RangeError),
    ...each('windowKind', ['rolling'], RangeError),
    ...each('windowSeconds', [1], RangeError),
    ...['requestMax', 'bufferMax'].flatMap((name) => [...each(name, [0], RangeError), [name, 2.5, TypeError]]),
  ])('the setting %s: %s is refused by name', (name, value, error) => {
    expect(() => new RateAndGapAudit({ [name]: value })).toThrow(error);
    expect(() => new RateAndGapAudit({ [name]: value })).toThrow(name);
  });

  test('a setting left undefined takes its default, and 100% is allowed', () => {
    expect(once({ outbound: sent(499) }, { warningPercent: 100, windowNs: undefined }).status).toBe(NORMAL);
  });

  test.each([
    ...[...NOT_FINITE, 1.7e18].map((atNs) => [{ atNs }, RangeError]),
    [{ sessionId: '' }, RangeError],
    [{ messageType: ' ' }, RangeError],
    [{ seq: 0 }, RangeError],
    [{ seq: 1_700_000_000.25 }, TypeError],
    [{ seq: '2' }, TypeError],
    [{ possDup: 'N' }, TypeError],
    [{ kind: 'packet' }, RangeError],
    [{ count: 3 }, RangeError],
    [packet(2, 1.5), TypeError],
    [packet(2, 65_536), RangeError],
    [{ kind: 'gapFill' }, TypeError],
  ])('an inbound record with %o changes nothing', (fault, error) => {
    const { feed } = session();
    expect(() => feed(1, { seq: 2, ...fault })).toThrow(error);
    expect(feed().expectedSeq).toBe(1);
  });

  test('outbound records and arguments are checked too', () => {
    for (const fault of [{ atNs: Number.NaN }, { seq: -1 }, { sessionId: '' }, { messageType: '' }]) {
      expect(() => once({ outbound: sent(1, fault) })).toThrow(RangeError);
    }
    expect(() => once({ outbound: sent(1, { seq: 0.5 }) })).toThrow(TypeError);
    for (const asOfNs of NOT_FINITE) expect(() => once({ asOfNs })).toThrow(RangeError);
    expect(() => new RateAndGapAudit().audit('')).toThrow(RangeError);
    expect(() => new RateAndGapAudit().resetSession('MINE', 0)).toThrow(RangeError);
  });
});
