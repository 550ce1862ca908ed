import { describe, expect, it } from 'vitest';
import {
  CAUGHT_UP,
  COIN,
  cancelIntent,
  LINK_UP,
  newIntent,
  newRequest,
  Rig,
  replaceIntent,
  replaceRequest,
  S,
} from '../checks/testing/rig.js';
import { ExposureUnderstated } from './exposure-understated.js';
import { FillBookedOnce } from './fill-booked-once.js';
import { Overfill } from './overfill.js';
import { PositionLimit } from './position-limit.js';
import { WorstCaseLimit } from './worst-case-limit.js';

describe('position-limit', () => {
  it.each([
    ['buy', { gateway: { maxLong: 5 } }, 'venue: position 6, limit 5'],
    ['sell', { gateway: { maxShort: 5 } }, 'venue: position -6, limit -5'],
    ['buy', { gateway: { maxLong: 9 }, declares: { maxLong: 5 } }, 'venue: position 6, limit 5'],
    ['sell', { gateway: { maxShort: 5 }, declares: { maxShort: 9 } }, 'venue: position -6, limit -5'],
    ['buy', { gateway: { maxLong: 0.059 }, instruments: COIN }, 'venue: position 0.06, limit 0.05'],
  ])('lets a %s reach the limit of %j, and no further', (side, setup, message) => {
    const rig = new Rig(PositionLimit, setup).open('A', { side });
    rig.fill('A', 5);
    expect(rig.messages).toEqual([]);
    rig.wait(7).fill('A', 1);
    rig.fill('A', 1);
    expect(rig.checks.violations).toEqual([{ invariant: 'position-limit', atNs: 7, message, order: 'A' }]);
  });

  it('excuses as much as busts have moved the position, and names the symbol where there are two', () => {
    const rig = new Rig(PositionLimit, { gateway: { maxLong: 5 } })
      .open('Z', { symbol: 'Z' })
      .open('A')
      .open('B', { side: 'sell' });
    rig.fill('B', 2);
    rig.fill('A', 7);
    rig.amend('B', 1, 1);
    rig.amend('B', 1);
    rig.amend('A', 2, 6);
    expect(rig.excuses).toEqual([]);
    rig.fill('A', 1);
    expect([rig.messages, rig.checks.counts().excused]).toEqual([
      [],
      { 'over the limit by a bust': { count: 1, order: 'A' } },
    ]);
    rig.fill('A', 1);
    expect(rig.messages).toEqual(['venue: position 8 in XYZ, limit 5']);
  });
});

describe('worst-case-limit', () => {
  const limited = (setup = {}) => new Rig(WorstCaseLimit, { gateway: { maxLong: 20, maxShort: 20 }, ...setup });

  it.each([
    ['buy', 'long'],
    ['sell', 'short'],
  ])('counts a %s that is still on its way', (side, direction) => {
    const rig = limited().open('A', { side }).place('B', { side });
    expect(rig.messages).toEqual([]);
    expect(rig.place('C', { side, qty: 1 }).messages).toEqual([
      `with order C, the position can reach 21 ${direction}; the limit is 20`,
    ]);
  });

  it.each([
    [2 * S, 1],
    [2 * S + 1, 0],
  ])('counts a request until the requestTtl has passed (%d ns)', (afterNs, count) => {
    expect(
      limited({ venue: { queries: {} } })
        .place('A', { qty: 20 })
        .wait(afterNs)
        .place('B').messages,
    ).toHaveLength(count);
  });

  it.each([
    ['total', 20, []],
    ['total', 21, [21]],
    ['remaining', 10, []],
    ['remaining', 11, [21]],
  ])('with replaceQty %s, judges a replace for %d', (replaceQty, qty, reach) => {
    const rig = limited({ venue: { replaceQty } }).open('A').send(replaceRequest('A', qty));
    expect(rig.messages).toEqual(
      reach.map((each) => `with the replace of A, the position can reach ${each} long; the limit is 20`),
    );
  });

  const afterBust = (isTold) => {
    const rig = limited().open('S', { side: 'sell', qty: 5 });
    rig.deliver(rig.fill('S', 5)).open('A', { qty: 24 });
    const bust = rig.amend('S', 1);
    return isTold ? rig.deliver(bust) : rig;
  };

  it('allows for a bust only until it is reported', () => {
    expect(afterBust(false).place('B', { qty: 1 }).messages).toEqual([]);
    expect(afterBust(false).place('B', { qty: 2 }).messages).toHaveLength(1);
    expect(afterBust(true).place('B', { qty: 1 }).messages).toHaveLength(1);
    expect(afterBust(true).send(newRequest('A'), replaceRequest('A', 24)).messages).toEqual([]);
  });

  it.each([
    [24, 0],
    [25, 1],
  ])('after a bust, lets a replace restate a total but not raise it (%d)', (qty, count) => {
    const rig = afterBust(true);
    rig.cancel('A', 3);
    expect(rig.send(replaceRequest('A', qty)).messages).toHaveLength(count);
  });
});

