import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InboundWalk } from './inbound-walk.js';

const anySeq = fc.integer({ min: 1, max: 25 });
const anyMessage = fc.oneof(
  anySeq.map((seq) => ({ seq })),
  fc.record({ kind: fc.constant('moldPacket'), seq: anySeq, count: fc.nat(4) }),
  fc.record({ kind: fc.constant('gapFill'), seq: anySeq, newSeq: anySeq }),
  fc.record({ kind: fc.constant('sequenceReset'), seq: anySeq, newSeq: fc.integer({ min: 1, max: 8 }) }),
);
const range = (from, end) => Array.from({ length: Math.max(0, end - from) }, (_, index) => from + index);

test('the gaps are exactly the numbers known to be sent and not accounted for', () => {
  const property = fc.property(fc.array(anyMessage, { maxLength: 30, size: 'max' }), (messages) => {
    const walk = new InboundWalk();
    const covered = new Set();
    let sentBelow = 1;
    for (const message of messages) {
      const { kind, seq, count = 1, newSeq } = message;
      const arrival = walk.accept(message);
      let [from, end] = kind === 'sequenceReset' ? [1, newSeq] : [seq, seq + count];
      if (kind === 'gapFill' && (arrival === 'inOrder' || arrival === 'ahead')) end = Math.max(end, newSeq);
      for (const each of range(from, end)) covered.add(each);
      sentBelow = Math.max(sentBelow, end);
      const missing = range(1, sentBelow).filter((each) => !covered.has(each));
      expect(walk.gaps().flatMap(({ fromSeq, toSeq }) => range(fromSeq, toSeq + 1))).toEqual(missing);
      expect([walk.expectedSeq, walk.hasGap]).toEqual([missing[0] ?? sentBelow, missing.length > 0]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('each arrival is named as it comes', () => {
  const walk = new InboundWalk(10, 1);
  const mold = (seq, count) => ({ kind: 'moldPacket', seq, count });
  const messages = [mold(10, 0), mold(9, 2), mold(9, 2), mold(12, 0), { seq: 12 }, mold(12, 2), { seq: 3 }];
  expect(messages.map((message) => walk.accept(message)).join(' ')).toBe(
    'inOrder inOrder duplicate ahead ahead overflow regression',
  );
  expect(() => walk.accept({ seq: Number.NaN })).toThrow(TypeError);
});
