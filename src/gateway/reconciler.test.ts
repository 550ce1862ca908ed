import { expect, test } from 'vitest';
import { MILLISECOND_NS as MS, SECOND_NS as S } from '../protocol/basics.js';
import { Breaks } from './breaks.js';
import { copy, QUERIES, Rig } from './testing/rig.js';

function copied(rules = {}) {
  const rig = new Rig({}, { dropCopyLagNs: 10 * MS, ...rules });
  return [rig, rig.working('A')];
}

test('within the lag either record may be ahead', () => {
  const [rig, a] = copied();
  const [fill, cancelled] = [a.fill(30), a.cancelled()];
  rig.hear(fill, copy(cancelled));
  rig.wait(10 * MS - 1);
  rig.hear(copy(fill), cancelled, copy(cancelled));
  rig.wait(S);
  expect([rig.gateway.breaks, rig.alerts]).toEqual([[], []]);
});

test('a break overwrites nothing, closes when the execution is booked, and stays in the record', () => {
  const [rig, a] = copied();
  const fill = a.fill(30);
  const message = 'order A, execution E2: booked 0, drop copy 30';
  rig.hear(copy(fill));
  rig.wait(S);
  expect([rig.view(), rig.gateway.openBreaks(), rig.alerts]).toEqual([
    ['live', 0, 100],
    1,
    [{ cause: 'break', message }],
  ]);
  rig.hear(fill);
  expect(rig.gateway.openBreaks()).toBe(0);
  expect(rig.gateway.breaks).toEqual([{ kind: 'difference', message, openedAtNs: 10 * MS, closedAtNs: S }]);
});

test.each([
  ['order A: live here, cancelled on the drop copy', (a) => copy(a.cancelled())],
  ['order A: live here, changed on the drop copy', (a) => copy(a.cancelled(10))],
  ['order A: cancelled here, not cancelled on the drop copy', (a) => a.cancelled()],
])('%s', (message, messageOf) => {
  const [rig, a] = copied();
  rig.hear(messageOf(a));
  rig.wait(10 * MS);
  expect(rig.openBreaks).toEqual([message]);
});

test('a bust that only the drop copy tells is a break, and a repeat of the fill does not hide it', () => {
  const [rig, a] = copied();
  const fill = a.fill(30);
  rig.hear(fill, copy(fill), copy(a.bust(fill)), copy(fill));
  rig.wait(10 * MS);
  expect(rig.openBreaks).toEqual(['order A, execution E2: booked 30, drop copy 0']);
});

test('a break sends it to the venue, round after round, until the execution is found', () => {
  const [rig, a] = copied({ queries: QUERIES });
  const fill = a.fill(30);
  rig.hear(copy(fill));
  for (const executions of [[], [fill]]) {
    rig.wait(5 * S);
    const [fills, open] = rig.take();
    expect(rig.gateway.openBreaks()).toBe(1);
    rig.hear({ ...fills, kind: 'fills', executions }, { ...open, kind: 'openOrders', orders: [a.view] });
  }
  rig.wait(100 * S);
  expect([rig.openBreaks, rig.view(), rig.take()]).toEqual([[], ['partial', 30, 100], []]);
});

test('the record of breaks is bounded, and the count of open ones is not', () => {
  const breaks = new Breaks(() => {});
  for (let index = 1; index <= 20_000; index++) breaks.open('impossible', `break ${index}`, 0);
  expect(breaks.record.length).toBe(20_000);
  breaks.open('difference', 'the last', 0);
  expect([breaks.openCount, breaks.record.length, breaks.record[0].message]).toEqual([20_001, 10_001, 'break 10001']);
});

test('a difference that has become a break is opened once, and closed once', () => {
  const [rig, a] = copied();
  const [first, second] = [a.fill(1), a.fill(2)];
  rig.hear(first, first);
  rig.wait(S);
  rig.hear(second, copy(second));
  expect(rig.openBreaks).toEqual(['order A, execution E2: booked 1, drop copy 0']);
  rig.hear(copy(first), copy(first));
  rig.wait(S);
  expect([rig.gateway.openBreaks(), rig.gateway.breaks.length]).toEqual([0, 1]);
});

test('a difference that ends and begins again has the whole lag again', () => {
  const [rig, a] = copied();
  const [other, fill] = [a.fill(1), a.fill(30)];
  rig.hear(other, fill, copy(fill));
  rig.wait(5 * MS);
  rig.hear(a.bust(fill));
  rig.wait(S);
  expect(rig.gateway.breaks.map(({ openedAtNs }) => openedAtNs)).toEqual([10 * MS, 15 * MS]);
});

test('of two corrections on the drop copy the later stands, and a fill never overrides one', () => {
  const [rig, a] = copied();
  const fill = a.fill(30);
  const first = a.bust(fill, { qty: 20 });
  const second = a.bust(first, { qty: 10 });
  rig.hear(fill, first, second, copy(second), copy(first), copy({ ...second, execQty: 5 }));
  rig.hear(copy({ ...fill, revision: 9 }));
  rig.wait(S);
  expect(rig.openBreaks).toEqual([]);
});

test('a fill and its bust that only the drop copy shows leave the order changed', () => {
  const [rig, a] = copied();
  const fill = a.fill(30);
  const bust = a.bust(fill);
  rig.hear(copy(fill), copy(bust));
  rig.wait(S);
  expect(rig.openBreaks).toEqual(['order A: live here, changed on the drop copy']);
  rig.hear(fill, bust);
  expect(rig.openBreaks).toEqual([]);
});

test('a correction that only the drop copy shows is one break, on the execution', () => {
  const [rig, a] = copied();
  const fill = a.fill(30);
  rig.hear(fill, copy(a.bust(fill, { qty: 20 })));
  rig.wait(S);
  expect(rig.openBreaks).toEqual(['order A, execution E2: booked 30, drop copy 20']);
});

test('a fill that the drop copy numbers differently is no difference, and nor is a partial cancel on both', () => {
  const [rig, a] = copied();
  const [partial, fill] = [a.cancelled(10), a.fill(30)];
  rig.hear(partial, copy(partial), fill, copy({ ...fill, revision: 9 }));
  rig.wait(S);
  expect(rig.openBreaks).toEqual([]);
});

test('an older copy does not hide a newer one', () => {
  const [rig, a] = copied();
  const first = a.cancelled(10);
  rig.hear(first, copy(a.cancelled(10)), copy(first));
  rig.wait(S);
  expect(rig.openBreaks).toEqual(['order A: live here, changed on the drop copy']);
});

test('a cancellation that the drop copy shows as partial is a break', () => {
  const [rig, a] = copied();
  const cancelled = a.cancelled();
  rig.hear(cancelled, copy({ ...cancelled, status: 'open' }));
  rig.wait(S);
  expect(rig.openBreaks).toEqual(['order A: cancelled here, not cancelled on the drop copy']);
});
