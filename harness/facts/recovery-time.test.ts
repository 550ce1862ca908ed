import { describe, expect, it } from 'vitest';
import {
  CAUGHT_UP,
  cancelIntent,
  cancelRequest,
  LINK_DOWN,
  LINK_UP,
  QUERY,
  Rig,
  reject,
  replaceRequest,
  S,
} from '../checks/testing/rig.js';
import { CancelHeldBack } from '../invariants/cancel-held-back.js';
import { RetryAfter } from '../invariants/retry-after.js';

describe('the time to recover from an outage', () => {
  const limited = () => new Rig(null, { venue: { throttle: { limit: 4, per: 80 * S } } });
  const isRecoveringAfter = (rig, afterNs) => rig.wait(afterNs).facts.conditions.isRecovering;

  it('lasts until a full rate window has had room for a grace period', () => {
    const recovering = () =>
      new Rig(null, { gateway: { window: { limit: 100, per: 80 * S } } })
        .wait(S)
        .send(...Array(60).fill(QUERY))
        .outage();
    expect([112 * S, 112 * S + 1].map((afterNs) => isRecoveringAfter(recovering(), afterNs))).toEqual([true, false]);
  });

  it('grows if its own queries fill a window', () => {
    const rig = new Rig(null, { gateway: { window: { limit: 100, per: 80 * S } } })
      .outage()
      .send(...Array(60).fill(QUERY));
    expect(isRecoveringAfter(rig, 112 * S)).toBe(true);
  });

  it('does not start because a window is full', () => {
    expect(isRecoveringAfter(limited().send(QUERY, QUERY, QUERY), 0)).toBe(false);
  });
});

it('a Retry-After holds until its last nanosecond', () => {
  const rig = new Rig().deliver(reject('new', 'z', 'other', S));
  expect([S - 1, 1].map((forNs) => rig.wait(forNs).facts.conditions.isToldToWait)).toEqual([true, false]);
});

it('each of two like rejects starts a wait, and a third copy does not', () => {
  const rig = new Rig(RetryAfter);
  const refusal = reject('cancel', 'z', 'throttle', S);
  rig.checks.said(refusal);
  rig.checks.said(refusal);
  expect(rig.deliver(refusal).wait(S).deliver(refusal).wait(S).deliver(refusal).send(QUERY).messages).toEqual([]);
  rig.checks.said(refusal);
  rig.checks.said(refusal);
  expect(rig.deliver(refusal).wait(S).deliver(refusal).send(QUERY).messages).toHaveLength(1);
});

it('a request on its way is lost when an ordered link comes back', () => {
  const rig = new Rig().deliver(LINK_DOWN).place('A');
  expect([rig.order('A').fillableQty, rig.deliver(LINK_UP).order('A').fillableQty]).toEqual([10, 0]);
});

it('a replace stops counting once it is too old for the venue to take', () => {
  const rig = new Rig(null, { venue: { queries: { requestTtl: S } } }).open('A').send(replaceRequest('A', 30));
  expect([S, 1].map((forNs) => rig.wait(forNs).send().order('A').account.reach('buy'))).toEqual([30, 10]);
});

it('the time that a session spends catching up does not count against a cancel', () => {
  const rig = new Rig(CancelHeldBack)
    .open('A')
    .ask(cancelIntent('A'))
    .deliver(LINK_DOWN)
    .wait(99 * S);
  expect(
    rig
      .deliver(LINK_UP)
      .wait(99 * S)
      .deliver(CAUGHT_UP)
      .send(cancelRequest('A')).messages,
  ).toEqual([]);
});

it('a window is at most half full once enough of its oldest requests have left it', () => {
  const rig = new Rig(null, { gateway: { window: { limit: 6, per: 8 * S } } });
  for (let count = 0; count < 4; count++) rig.wait(S).send(QUERY);
  expect([10 * S - 1, 1].map((forNs) => rig.wait(forNs).facts.budget.isLow(rig.clock.nowNs))).toEqual([true, false]);
});
