import { describe, expect, it } from 'vitest';
import { profileOf } from '../scenario/resolve.js';
import { HARD_CASES, hardCaseWatcher } from './hard-cases.js';
import { cancelRequest, KILL, LINK_DOWN, QUERY, Rig, reject, replaceIntent, replaceRequest } from './testing/rig.js';

describe('the hard cases that can be reached', () => {
  const possibleWith = ({ features = [], hasLimits = false, ...venue }) => {
    const possible = {
      profile: { ...profileOf({}), faults: [], ...venue },
      has: (name) => features.includes(name),
      hasLimits,
    };
    return Object.keys(HARD_CASES).filter((name) => HARD_CASES[name](possible));
  };

  it.each([
    [{}, []],
    [{ hasLimits: true }, ['atLimit']],
    [{ features: ['replace', 'busts', 'restart'] }, ['replaceRaces']],
    [{ features: ['cancelAll', 'kill'] }, ['massCancels', 'kills']],
    [{ faults: ['reject'], refusesCancels: false }, ['rejectedOrders', 'retryAfters']],
    [
      { faults: ['reject'], features: ['replace'] },
      ['replaceRaces', 'rejectedOrders', 'refusedCancels', 'refusedReplaces', 'retryAfters'],
    ],
    [{ faults: ['bust', 'crash', 'delay'] }, []],
    [{ faults: ['bust', 'crash'], features: ['busts', 'restart'] }, ['busts', 'restarts']],
    [{ faults: ['delay'], ordered: false }, ['overtakes']],
    [{ faults: ['drop'] }, ['lostRequests', 'lostReports']],
    [{ faults: ['drop'], session: 'fix' }, ['lostRequests', 'lostReports', 'gaps']],
  ])('with %j are %j, besides fills and races', (setup, expected) => {
    expect(possibleWith(setup)).toEqual(['fills', 'partialFills', 'races', ...expected]);
  });
});

const lose = (fault) => (rig) => rig.checks.faultInjected({ verb: 'drop', ...fault }, QUERY);

it.each([
  [
    [],
    (rig) =>
      rig
        .ask(KILL, 'state')
        .deliver(reject('cancel', 'a', 'tooLate'))
        .step({ verb: 'crash' })
        .checks.read({ kind: 'login' }),
  ],
  [['atLimit'], (rig) => rig.place('B')],
  [['fills'], (rig) => rig.deliver(rig.fill('A', 10))],
  [['fills', 'partialFills', 'duplicates'], (rig) => rig.deliver(...Array(2).fill(rig.fill('A', 1)))],
  [['kills', 'fills', 'races'], (rig) => rig.ask(KILL).deliver(rig.fill('A', 10))],
  [['massCancels'], (rig) => rig.ask({ kind: 'cancelAll' })],
  [
    ['fills', 'replaceRaces'],
    (rig) => rig.ask(replaceIntent('A', 5), 'sent', replaceRequest('A', 5)).deliver(rig.fill('A', 10)),
  ],
  [
    ['fills', 'replaceRaces'],
    (rig) => rig.ask(replaceIntent('A', 5), 'sent', cancelRequest('A')).deliver(rig.fill('A', 10)),
  ],
  [
    ['refusedReplaces', 'refusedCancels'],
    (rig) => rig.ask(replaceIntent('A', 5), 'sent', cancelRequest('A')).deliver(reject('cancel', 'a')),
  ],
  [['refusedCancels'], (rig) => rig.send(cancelRequest('A')).deliver(reject('cancel', 'a'))],
  [['retryAfters', 'refusedReplaces'], (rig) => rig.deliver(reject('replace', 'z', 'other', 1))],
  [['rejectedOrders'], (rig) => rig.deliver(reject('new', 'z'))],
  [['partialCancels'], (rig) => rig.deliver(rig.cancel('A', 1))],
  [['busts'], (rig) => rig.fill('A', 1) && rig.deliver(rig.amend('A', 1))],
  [
    ['overtakes', 'partialCancels'],
    (rig) => [rig.cancel('A', 1), rig.cancel('A')].reverse().map((report) => rig.checks.delivering(report)),
  ],
  [['gaps'], (rig) => rig.deliver({ kind: 'gap' }).fill('A', 1)],
  [['restarts', 'fillsWhileBlind'], (rig) => rig.restart().fill('A', 1)],
  [['reconnects'], (rig) => rig.checks.wrote({ kind: 'login' }) ?? rig.outage().step({ verb: 'crash' })],
  [['faultsInRecovery'], (rig) => rig.checks.wrote({ kind: 'resendRequest' }) ?? rig.step({ verb: 'disconnect' })],
  [['resets'], (rig) => rig.checks.read({ kind: 'sequenceReset' })],
  [['resets'], (rig) => rig.checks.read({ kind: 'login', reset: true })],
  [['faultsInRecovery'], (rig) => rig.checks.wrote({ kind: 'login' }) ?? rig.step({ verb: 'crash' })],
  [
    ['faultsInRecovery'],
    (rig) => rig.checks.wrote({ kind: 'login' }) ?? rig.deliver(LINK_DOWN).step({ verb: 'crash' }),
  ],
  [[], (rig) => rig.checks.wrote({ kind: 'login' }) ?? rig.step({ verb: 'halt', for: 0 })],
  [[], (rig) => rig.checks.wrote({ kind: 'heartbeat' }) ?? rig.step({ verb: 'crash' })],
  [[], (rig) => rig.checks.faultInjected({ verb: 'duplicate' }, QUERY)],
  [[], (rig) => rig.deliver(rig.cancel('A'), reject('massCancel', 1))],
  [[], (rig) => rig.deliver(LINK_DOWN).cancel('A')],
  [[], (rig) => rig.place('B', { qty: 1 }).rejectNew('B')],
  [[], (rig) => rig.send(replaceRequest('A', 20))],
  [['fills'], (rig) => rig.send(replaceRequest('A', 5)).deliver(rig.fill('A', 10))],
  [['fills'], (rig) => rig.ask(replaceIntent('A', 5)).deliver(rig.fill('A', 10))],
  [
    ['fills'],
    (rig) =>
      rig.ask(replaceIntent('A', 5), 'sent', replaceRequest('A', 5)).deliver(rig.replace('A', 5), rig.fill('A', 5)),
  ],
  [
    ['refusedCancels'],
    (rig) =>
      rig.ask(replaceIntent('A', 5), 'sent', replaceRequest('A', 5), cancelRequest('A')).deliver(reject('cancel', 'a')),
  ],
  [['lostRequests'], lose({ request: 'any' })],
  [['lostReports'], lose({ report: 'any' })],
])('the hard cases %j are reached (case %#)', (expected, act) => {
  const reached = new Set();
  act(
    new Rig(null, {
      venue: { profile: 'rest' },
      gateway: { maxLong: 20 },
      observe: (facts) => hardCaseWatcher(facts, reached),
    }).open('A'),
  );
  expect(reached).toEqual(new Set(expected));
});
