import { expect, test } from 'vitest';
import { ACK, FILL, withOrder } from './testing/scripted-venue.js';

const FILLED = ['partial', 40, 100];
const gapFill = (newSeq) => `35=4|43=Y|123=Y|36=${newSeq}`;
const outcome = (venue) => [venue.belief, venue.gateway.isReady, venue.connections];

/** The length tags of FIX 4.4's data fields. Each field's tag is the next, but for Signature (89). */
const LENGTH_TAGS = [90, 93, 95, 212, 348, 350, 352, 354, 356, 358, 360, 362, 364, 445, 618, 621];

test('every data field may hold the delimiter, and what looks like other fields', () => {
  const fields = LENGTH_TAGS.map((tag) => `${tag}=15|${tag === 93 ? 89 : tag + 1}=a^32=9^10=000^b`);
  expect(outcome(withOrder().report(ACK, `${fields.join('|')}|${FILL}`))).toEqual([FILLED, true, 1]);
});

test('a report may be long', () => {
  expect(withOrder().report(ACK, `${FILL}|354=50000|355=${'x'.repeat(50_000)}`).belief).toEqual(FILLED);
});

test.each([
  ['a wrong checksum', (text) => text.replace('XYZ', 'XYY')],
  ['a length that is too short', (text) => text.replace(/9=\d+/, '9=20')],
  ['a length that is too long', (text) => text.replace(/9=\d+/, '9=120')],
  ['a broken start', (text) => `junk${text.slice(3)}`],
  ['no end', (text) => text.slice(0, 50)],
])('a fill with %s is ignored with an alert, and asked for again on the same connection', (_, garble) => {
  const venue = withOrder().report(ACK);
  const { bytes } = venue;
  venue.bytes = (text) => bytes.call(venue, garble(text));
  venue.report(FILL).bytes = bytes;
  expect(outcome(venue.say('35=0', '35=0', '35=0').wait(10))).toEqual([FILLED, true, 1]);
  expect(venue.alerts.join()).toContain('garbled');
});

test.each([
  ['is stale', 1, 20],
  ['overlaps the last message', 2, 4],
  ['goes nowhere', 3, 3],
  ['goes back', 3, 1],
])('a gap fill that %s loses no fill', (_, seq, newSeq) => {
  const venue = withOrder().report(ACK).write(gapFill(newSeq), seq).report(FILL).wait(10);
  expect(outcome(venue)).toEqual([FILLED, true, 1]);
  expect(venue.all('3')).toHaveLength(newSeq <= seq ? 1 : 0);
});

test('a gap fill that overlaps a resend and reaches too far loses no fill', () => {
  const venue = withOrder().report(ACK);
  venue.sent.push('35=0');
  venue.say('35=0').wait(10).write(gapFill(20), 4);
  expect(outcome(venue.report(FILL))).toEqual([FILLED, true, 1]);
});

test('a number that is too low ends the connection, and the next logon keeps the numbers and finds the fill', () => {
  const venue = withOrder().report(ACK).write('35=0', 1).report(FILL).wait(100);
  expect(outcome(venue)).toEqual([FILLED, true, 2]);
});

test('a venue without queries is never asked for a reset while it may still resend', () => {
  const venue = withOrder().report(ACK);
  const { resend } = venue;
  venue.resend = () => {};
  venue.reconnect(() => venue.report(FILL)).wait(40_000);
  expect([venue.belief[2], venue.gateway.isReady]).toEqual([100, false]);
  venue.resend = resend;
  expect([venue.wait(20_000).belief, venue.gateway.isReady]).toEqual([FILLED, true]);
  expect(venue.received.filter((message) => message[141])).toEqual([]);
});

test('a venue whose own numbers have gone back is logged on to with a reset, so that cancels can go', () => {
  const venue = withOrder().report(ACK);
  venue.reconnect(() => venue.sent.splice(0)).wait(500);
  expect([venue.gateway.isReady, venue.ask({ kind: 'cancel', order: 'A' })]).toEqual([false, 'sent']);
});
