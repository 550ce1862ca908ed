import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as any from '../testing/arbitraries.js';
import { WireError } from '../wire-error.js';
import { clientFrameFromFix, clientFrameToFix, venueFrameFromFix, venueFrameToFix } from './frames.js';
import { BODY_BYTES_MAX, FixDeframer, frameFix } from './framing.js';
import { fixLogLine } from './log-line.js';
import { formatTime } from './values.js';

const check = (arbitrary, holds) => fc.assert(fc.property(arbitrary, holds), any.SEEDED);
const bytesOf = (text) => Buffer.from(text.replaceAll('|', '\x01'), 'latin1');
const overWire = (message) => [...new FixDeframer().push(Buffer.from(frameFix(message), 'latin1'))][0];
const data = (message) => ({ kind: 'data', seq: 5, message, sentAtNs: 0 });
const parsed = (text) => ({
  version: 'FIX.4.4',
  fields: `${text}|34=2`.split('|').map((field) => [Number(field.split('=')[0]), field.split('=')[1]]),
});

describe.each(['FIX.4.2', 'FIX.4.4'])('%s', (version) => {
  const context = any.contextFor(version);
  const readBack = (message) =>
    venueFrameToFix(data(message), 0, context).map((one) => venueFrameFromFix(overWire(one), 0).message);

  test('requests come back as they went, with ids of their own type', () => {
    const requests =
      version === 'FIX.4.2'
        ? any.orderRequests(any.anyPrice)
        : fc.oneof(any.orderRequests(any.anyPrice), any.newerRequests);
    check(requests, (request) => {
      expect(clientFrameFromFix(overWire(clientFrameToFix(data(request), 0, context)), 0)).toMatchObject(data(request));
    });
  });

  test("the session's own frames come back as they went, in both directions", () => {
    check(fc.tuple(any.adminFrames, any.counter, fc.constantFrom(true, undefined)), ([admin, seq, possDup]) => {
      const frame = { ...admin, seq, possDup };
      expect(clientFrameFromFix(overWire(clientFrameToFix(frame, 0, context)), 0)).toMatchObject(frame);
      expect(venueFrameFromFix(overWire(venueFrameToFix(frame, 0, context)[0]), 0)).toMatchObject(frame);
    });
  });

  test('reports come back as they went, but for the quantity cancelled', () => {
    check(
      fc.oneof(any.reports(any.anyPrice, 'fill bust correct'), any.rejects('new', 'cancel', 'replace')),
      (report) => {
        const { cancelledQty: _, ...carried } = report;
        expect(readBack({ ...report, revision: 3 })).toMatchObject([carried]);
      },
    );
  });

  test('the answer to a status request comes back, for an unknown order too', () => {
    check(fc.tuple(any.counter, fc.option(any.views(any.anyPrice)), any.counter), ([id, view, ownId]) => {
      const answer = {
        kind: 'status',
        queryId: version === 'FIX.4.2' ? 0 : 9,
        id,
        order: view && { ...view, id: ownId },
      };
      expect(readBack(answer)).toMatchObject([answer]);
    });
  });

  if (version === 'FIX.4.2') {
    test('what the version lacks is refused both ways', () => {
      expect(() => clientFrameToFix(data({ kind: 'massCancel', id: 1 }), 0, context)).toThrow(WireError);
      expect(clientFrameFromFix({ ...parsed('35=q|11=1|530=7'), version }, 0).message).toMatchObject({
        isUnsupported: true,
      });
    });
    return;
  }

  test('refused queries and mass cancels come back', () => {
    check(any.rejects('massCancel', 'queryStatus', 'queryOpenOrders', 'queryFills'), (reject) => {
      const { id, ...rest } = reject;
      const wanted = reject.request === 'massCancel' ? reject : { ...rest, kind: 'messageReject', refId: id };
      expect(readBack(reject)).toMatchObject([wanted]);
    });
  });
});

test('a stream gives the same messages wherever it is cut', () => {
  const context = any.contextFor('FIX.4.4');
  check(fc.tuple(fc.array(any.orderRequests(any.anyPrice)), any.cuts), ([requests, sizes]) => {
    const texts = requests.map((request) => frameFix(clientFrameToFix(data(request), 0, context)));
    const deframer = new FixDeframer();
    const messages = any
      .chunked(Buffer.from(texts.join(''), 'latin1'), sizes)
      .flatMap((chunk) => [...deframer.push(chunk)]);
    expect(messages.map(frameFix)).toEqual(texts);
  });
});

test.each([
  ['GET', 'not FIX'],
  [`8=FIX.4.4|9=${'1'.repeat(20)}`, 'not FIX'],
  [`8=FIX.4.4|9=${BODY_BYTES_MAX + 1}|`, 'above'],
  ['8=FIX.4.4|9=4|35=0|10=000|', 'CheckSum (10) is not where'],
])('%s is refused without waiting for more', (text, why) => {
  expect(() => [...new FixDeframer().push(bytesOf(text))]).toThrow(why);
});

