import fc from 'fast-check';
import { expect, test } from 'vitest';
import { instrumentFrom } from '../../protocol/instruments.js';
import { carriesInstrument } from '../protocols.js';
import * as any from '../testing/arbitraries.js';
import { WireError } from '../wire-error.js';
import { ouchClientCodec } from './client-codec.js';
import {
  clientFrameFromSoup,
  clientFrameToSoup,
  loginRejected,
  SoupDeframer,
  venueFrameFromSoup,
  venueFrameToSoup,
} from './soup.js';

const LOGIN = { username: 'USER', password: 'secret', session: 'S1' };
const check = (arbitrary, holds) => fc.assert(fc.property(arbitrary, holds), any.SEEDED);
const data = (message) => ({ kind: 'data', seq: 0, message, sentAtNs: 0 });
const fromClient = (frame) => clientFrameToSoup(frame, LOGIN, () => undefined);
const fromVenue = (frame) => venueFrameToSoup(frame, 'S1', 0);
const packetOf = (bytes) => [...new SoupDeframer().push(bytes)][0];

/** What OUCH carries of each report, and the message's length in the specification. */
const CARRIED = {
  ack: [66, 'venueId symbol side price status openQty'],
  replaced: [80, 'venueId symbol side price status openQty previousId'],
  cancelled: [28, 'cancelledQty reason'],
  fill: [40, 'execId execQty execPrice'],
  bust: [32, 'execId execQty'],
};

test('requests come back as they went, at their lengths', () => {
  check(any.orderRequests(any.ouchPrice), (request) => {
    const packet = packetOf(fromClient(data(request)));
    expect(packet.length - 1).toBe({ new: 49, replace: 47, cancel: 19 }[request.kind]);
    expect(clientFrameFromSoup(packet, 0)).toMatchObject(data(request));
  });
});

test('reports come back with all that OUCH carries, at their lengths', () => {
  check(any.reports(any.ouchPrice, 'fill bust'), (report) => {
    const packet = packetOf(fromVenue(data(report)));
    const [length, fields] = CARRIED[report.kind];
    const carried = Object.fromEntries(`kind id ${fields}`.split(' ').map((name) => [name, report[name]]));
    expect(packet.length - 1).toBe(length);
    expect(venueFrameFromSoup(packet, 0).message).toMatchObject(carried);
  });
  for (const [request, reason] of [
    ['new', 'halted'],
    ['new', 'other'],
    ['cancel', 'other'],
  ]) {
    const reject = { kind: 'reject', request, id: 7, reason, retryAfterNs: 0 };
    expect(venueFrameFromSoup(packetOf(fromVenue(data(reject))), 0).message).toEqual(reject);
  }
});

test("the session's own packets come back", () => {
  for (const frame of [{ kind: 'login', nextSeq: 12 }, { kind: 'heartbeat' }, { kind: 'logout' }]) {
    expect(clientFrameFromSoup(packetOf(fromClient(frame)), 0)).toMatchObject(frame);
    expect(venueFrameFromSoup(packetOf(fromVenue(frame)), 0)).toMatchObject(frame);
  }
  expect(fromClient({ kind: 'login', nextSeq: 12 }).toString('latin1')).toBe(
    `\0\x2fLUSER  secret            S1${'12'.padStart(20)}`,
  );
  expect(fromVenue({ kind: 'loginRejected' })).toEqual(loginRejected('session'));
});

test('a stream gives the same packets wherever it is cut, without its debug packets', () => {
  check(fc.tuple(fc.array(any.reports(any.ouchPrice, 'fill bust')), any.cuts), ([reports, sizes]) => {
    const framed = reports.map((report) => fromVenue(data(report)));
    const stream = Buffer.concat(framed.flatMap((one) => [one, Buffer.from('\0\x03+hi')]));
    const deframer = new SoupDeframer();
    const packets = any.chunked(stream, sizes).flatMap((chunk) => [...deframer.push(chunk)]);
    expect(packets.map((one) => one.toString('hex'))).toEqual(framed.map((one) => one.toString('hex', 2)));
  });
});

test.each(['\0\0', '\xff\xff', '\x01\0?', '8=FIX'])('%j is refused without waiting for more', (text) => {
  expect(() => packetOf(Buffer.from(text, 'latin1'))).toThrow('not SoupBinTCP');
});

test.each([
  { id: 'fifteen letters' },
  { symbol: 'É' },
  { symbol: 'A ' },
  { qty: 1_000_000 },
  { qty: 1.5 },
  { price: -1 },
  { tif: 'week' },
  { kind: 'queryFills' },
])('a request with %j is refused, never cut to fit', (change) => {
  const request = { kind: 'new', id: 1, symbol: 'A', side: 'buy', qty: 1, price: 1, tif: 'day', ...change };
  expect(() => fromClient(data(request))).toThrow(WireError);
});

test.each([
  [{ lot: 0.01 }, false],
  [{ tick: 0.00001 }, false],
  [{ tick: 0.25, lot: 100 }, true],
])('an order or a replace in an instrument with %j is carried: %s', (listing, isCarried) => {
  const instrument = instrumentFrom(listing);
  const order = { kind: 'new', id: 1, symbol: 'A', side: 'buy', qty: 100, price: 2500, tif: 'day' };
  const codec = ouchClientCodec('U', 'P', { soupSession: '' }, () => order, { A: instrument });
  expect([carriesInstrument('ouch', instrument), carriesInstrument('fix42', instrument)]).toEqual([isCarried, true]);
  for (const request of [order, { kind: 'replace', id: 1, newId: 2, qty: 100, price: 2500 }]) {
    const encoding = expect(() => codec.encode(data(request), 0));
    if (isCarried) encoding.not.toThrow();
    else encoding.toThrow('cannot carry A');
  }
});
