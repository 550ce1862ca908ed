import { describe, expect, it } from 'vitest';
import { COIN, PRICE, Rig } from '../checks/testing/rig.js';

const FEES = { maker: 0.001, taker: 0.02 };
const feesOf = (rig, symbol) => rig.facts.ledger.fees.total(symbol);

describe('fees', () => {
  const working = (listing = {}) => new Rig(null, { instruments: { XYZ: { fees: FEES, ...listing } } }).open('A');

  it('are not measured unless an instrument has them', () => {
    expect(new Rig(null, { instruments: COIN }).checks.metrics()).not.toHaveProperty('fees');
    expect(working().checks.metrics().fees).toBe(0);
  });

  it('charge each fill at the rate for its role, and add up exactly', () => {
    const rig = working();
    rig.fill('A', 1, { isMaker: false });
    rig.fill('A', 3, { price: 2 * PRICE });
    rig.fill('A', 2, { isMaker: false });
    expect(feesOf(rig)).toBe(0.66);
  });

  it("count in the instrument's own scales, times its multiplier", () => {
    const rig = working({ ...COIN.XYZ, multiplier: 2.5 });
    rig.fill('A', 5);
    expect(feesOf(rig)).toBe(0.000_012_5);
  });

  it('follow a correction and a bust, at the rate of the fill', () => {
    const rig = working();
    rig.fill('A', 4, { isMaker: false });
    rig.fill('A', 1);
    rig.amend('A', 1, 2, { price: 3 * PRICE });
    expect(feesOf(rig)).toBe(1.21);
    rig.amend('A', 1);
    expect(feesOf(rig)).toBe(0.01);
  });

  it('are given for one symbol or for all, and a rebate takes away', () => {
    const rig = new Rig(null, { instruments: { XYZ: { fees: FEES }, ABC: { fees: { maker: -0.0003 } }, FREE: {} } });
    for (const symbol of ['XYZ', 'ABC', 'FREE']) rig.open(symbol, { symbol }).fill(symbol, 10);
    expect(['XYZ', 'ABC', 'FREE', undefined].map((symbol) => feesOf(rig, symbol))).toEqual([0.1, -0.03, 0, 0.07]);
  });
});