describe('fill-booked-once', () => {
  it.each([
    ['buy', 1],
    ['sell', -1],
  ])('names a %s that is booked twice', (side, sign) => {
    const rig = new Rig(FillBookedOnce).open('A', { side });
    const fill = rig.fill('A', 4);
    expect(rig.show({ position: 4 * sign }).deliver(fill).messages).toEqual([]);
    expect(rig.show({ position: 8 * sign }).deliver(fill).messages).toEqual([
      `the gateway booked fill e1 twice: its position is ${8 * sign}, and the venue's is ${4 * sign}`,
    ]);
  });

  it('names a fill that is booked from the drop copy and again from the session', () => {
    const rig = new Rig(FillBookedOnce).open('A');
    const report = rig.fill('A', 4);
    rig.show({ position: 4 }).deliver({ kind: 'copy', report }).show({ position: 8 }).deliver(report);
    expect(rig.messages[0]).toContain('fill e1 twice');
  });

  it.each([
    [5, 'rise of 0.01'],
    [3, 'fall of 0.01'],
    [8, 'rise of 0.04'],
  ])('finds a move to %d in a timer', (position, move) => {
    const rig = new Rig(FillBookedOnce, { instruments: COIN }).open('A');
    const fill = rig.fill('A', 4);
    rig.show({ position: 4 }).deliver(fill, fill).show({ position }).send();
    expect(rig.messages).toEqual([
      `the gateway booked a ${move} that no fill or bust accounts for: its position is 0.0${position}, and the venue's is 0.04`,
    ]);
  });

  it('lets a bust be booked, and everything again after a restart', () => {
    const rig = new Rig(FillBookedOnce).open('A');
    rig.fill('A', 4);
    rig.amend('A', 1, 1);
    const book = () => rig.show({ position: 4 }).send().show({ position: 1 }).send();
    book().show({ position: 0 }).restart();
    expect(book().messages).toEqual([]);
    expect(rig.show({ position: 0 }).send().messages).toHaveLength(1);
  });

  it('comes round to each symbol in turn', () => {
    let wrong = '';
    const rig = new Rig(FillBookedOnce, { views: { position: (symbol) => Number(symbol === wrong) } });
    for (const symbol of 'XYZ') rig.place(symbol, { symbol });
    wrong = 'Z';
    expect(rig.send().send().send().messages).toEqual([expect.stringContaining('its position in Z is 1')]);
  });
});

describe('exposure-understated', () => {
  it.each([
    ['buy', 'the gateway shows a worst case of 9 long, but it is 10: the position is 3, and 7 more can be bought'],
    ['sell', 'the gateway shows a worst case of 9 short, but it is 10: the position is -3, and 7 more can be sold'],
  ])('holds the %s side to what can fill', (side, message) => {
    const rig = new Rig(ExposureUnderstated).show({ buy: 10, sell: 10 }).open('A', { side });
    rig.fill('A', 3);
    expect(rig.messages).toEqual([]);
    expect(rig.show({ [side]: 9 }).send().messages).toEqual([message]);
  });

  it('looks when an order changes at the venue, and allows for an unreported bust', () => {
    const rig = new Rig(ExposureUnderstated).show({ buy: 10 }).open('A');
    rig.fill('A', 3);
    const correction = rig.amend('A', 1, 5);
    expect(rig.send().messages).toEqual([]);
    rig.checks.delivering(correction);
    rig.fill('A', 1);
    expect(rig.messages).toHaveLength(1);
  });

  const restarted = () => new Rig(ExposureUnderstated).show({ buy: 10 }).open('A').show({ buy: 0 }).restart();

  it('waits after a restart, until the gateway takes an order or its grace period is over', () => {
    const recovered = () => restarted().deliver(LINK_UP, CAUGHT_UP);
    expect(
      restarted()
        .wait(99 * S)
        .send().messages,
    ).toEqual([]);
    expect(
      recovered()
        .wait(10 * S)
        .ask(newIntent('B'), 'offline')
        .ask(cancelIntent('A')).messages,
    ).toEqual([]);
    expect(
      recovered()
        .wait(11 * S)
        .send().messages,
    ).toHaveLength(1);
    expect(recovered().ask(newIntent('B')).messages).toHaveLength(1);
    expect(recovered().timeOut().messages).toEqual([
      'since its restart, the gateway has shown too little exposure in XYZ',
    ]);
    expect(
      recovered()
        .show({ buy: 10 })
        .timeOut()
        .checks.violations.map(({ invariant }) => invariant),
    ).not.toContain('exposure-understated');
  });
});

