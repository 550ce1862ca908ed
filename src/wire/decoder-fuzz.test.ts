import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clientFrameFromFix, clientFrameToFix, venueFrameFromFix, venueFrameToFix } from './fix/frames.js';
import { FixDeframer, frameFix } from './fix/framing.js';
import { fixLogLine } from './fix/log-line.js';
import { Tag } from './fix/tags.js';
import {
  clientFrameFromSoup,
  clientFrameToSoup,
  SoupDeframer,
  venueFrameFromSoup,
  venueFrameToSoup,
} from './ouch/soup.js';
import * as any from './testing/arbitraries.js';
import { WireError } from './wire-error.js';

const RUNS = { ...any.SEEDED, numRuns: 2000 };
const context = any.contextFor('FIX.4.4');
const data = (message) => ({ kind: 'data', seq: 1, message, sentAtNs: 0 });
const login = { username: 'U', password: 'P', session: '' };

const fixMessages = fc.oneof(
  fc.oneof(any.orderRequests(any.anyPrice), any.newerRequests).map((one) => clientFrameToFix(data(one), 0, context)),
  any.adminFrames.map((frame) => clientFrameToFix({ ...frame, seq: 1 }, 0, context)),
  fc
    .oneof(
      any.reports(any.anyPrice, 'fill bust correct'),
      any.rejects('new', 'cancel', 'massCancel', 'queryFills'),
      any.executions(any.anyPrice, 'fill correct').map((one) => ({ kind: 'fills', queryId: 1, executions: [one] })),
    )
    .map((one) => venueFrameToFix(data(one), 0, context)[0]),
);
const soupPackets = fc.oneof(
  fc
    .oneof(any.orderRequests(any.ouchPrice).map(data), fc.constant({ kind: 'login', nextSeq: 1 }))
    .map((one) => clientFrameToSoup(one, login, () => undefined)),
  any.reports(any.ouchPrice, 'fill bust').map((one) => venueFrameToSoup(data(one), 'S', 0)),
);

/** Decodes with each reader, and counts what came of it. Anything but a `WireError` fails the test. */
function tried(outcomes, read) {
  let outcome = 'refused';
  try {
    const frame = read();
    outcome = frame.message?.kind === 'unreadable' ? 'unreadable' : 'read';
    expect(
      JSON.stringify(frame, (_, value) =>
        typeof value === 'number' && !Number.isSafeInteger(value) ? 'inexact!' : value,
      ),
    ).not.toContain('inexact!');
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
  }
  outcomes.add(outcome);
}

test.each([
  [
    'FIX',
    fixMessages.map((one) => Buffer.from(frameFix(one), 'latin1')),
    FixDeframer,
    [clientFrameFromFix, venueFrameFromFix],
  ],
  ['SoupBinTCP', soupPackets, SoupDeframer, [clientFrameFromSoup, venueFrameFromSoup]],
])('damaged %s streams are read or refused, and nothing else', (_, messages, Deframer, readers) => {
  const outcomes = new Set();
  const splices = fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.uint8Array({ maxLength: 3 })), { maxLength: 3 });
  fc.assert(
    fc.property(fc.array(messages, { minLength: 1, maxLength: 3 }), splices, any.cuts, (parts, damage, sizes) => {
      const bytes = [...Buffer.concat(parts)];
      for (const [at, count, inserted] of damage) bytes.splice(at % (bytes.length + 1), count, ...inserted);
      const deframer = new Deframer();
      tried(outcomes, () => {
        for (const chunk of any.chunked(Buffer.from(bytes), sizes)) {
          for (const message of deframer.push(chunk))
            for (const read of readers) tried(outcomes, () => read(message, 0));
        }
        return {};
      });
    }),
    RUNS,
  );
  expect([...outcomes].sort()).toEqual(['read', 'refused', 'unreadable']);
});

test('well-framed FIX with any value in any field is read or refused, and can be logged', () => {
  const outcomes = new Set();
  const odd = fc.constantFrom(
    undefined,
    '',
    '-1',
    '1e9',
    '.',
    '9'.repeat(400),
    '__proto__',
    'constructor',
    'NaN',
    'Y',
    '\n',
    '99999999-99:99:99',
  );
  const changes = fc.array(
    fc.tuple(fc.constantFrom(...Object.values(Tag)), fc.nat(), fc.oneof(odd, fc.string({ maxLength: 2 }))),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(fixMessages, changes, ({ version, fields }, edits) => {
      const changed = [...fields];
      for (const [tag, at, value] of edits)
        changed[at % changed.length] = [at % 3 === 0 ? tag : changed[at % changed.length][0], value];
      const message = { version, fields: changed };
      for (const read of [clientFrameFromFix, venueFrameFromFix]) tried(outcomes, () => read(message, 0));
      expect(fixLogLine(message, 0, 0).split('\n')).toHaveLength(2);
    }),
    RUNS,
  );
  expect([...outcomes].sort()).toEqual(['read', 'refused', 'unreadable']);
});
