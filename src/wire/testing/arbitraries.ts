import fc from 'fast-check';
import { REJECT_REASONS } from '../../protocol/reports.js';
import { idFromText } from '../messages.js';

export const SEEDED = { seed: 7, numRuns: 300 };

const of = fc.constantFrom;
const kinded = (kinds, fields) => fc.record({ kind: of(...kinds.split(' ')), ...fields }, { noNullPrototype: true });
export const counter = fc.integer({ min: 1, max: 99_999_999 });
const text = (maxLength) => fc.string({ minLength: 1, maxLength }).filter((one) => one === one.trim());
export const id = fc.oneof(counter, text(14).map(idFromText), of('007', '0', '1e3', '-1', '1.0'));
export const side = of('buy', 'sell');
export const symbol = text(8);
export const qty = fc.integer({ min: 1, max: 999_999 });
export const ouchPrice = fc.integer({ min: 1, max: 1_999_999_900 });
export const anyPrice = fc.oneof(ouchPrice, fc.maxSafeInteger(), fc.integer({ min: -20_000, max: 20_000 }));

export const orderRequests = (price) =>
  fc.oneof(
    kinded('new', { id, symbol, side, qty, price: fc.option(price), tif: of('day', 'gtc', 'ioc') }),
    kinded('cancel', { id }),
    kinded('replace', { id, newId: id, qty, price }),
  );

export const newerRequests = fc.oneof(
  kinded('massCancel', {
    id,
    symbol: fc.option(symbol, { nil: undefined }),
    side: fc.option(side, { nil: undefined }),
  }),
  kinded('queryStatus', { id, queryId: counter }),
  kinded('queryOpenOrders', { queryId: counter }),
  kinded('queryFills', { queryId: counter, epochMs: fc.integer({ min: 0, max: 4e12 }) }),
);

export const adminFrames = fc.oneof(
  kinded('login', { reset: fc.boolean() }),
  kinded('loginRejected', { retryAfterNs: fc.nat(1e6).map((ms) => ms * 1e6) }),
  kinded('logout', { text: fc.string() }),
  kinded('heartbeat testRequest', { testId: text(20) }),
  kinded('resendRequest', { fromSeq: counter, toSeq: fc.nat() }),
  kinded('gapFill sequenceReset', { newSeq: counter }),
  kinded('sessionReject', { refSeq: counter, text: fc.string() }),
);

const closed = (status) => fc.record({ status: of(status), openQty: of(0) });
const open = fc.record({ status: of('open'), openQty: qty });
const merged = (...parts) => fc.tuple(...parts).map((values) => Object.assign({}, ...values));

export const views = (price, state = fc.oneof(open, closed('filled'), closed('cancelled'))) =>
  merged(fc.record({ id, venueId: counter, symbol, side, price: fc.option(price), cumQty: qty }), state);

export const executions = (price, kinds) =>
  merged(views(price), kinded(kinds, { execId: counter, execQty: qty, execPrice: price })).map((report) =>
    report.kind === 'bust' ? { ...report, execQty: 0 } : report,
  );

export const reports = (price, executionKinds) =>
  fc.oneof(
    merged(views(price, open), fc.oneof(kinded('ack', {}), kinded('replaced', { previousId: id }))),
    merged(
      views(price, fc.oneof(open, closed('cancelled'))),
      kinded('cancelled', {
        cancelledQty: qty,
        reason: of('requested', 'ioc', 'disconnect', 'expired', 'halted', 'venue'),
      }),
    ),
    executions(price, executionKinds),
  );

export const rejects = (...requests) =>
  kinded('reject', {
    request: of(...requests),
    id,
    reason: of(...REJECT_REASONS),
    retryAfterNs: fc.nat(9999).map((ms) => ms * 1e6),
  });

/** Where to cut a stream: sizes that repeat until it is used up. */
export const cuts = fc.array(fc.oneof(of(1), fc.integer({ min: 1, max: 400 })), { minLength: 1 });

export function chunked(bytes: Buffer, sizes: number[]) {
  const chunks = [];
  for (let start = 0; start < bytes.length; start += chunks.at(-1).length) {
    chunks.push(bytes.subarray(start, start + sizes[chunks.length % sizes.length]));
  }
  return chunks;
}

export function contextFor(version) {
  const originEpochMs = 1_767_225_599_999;
  return {
    version,
    senderCompId: 'A',
    targetCompId: 'B',
    heartbeatNs: 5e9,
    originEpochMs,
    findOrder: () => undefined,
    password: 'pw',
  };
}
