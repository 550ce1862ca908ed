import { expect, it } from 'vitest';
import { rig, SECOND } from './testing/rig.js';

const kindsOf = (frames) => frames.map((frame) => frame.message?.kind ?? frame.kind).join(' ');

it.each([
  ['generic', 1, 1, 'login ack fill heartbeat'],
  ['generic', 2, 2, 'login fill heartbeat'],
  ['generic', 0, 3, 'login heartbeat'],
  ['generic', 99, 3, 'login heartbeat'],
  ['rest', 1, 1, 'login heartbeat'],
])('on %s, a login that asks for %i starts at %i with: %s', (profile, nextSeq, startSeq, kinds) => {
  const { venue, buy, sellInto, logIn } = rig({ profile, cancelOnDisconnect: false });
  buy('A');
  venue.session.disconnected();
  expect(sellInto(1)).toEqual([]);
  const frames = logIn({ nextSeq });
  expect([frames[0].nextSeq, kindsOf(frames)]).toEqual([startSeq, kinds]);
});

it('beats while idle, drops a silent client at the time-out, and only then cancels all but GTC orders', () => {
  const { venue, buy, clock, take, frame } = rig({ timeout: 3 * SECOND });
  buy('A');
  buy('G', { tif: 'gtc' });
  clock.runUntil(2 * SECOND);
  expect(kindsOf(take())).toBe('heartbeat heartbeat');
  frame({ kind: 'heartbeat', seq: 0 });
  clock.runUntil(5 * SECOND - 1);
  expect([venue.session.isLoggedIn, venue.orders.open.length]).toEqual([true, 2]);
  clock.runUntil(5 * SECOND);
  expect([venue.session.isLoggedIn, venue.orders.open.map(({ id }) => id)]).toEqual([false, ['G']]);
});

it('leaves orders working after a logout', () => {
  const { venue, buy, frame } = rig();
  buy('A');
  frame({ kind: 'logout', seq: 0, text: '' });
  expect([venue.session.isLoggedIn, venue.orders.open.length]).toEqual([false, 1]);
});

it('spares an order placed between a disconnect and its late cancel', () => {
  const { venue, buy, logIn, clock } = rig({ cancelOnDisconnect: { after: SECOND } });
  buy('A');
  logIn();
  buy('B');
  clock.runUntil(SECOND);
  expect(venue.orders.open.map(({ id }) => id)).toEqual(['B']);
});

it('hangs up on a client that does not begin with a login', () => {
  const { venue, frame } = rig();
  venue.session.connected();
  frame({ kind: 'heartbeat', seq: 0 });
  expect(frame({ kind: 'login', seq: 0, nextSeq: 0, reset: false })).toEqual([]);
});
