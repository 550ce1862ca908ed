import { describe, expect, it } from 'vitest';
import { cancelIntent, cancelRequest, MS, Rig, reject, S } from '../checks/testing/rig.js';
import { LateAlert } from '../invariants/late-alert.js';

const alerting = () => new Rig(LateAlert, { declares: { alerts: ['link', 'gap', 'break', 'overdue'] } }).open('A');
const lateAlerts = (rig) => rig.wait(99 * S).send().messages;
const copy = (report) => ({ kind: 'copy', report });

describe('an "overdue" alert', () => {
  const refuse = (rig, key, times) => {
    for (let count = 0; count < times; count++)
      rig.ask(cancelIntent(key), 'sent', cancelRequest(key)).deliver(reject('cancel', key.toLowerCase()));
    return rig;
  };

  it.each([
    ['another order closes', (rig) => rig.open('B').cancel('B'), 1],
    ['another order closes, whose cancel was refused too', (rig) => refuse(rig.open('B'), 'B', 1).cancel('B'), 1],
    ['a part of the order fills', (rig) => rig.fill('A', 1), 1],
    ['the order closes', (rig) => rig.cancel('A'), 0],
  ])('is due or not after %s', (_, act, count) => {
    const rig = refuse(alerting(), 'A', 5);
    act(rig);
    expect(lateAlerts(rig)).toHaveLength(count);
  });

  it('is not due for a cancel that works after a few refusals', () => {
    const rig = refuse(alerting(), 'A', 4);
    expect(lateAlerts(rig.deliver(rig.cancel('A')))).toEqual([]);
  });

  it('is not due for refused cancels that nobody asked for', () => {
    const rig = alerting();
    for (let count = 0; count < 5; count++) rig.send(cancelRequest('A')).deliver(reject('cancel', 'a'));
    expect(lateAlerts(rig)).toEqual([]);
  });
});

describe('a "break" alert', () => {
  it('is not due for a fill that the gateway booked from its copy, whatever its position is later', () => {
    const rig = alerting();
    rig.checks.delivering(copy(rig.fill('A', 1)));
    rig.show({ position: 1 }).checks.reacted();
    expect(lateAlerts(rig.show({ position: 0 }).send())).toEqual([]);
  });

  it('is not due for a fill that was reported in time, though a later one is on its way', () => {
    const rig = alerting();
    const fill = rig.fill('A', 1);
    rig.deliver(copy(fill)).show({ position: 1 }).deliver(fill).fill('A', 1);
    expect(lateAlerts(rig)).toEqual([]);
  });

  it('is not due while the gateway shows the position of the venue', () => {
    const rig = alerting().open('B', { side: 'sell' });
    rig.deliver(copy(rig.fill('A', 1))).fill('B', 1);
    expect(lateAlerts(rig)).toEqual([]);
  });

  it('is due for a fill that is missing beside a sale that was booked', () => {
    const rig = alerting().open('B', { side: 'sell' });
    rig.deliver(rig.fill('B', 2)).show({ position: -2 });
    expect(lateAlerts(rig.deliver(copy(rig.fill('A', 1))))).toHaveLength(1);
  });

  it('is due for the second of two copied fills', () => {
    const rig = alerting();
    const fill = rig.fill('A', 1);
    rig.deliver(copy(fill)).show({ position: 1 }).deliver(fill).wait(MS);
    expect(lateAlerts(rig.deliver(copy(rig.fill('A', 1))))).toHaveLength(1);
  });

  it('is timed from its own copy while another alert is due', () => {
    const rig = alerting().deliver({ kind: 'gap' });
    rig
      .deliver(copy(rig.fill('A', 1)))
      .wait(2 * S)
      .alert('gap');
    expect(lateAlerts(rig)).toEqual([expect.stringContaining('no "break" alert')]);
  });
});