test('a wrong checksum loses one message, and raw data may hold the delimiter', () => {
  const deframer = new FixDeframer();
  const good = '8=FIX.4.2|9=17|35=A|95=3|96=a|b|';
  const sum = String([...bytesOf(good)].reduce((a, b) => a + b) % 256).padStart(3, '0');
  const messages = [...deframer.push(bytesOf(`8=FIX.4.2|9=5|35=0|10=000|${good}10=${sum}|`))];
  expect([deframer.garbledCount, messages.map(({ fields }) => fields.at(-1))]).toEqual([1, [[96, 'a\x01b']]]);
});

test('no text adds a field to a message, or a line or a message to a log', () => {
  const hostile = fc
    .array(fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\x01', '\n', '\r', '8=FIX.4.4', '38=9')))
    .map((parts) => parts.join(''));
  check(hostile, (text) => {
    const logout = clientFrameToFix({ kind: 'logout', seq: 1, text: `.${text}` }, 0, any.contextFor('FIX.4.4'));
    expect(overWire(logout).fields.map(([tag]) => tag)).toEqual([35, 49, 56, 34, 52, 58]);
    const line = fixLogLine(
      {
        version: 'FIX.4.4',
        fields: [
          [35, 'A'],
          [554, 'secret'],
          [96, 'secret'],
          [58, `.${text}`],
        ],
      },
      0,
      1,
    );
    expect(line).toMatch(
      /^19700101-00:00:00\.000000001 : 8=FIX\.4\.4\cA9=\d+\cA35=A\cA58=[ -~\xa0-\xff]+\cA10=\d{3}\cA\n$/,
    );
    expect(line.split('8=FIX.')).toHaveLength(2);
  });
  expect(() => frameFix({ version: 'FIX.4.4', fields: [[11, 'a\x0138=9']] })).toThrow('ClOrdID (11)');
});

const ORDER = '37=V|17=e|55=X|54=1|14=10.00|151=90';

test.each([
  [`35=8|11=C9|41=3|150=6|39=6|${ORDER}`, undefined],
  [
    `35=8|11=C9|41=3|150=F|39=6|32=10|31=1.00005|${ORDER}`,
    { kind: 'fill', id: 3, status: 'open', execPrice: expect.closeTo(10_000.5, -1) },
  ],
  [`35=8|11=C9|41=3|150=4|39=4|${ORDER}`, { kind: 'cancelled', id: 3, openQty: 0, reason: 'requested' }],
  [`35=8|11=4|41=3|150=C|39=C|${ORDER}`, { kind: 'cancelled', id: 4, reason: 'expired' }],
  [`35=8|11=3|150=3|39=3|151=0|${ORDER}`, { kind: 'restated', fix: { ordStatus: '3' } }],
  [`35=8|11=4|41=3|150=I|39=E|790=7|${ORDER}`, undefined],
  [`35=8|11=4|41=3|150=I|39=E|584=7|${ORDER}`, { orders: [{ id: 4, fix: { ordStatus: 'E' } }] }],
  ['35=8|11=3|150=8|39=8|58=Duplicate ClOrdID', { kind: 'reject', reason: 'duplicateId' }],
  ['35=9|11=4|41=3|434=2|102=3', { request: 'replace', id: 4, reason: 'duplicateId' }],
  ['35=j|372=AF|379=7|380=3', { request: 'queryOpenOrders', reason: 'unsupported' }],
  ['35=j|372=D|45=7|380=0|58=no', { kind: 'messageReject', request: 'new', refSeq: 7, text: 'no' }],
  [`35=8|11=3|150=F|39=1|32=0.5|${ORDER}`, { kind: 'unreadable', text: 'LastQty (32) must be a whole number' }],
  ['35=B|148=News', undefined],
])("another venue's %s", (text, wanted) => {
  const frame = venueFrameFromFix(parsed(text), 0);
  expect(frame).toMatchObject(wanted === undefined ? { kind: 'heartbeat', seq: 2 } : { message: wanted });
});

test('a timestamp agrees with the calendar, in whatever order times are asked for', () => {
  check(fc.tuple(fc.integer({ min: 0, max: 4e12 }), fc.integer({ min: 0, max: 1e15 })), ([originEpochMs, atNs]) => {
    for (const ns of [atNs, atNs + 1e9, atNs]) {
      const iso = new Date(originEpochMs + Math.floor(ns / 1e6)).toISOString();
      const wanted = iso
        .replaceAll('-', '')
        .replace('T', '-')
        .replace('Z', String(ns % 1e6).padStart(6, '0'));
      expect(formatTime(originEpochMs, ns, 9)).toBe(wanted);
    }
  });
});