describe('overfill', () => {
  const filled = (rig, ...quantities) => {
    for (const qty of quantities) rig.fill('A', qty);
    return rig.messages;
  };
  const oversized = (setup = {}) => {
    const rig = new Rig(Overfill, setup).place('A');
    return rig.deliver(rig.ack('A', { qty: 99 }));
  };

  it('allows what was asked for, and what a correction adds', () => {
    const rig = oversized();
    expect(filled(rig, 10)).toEqual([]);
    rig.amend('A', 1, 12);
    rig.amend('A', 1, 11);
    expect(filled(rig, 1)).toEqual([]);
    expect(filled(rig, 1)).toEqual(['the strategy asked for 12 of A, and 13 has filled']);
  });

  it.each([
    ['total', 'sent', 8, 12],
    ['total', 'sent', 2, 10],
    ['total', 'state', 8, 10],
    ['remaining', 'sent', 8, 18],
  ])('with replaceQty %s, a replace answered "%s" for %d allows %d', (replaceQty, result, qty, allowedQty) => {
    const rig = oversized({ venue: { replaceQty } });
    rig.fill('A', 4);
    expect(filled(rig.ask(replaceIntent('A', qty), result), allowedQty - 4)).toEqual([]);
    expect(filled(rig, 1)).toEqual([`the strategy asked for ${allowedQty} of A, and ${allowedQty + 1} has filled`]);
  });

  it.each([
    ['remaining', 'a2', 7],
    ['remaining', 'other', 13],
    ['total', 'a2', 10],
  ])('with replaceQty %s, once the order is %s, allows %d', (replaceQty, id, allowedQty) => {
    const rig = oversized({ venue: { replaceQty } });
    rig.fill('A', 4);
    rig.ask(replaceIntent('A', 3), 'sent', replaceRequest('A', 3)).replace('A', 99, id);
    expect(filled(rig, allowedQty - 4, 1)).toEqual([
      `the strategy asked for ${allowedQty} of A, and ${allowedQty + 1} has filled`,
    ]);
  });

  it('lets a replace count a fill whose bust is unreported', () => {
    const rig = oversized();
    rig.fill('A', 4);
    rig.amend('A', 1);
    expect(filled(rig.ask(replaceIntent('A', 10)), 14, 1)).toEqual([
      'the strategy asked for 14 of A, and 15 has filled',
    ]);
  });
});

describe('a move that nothing accounts for is not called a fill booked twice', () => {
  it.each([
    ['on the first report of the fill', (_rig, fill) => fill, 3],
    ['if it is not the size of the fill', (rig, fill) => rig.deliver(fill) && fill, 2],
    [
      'on the first report of another fill than the one copied',
      (rig) => rig.deliver({ kind: 'copy', report: rig.fill('A', 1) }).fill('A', 3),
      3,
    ],
  ])('%s', (_, messageOf, riseQty) => {
    const rig = new Rig(FillBookedOnce).open('A');
    const message = messageOf(rig, rig.fill('A', 3));
    const { position } = rig.order('A').account;
    rig
      .show({ position })
      .send()
      .show({ position: position + riseQty })
      .deliver(message);
    expect(rig.messages).toEqual([expect.stringContaining(`booked a rise of ${riseQty} that no fill`)]);
  });
});
