import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Alarm } from '../../src/env/alarm.js';
import { Scheduler } from './scheduler.js';

it('runs events by time, then by order of scheduling, even those that events schedule', () => {
  const event = fc.record({ atNs: fc.nat(20), childAfterNs: fc.option(fc.integer({ min: -3, max: 5 })) });
  const isSorted = fc.property(fc.array(event, { maxLength: 200, size: 'max' }), (events) => {
    const clock = new Scheduler();
    const scheduled = [];
    const ran = [];
    const add = (atNs, childAfterNs) => {
      const index = scheduled.push([Math.max(atNs, clock.nowNs), scheduled.length]) - 1;
      clock.at(atNs, () => {
        ran.push([clock.nowNs, index]);
        if (childAfterNs !== null) add(clock.nowNs + childAfterNs, null);
      });
    };
    for (const { atNs, childAfterNs } of events) add(atNs, childAfterNs);
    while (clock.runNext());
    expect(ran).toEqual(scheduled.toSorted((a, b) => a[0] - b[0]));
    expect(clock.eventCount).toBe(scheduled.length);
  });
  fc.assert(isSorted, { seed: 1 });
});

it('runs up to a time and no further, handing each event its payload and context', () => {
  const clock = new Scheduler();
  const ran = [];
  for (const atNs of [5, 6]) clock.at(atNs, (payload, context) => ran.push([payload, context]), atNs, 'context');
  clock.runUntil(5);
  expect([ran, clock.nextAtNs]).toEqual([[[5, 'context']], 6]);
  clock.runUntil(9);
  expect([clock.nowNs, clock.runNext()]).toEqual([9, false]);
});

it('rings an alarm once, at the earliest time asked for, and can set it again', () => {
  const clock = new Scheduler();
  const rang = [];
  const alarm = new Alarm(clock, () => rang.push(clock.nowNs));
  for (const atNs of [30, 10, 20]) alarm.noLaterThan(atNs);
  clock.runUntil(15);
  alarm.noLaterThan(30);
  clock.runUntil(100);
  expect(rang).toEqual([10, 30]);
});
