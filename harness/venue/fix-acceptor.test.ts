import { describe, expect, it } from 'vitest';
import { MS, order, rig } from './testing/rig.js';

const data = (seq, id, possDup?) => ({ kind: 'data', seq, message: order(id), sentAtNs: 0, possDup });
const resend = (seq, fromSeq, toSeq) => ({ kind: 'resendRequest', seq, fromSeq, toSeq });

function told(frames) {
  const word = (frame) => frame.message?.id ?? frame.newSeq ?? (frame.fromSeq && `${frame.fromSeq}..${frame.toSeq}`);
  return frames.map((frame) => [frame.seq, frame.kind, word(frame), frame.possDup && 'dup'].filter(Boolean).join(' '));
}

/** Both sides have logged in with number 1. */
function fix(spec = {}) {
  const test = rig({ profile: 'fix', cancelOnDisconnect: false, ...spec });
  const say = (...frames) => {
    for (const frame of frames) test.venue.session.frame(frame);
    test.clock.runUntil(test.clock.nowNs + MS);
    return told(test.take());
  };
  return { ...test, say };
}

describe("the client's numbers", () => {
  it('wait behind a gap, which is asked for once', () => {
    const { say } = fix();
    expect(say(data(3, 'B'), data(4, 'C'))).toEqual(['2 resendRequest 2..2']);
    expect(say(data(2, 'A', true))).toEqual(['3 data A', '4 data B', '5 data C']);
  });

  it('move on at a gap fill', () => {
    const { say } = fix();
    say(data(4, 'C'));
    expect(say({ kind: 'gapFill', seq: 2, newSeq: 4, possDup: true })).toEqual(['3 data C']);
  });

  it('are ignored when low and marked as a duplicate, and fatal when only low', () => {
    const { say, venue } = fix();
    say(data(2, 'A'));
    expect(say(data(2, 'B', true))).toEqual([]);
    expect([say(data(2, 'B')), venue.session.isLoggedIn]).toEqual([['3 logout'], false]);
  });

  it('jump up at a reset, and never down', () => {
    const { say } = fix();
    expect(say({ kind: 'sequenceReset', seq: 2, newSeq: 9 }, data(9, 'A'))).toEqual(['2 data A']);
    expect(say({ kind: 'sequenceReset', seq: 10, newSeq: 3 }, data(10, 'B'))).toEqual(['3 sessionReject', '4 data B']);
  });
});

describe('a resend', () => {
  it('repeats reports under their numbers, and fills the gaps between them', () => {
    const { say, frame } = fix();
    say(data(2, 'A'));
    expect(frame({ kind: 'testRequest', seq: 3, testId: 'x' })).toMatchObject([{ kind: 'heartbeat', testId: 'x' }]);
    say(data(4, 'B'));
    expect(say(resend(5, 2, 0))).toEqual(['2 data A dup', '3 gapFill 4 dup', '4 data B dup']);
  });

  it('is served though the request is itself out of sequence', () => {
    const { say } = fix();
    say(data(2, 'A'));
    expect(say(resend(4, 2, 2))).toEqual(['3 resendRequest 3..3', '2 data A dup']);
  });

  it('is refused above the cap, and while another is under way', () => {
    const { say } = fix({ resendMax: 2 });
    say(data(2, 'A'), data(3, 'B'), data(4, 'C'));
    expect(say(resend(5, 2, 0))).toEqual(['5 sessionReject']);
    expect(say(resend(6, 2, 3), resend(7, 4, 4))).toEqual(['6 sessionReject', '2 data A dup', '3 data B dup']);
  });

  it('of what the venue has lost is a reset, never a gap fill', () => {
    const { say, venue } = fix();
    say(data(2, 'A'));
    venue.session.reset('forget');
    expect(say(resend(3, 2, 0))).toEqual(['2 sequenceReset 3 dup']);
  });
});

describe('a login', () => {
  it('that is too high is answered, and then the gap is asked for', () => {
    expect(told(fix().logIn({ seq: 4 }))).toEqual(['2 login', '3 resendRequest 2..3']);
  });

  it('that is too low is refused, unless it asks for a reset', () => {
    const { logIn, say } = fix();
    expect(told(logIn({ seq: 1 }))).toEqual(['2 logout']);
    expect(logIn({ seq: 1, reset: true })).toMatchObject([{ kind: 'login', seq: 1, reset: true }]);
    expect(say(data(2, 'A'))).toEqual(['2 data A']);
  });

  it.each([
    ['logon', [{ seq: 1, reset: true }]],
    [
      'logonAndAsk',
      [
        { seq: 1, reset: true },
        { kind: 'resendRequest', fromSeq: 1 },
      ],
    ],
    ['unsignalled', [{ seq: 1, reset: false }]],
  ])("after the venue's %s reset starts at 1", (kind, frames) => {
    const { venue, logIn } = fix();
    venue.session.reset(kind);
    expect(logIn({ seq: 2 })).toMatchObject(frames);
  });
});
