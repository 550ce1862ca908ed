import { describe, expect, it } from 'vitest';
import {
  CAUGHT_UP,
  cancelIntent,
  cancelRequest,
  LINK_UP,
  newIntent,
  newRequest,
  PRICE,
  Rig,
  reject,
  replaceIntent,
  replaceRequest,
  S,
} from './testing/rig.js';

// Each of these runs has every invariant, so that none fails or throws on events that are another's to judge.

const NO_VIEWS = { exposure: undefined, orderState: undefined, openBreaks: undefined };
const DECLARES = { alerts: ['link', 'gap', 'throttle', 'bust', 'break', 'overdue'], supports: ['kill'] };
const checked = (setup = {}) =>
  new Rig(null, { invariants: undefined, venue: { profile: 'rest' }, declares: DECLARES, ...setup });
const failed = (rig) => rig.checks.violations.map(({ invariant }) => invariant);

describe('a right gateway', () => {
  it('that shows only its position is at rest, and passes', () => {
    const rig = checked({ views: NO_VIEWS }).open('A').open('B', { side: 'sell' });
    rig.ask(replaceIntent('A', 5, 2 * PRICE), 'sent', replaceRequest('A', 5, { price: 2 * PRICE }));
    rig.ask(cancelIntent('A'), 'state').deliver(rig.replace('A', 5));
    const fill = rig.fill('A', 5);
    rig.show({ position: 5 }).deliver(fill).restart().deliver(LINK_UP, CAUGHT_UP);
    expect(rig.checks.isAtRest).toBe(true);
    rig.checks.finish(true);
    expect(failed(rig)).toEqual([]);
  });

  it('passes if its order fills while it is down', () => {
    const rig = checked({ views: { exposure: () => 10 } }).open('A');
    rig.checks.gatewayCrashed();
    rig
      .deliver({ kind: 'copy', report: rig.fill('A', 5) })
      .ask(cancelIntent('A'), 'offline')
      .ask(newIntent('B'), 'offline');
    expect([rig.checks.isAtRest, failed(rig)]).toEqual([false, []]);
  });

  it('passes if it is sent messages about orders that nobody knows', () => {
    const rig = checked({ views: NO_VIEWS }).open('A');
    const view = { ...rig.view('A'), id: 'z' };
    const fill = { ...view, kind: 'fill', execId: 9, execQty: 1, execPrice: PRICE };
    rig.deliver({ ...view, kind: 'ack' }, fill, { kind: 'copy', report: fill }, { ...fill, id: 'a' });
    rig
      .deliver({ kind: 'copy', report: { ...fill, id: 'a' } })
      .ask(replaceIntent('Z', 1))
      .ask(cancelIntent('Z'));
    expect([rig.wait(9 * S).checks.isAtRest, failed(rig)]).toEqual([true, []]);
  });
});

describe('a wrong gateway fails only the checks that apply', () => {
  it.each([[newRequest('Z')], [replaceRequest('Z', 1)]])('if it sends %j unasked', (request) => {
    expect(failed(checked().send(request))).toEqual(['unfaithful-request']);
  });

  it('if it is still down when settling runs out of time', () => {
    const rig = checked()
      .show({ buy: 10, states: { A: 'live' } })
      .open('A')
      .restart();
    rig.checks.gatewayCrashed();
    expect(rig.timeOut().messages).toEqual([
      "after settling, the gateway's position is unknown, and the venue's is 0",
      'after settling, the session has still not logged in again and caught up',
    ]);
  });

  it('if its orders never stop going back and forth', () => {
    expect(failed(checked({ views: NO_VIEWS }).open('A').timeOut())).toEqual(['stuck-pending']);
  });

  it('if it shows one of its orders in the wrong state', () => {
    const rig = checked()
      .show({ buy: 20, states: { A: 'live', B: 'filled' } })
      .open('A')
      .open('B');
    expect(failed(rig.timeOut())).toEqual(['state-mismatch']);
  });
});

it('a run that has settled is not judged as if it had run out of time', () => {
  const rig = checked().show({ position: 1, breaks: 1 });
  rig.checks.finish(true);
  expect(failed(rig)).toEqual([]);
});

it('an invariant that is left out finds nothing', () => {
  const rig = new Rig(null, { declares: DECLARES })
    .ask(newIntent('Q'))
    .wait(9 * S)
    .place('Q')
    .outage()
    .wait(9 * S)
    .send();
  const { checks } = rig;
  checks.sequenced(reject('new', 'z'));
  checks.forgot(0);
  checks.wrote({ kind: 'data', sentAtNs: 0, message: newRequest('Q') });
  const wire = new Rig(null, { wireOnly: { jitterNs: 0 } });
  wire.checks.arrived({ kind: 'login' });
  wire.checks.handling(newRequest('A'));
  wire.ack('A');
  wire.checks.handling({ ...cancelRequest('A'), claimed: { side: 'sell' } });
  expect([rig.messages, wire.messages]).toEqual([[], []]);
});
