import { expect, test } from 'vitest';
import { SECOND_NS as S } from '../protocol/basics.js';
import { QUERIES, Rig, readBack, reject } from './testing/rig.js';

test('every request is stored before it is sent', () => {
  const rig = new Rig({}, { queries: QUERIES, massCancel: true });
  const kinds = new Set();
  rig.port.send = (request) => {
    expect(JSON.parse(rig.lines.at(-1))).toEqual({ type: 'sent', atNs: rig.nowNs, request });
    kinds.add(request.kind);
    rig.sent.push(request);
  };
  rig.working('A');
  rig.replace('A', 50);
  rig.intent({ kind: 'kill' });
  rig.linkDown();
  rig.linkBack();
  rig.wait(10 * S);
  expect(kinds.size).toBe(7);
});

test.each([
  null,
  7,
  { kind: 'openOrders', queryId: 1 },
  { kind: 'fills', queryId: 1, executions: [{}, 7], cursor: 0 },
  { kind: 'copy' },
  { kind: 'status', queryId: 1, id: 1 },
  { kind: 'openOrders', queryId: 1, orders: [{}, null] },
  { kind: 'fills', queryId: 1, cursor: 0 },
])('the broken message %j is refused, and does not spoil a restart', (message) => {
  const rig = new Rig();
  rig.working('A');
  expect(() => rig.gateway.receive(message, rig.nowNs)).toThrow(
    new TypeError(`this message lacks a part: ${JSON.stringify(message)}`),
  );
  expect(rig.restarted().gateway.orderState('A')).toBe('live');
});

test('the journal opens with its format, the settings and the rules, and a replay follows the link', () => {
  const rig = new Rig({}, {}, { nowNs: S });
  const { settings } = rig.gateway.state;
  expect(rig.entries).toEqual([
    { type: 'start', format: 'gatesim-journal', version: 1, atNs: S, loggedIn: true, settings, rules: rig.rules },
  ]);
  const links = [rig.replayed().link];
  for (const kind of ['linkDown', 'linkUp', 'caughtUp', 'gap']) {
    rig.hear({ kind, complete: true });
    links.push(rig.replayed().link);
  }
  expect([...links, rig.restarted().gateway.state.link]).toEqual([
    'ready',
    'down',
    'recovering',
    'ready',
    'recovering',
    'down',
  ]);
});

test('a request that cannot be stored is not sent', () => {
  const rig = new Rig();
  rig.port.store.append = ({ type }) => {
    if (type === 'sent') throw new Error('disk full');
  };
  expect(() => rig.buy('A')).toThrow('disk full');
  expect([rig.take(), rig.view()]).toEqual([[], [undefined, 0, 0]]);
});

test('a restarted gateway is blind, cancels nothing unasked, finishes its pending cancels, and reuses no id', () => {
  const first = new Rig();
  first.hear(first.working('A').fill(30));
  first.working('B');
  first.cancel('B');
  const rig = first.restarted();
  expect([rig.view(), rig.buy('C'), rig.take()]).toEqual([['partial', 30, 200], 'offline', []]);
  rig.linkBack();
  expect([rig.buy('A'), rig.buy('C')]).toEqual(['invalid', 'sent']);
  expect(rig.take()).toMatchObject([
    { kind: 'cancel', id: 2 },
    { kind: 'new', id: 5 },
  ]);
});

test.each([false, true])('a kill and a Retry-After outlive a crash (checkpoint: %s)', (isCheckpointed) => {
  const first = new Rig({ closedOrdersKept: 1 });
  first.working('A');
  first.hear(reject('queryFills', 1, 'banned', 60 * S));
  first.intent({ kind: 'kill' });
  if (isCheckpointed) first.checkpoint();
  const rig = first.restarted();
  rig.linkBack();
  rig.wait(60 * S - 1);
  expect([rig.buy('B'), rig.take()]).toEqual(['killed', []]);
  rig.wait(1);
  expect(rig.takeKinds()).toEqual(['cancel']);
});

test('a mass cancel is still one race after a checkpoint', () => {
  const first = new Rig({ closedOrdersKept: 1 });
  const [a, b] = [first.working('A'), first.working('B')];
  first.intent({ kind: 'cancelAll' });
  first.checkpoint();
  const rig = first.restarted();
  rig.hear(a.fill(1), b.fill(1));
  expect(rig.gateway.races).toBe(1);
});

test.each([null, S])(
  'a checkpoint keeps each fill, for its repeat and its bust (drop copy lag: %s)',
  (dropCopyLagNs) => {
    const first = new Rig({ closedOrdersKept: 1 }, { dropCopyLagNs });
    const a = first.working('A');
    const fill = a.fill(30);
    first.hear(fill);
    first.checkpoint();
    const rig = first.restarted();
    rig.hear(fill);
    expect(rig.view()).toEqual(['partial', 30, 100]);
    rig.hear(a.bust(fill));
    expect(rig.view()).toEqual(['live', 0, 70]);
  },
);

test('a restart that remembers fewer orders still books every fill from before it', () => {
  const first = new Rig();
  const a = first.working('A');
  const fill = a.fill(100);
  first.hear(fill, first.placed('B').fill(100), first.placed('C').fill(100), a.bust(fill));
  const rig = first.restarted({ closedOrdersKept: 1 });
  expect([rig.view()[1], rig.openBreaks]).toEqual([200, []]);
});

test('a clock that has gone back since the journal was written is refused', () => {
  const first = new Rig({}, {}, { nowNs: 10 * S });
  expect(() => new Rig({}, {}, { nowNs: S, lines: first.lines })).toThrow(
    new RangeError('nowNs is 1000000000, and the journal reaches 10000000000; the clock must go on from there'),
  );
});

test('checkpoints keep the store bounded', () => {
  const rig = new Rig({ closedOrdersKept: 2, burst: 1000 });
  let mostLines = 0;
  for (let key = 0; key < 500; key++) {
    rig.hear(rig.placed(key).fill(100));
    mostLines = Math.max(mostLines, rig.lines.length);
  }
  expect(mostLines).toBeLessThan(80);
  expect(rig.restarted().view(499)).toEqual(['filled', 50_000, 50_000]);
});

test('a crash between any two entries leaves every order that may have gone out counted', () => {
  const live = new Rig();
  live.hear(live.working('A').fill(30));
  live.replace('A', 120);
  live.buy('B', 5);
  const cuts = live.lines.map((_, index) => new Rig({}, {}, { lines: live.lines.slice(0, index + 1) }).view()[2]);
  expect(
    readBack(live.lines.join(''))
      .map(({ type }, index) => `${type} ${cuts[index]}`)
      .join(', '),
  ).toBe('start 0, intent 0, sent 100, received 100, received 100, intent 100, sent 150, intent 150, sent 155');
});
