import { test } from 'vitest';
import { Translator } from '../../src/translate/translator.js';
import { venueFrameFromFix, venueFrameToFix } from '../../src/wire/fix/frames.js';
import { venueFrameFromSoup, venueFrameToSoup } from '../../src/wire/ouch/soup.js';
import { contextFor } from '../../src/wire/testing/arbitraries.js';
import { assertGateway, assertScenario } from '../fuzz/library.js';
import { createBundledGateway } from '../nodes/subject.js';
import { parseScenario } from '../scenario/parse.js';

const NOTICES = ['linkDown', 'linkUp', 'gap', 'caughtUp'];
const data = (message) => ({ kind: 'data', seq: 1, message, sentAtNs: 0 });

function asOuch(message) {
  const carried = venueFrameFromSoup(venueFrameToSoup(data(message), 'S', 0).subarray(2), 0).message;
  // OUCH 4.2 cannot say that a reject is a throttle's, or how long to wait, and the simulated venue expects both heard.
  return [
    message.kind === 'reject' ? { ...carried, reason: message.reason, retryAfterNs: message.retryAfterNs } : carried,
  ];
}

const asFix = (message) =>
  venueFrameToFix(data(message), 0, contextFor('FIX.4.4')).flatMap((one) => venueFrameFromFix(one, 0).message ?? []);

/** The bundled gateway, hearing only what is left of each message after the wire. */
function overWire(carry) {
  let amendments = [];
  return {
    create(setup) {
      if (!setup.isRestart) amendments = [];
      let translator: Translator | undefined;
      // The simulated venue's cursor is a count, where FIX's is a time.
      const send = (request) => {
        translator?.outbound(request);
        setup.port.send(request.kind === 'queryFills' ? { ...request, cursor: 0 } : request);
      };
      const gateway = createBundledGateway({ ...setup, port: { ...setup.port, send } });
      translator = new Translator(gateway.state, amendments, setup.port.alert);
      const receive = gateway.receive.bind(gateway);
      gateway.receive = (message, nowNs) => {
        const isCopy = message.kind === 'copy';
        for (const carried of isCopy
          ? asFix(message.report)
          : NOTICES.includes(message.kind)
            ? [message]
            : carry(message)) {
          for (const inbound of isCopy ? translator.fromDropCopy(carried) : translator.inbound(carried, nowNs))
            receive(inbound, nowNs);
        }
      };
      return gateway;
    },
  };
}

const runs = Number(process.env.WIRE_RUNS ?? 250);

test('with revisions derived from FIX, the gateway holds under the fuzzer', () =>
  assertGateway(overWire(asFix), { profiles: ['fix', 'cme-ilink3'], runs }).then(() => {}));

test('with reports rebuilt from OUCH, the gateway holds under the fuzzer', () =>
  assertGateway(overWire(asOuch), { profiles: ['nasdaq-ouch'], runs }).then(() => {}));

test.each([
  ['cme-ilink3', '1ms', 0],
  ['cme-ilink3', '2.5ms', 0],
  ['fix', '1ms', 0],
  ['fix', '1ms', 1],
])(
  'on %s, a bust of a fill at %s that only the list of trades tells of, with %d crashes',
  async (profile, filledAt, crashes) => {
    const steps = [
      { at: '0s', new: { id: 'A', side: 'buy', qty: 1, price: 99.99, tif: 'gtc' } },
      { at: filledAt, fill: { id: 'A', qty: 1 } },
      { at: '2ms', disconnect: { for: '1ms' } },
      { at: '2.5ms', bust: { id: 'A' } },
      { at: '2.5ms', venueCancel: { id: 'A' } },
      { at: '2.5ms', resetSequence: 'logon' },
      ...Array(crashes).fill({ at: '500ms', crash: { for: '1ms' } }),
    ];
    await assertScenario(
      overWire(asFix),
      parseScenario({ venue: { profile }, steps, expect: { worstLong: 0, breaks: 0 } }),
    );
  },
);

test.each(['1ms', '5s'])('an answer from before a bust, held up for %s, does not undo it', async (held) => {
  const steps = [
    { at: '3s', new: { id: 'A', side: 'sell', qty: 1, price: 100.01 } },
    { at: '4s', fill: { id: 'A', qty: 1 } },
    { at: '4s', correct: { id: 'A', qty: 2 } },
    { at: '4s', bust: { id: 'A' } },
    { at: '4.5s', stall: { for: held } },
    { at: '12s', cancel: 'A' },
  ];
  const venue = { profile: 'fix', queries: { lag: '2s' }, dropCopy: 'off' };
  await assertScenario(overWire(asFix), parseScenario({ venue, steps }));
});

test('a fill that only the list of trades shows raised and then busted counts in full', async () => {
  const steps = [
    { at: '0s', new: { id: 'A', side: 'buy', qty: 1, price: 99.99 } },
    { at: '200us', drop: { report: 'fill', count: 5 } },
    { at: '200us', fill: { id: 'A', qty: 1 } },
    { at: '200us', correct: { id: 'A', qty: 2 } },
    { at: '200us', bust: { id: 'A' } },
  ];
  await assertScenario(overWire(asFix), parseScenario({ venue: { profile: 'fix' }, steps }));
});

test('a second copy of an answer does not undo a correction', async () => {
  const steps = [
    { at: '0s', duplicate: { report: 'answer', count: 5, after: '100us' } },
    { at: '0s', new: { id: 'A', side: 'buy', qty: 2, price: 99.99 } },
    { at: '200us', delay: { report: 'any', by: '2s' } },
    { at: '200us', fill: { id: 'A', qty: 2 } },
    { at: '200us', cancel: 'A' },
    { at: '2000.2ms', correct: { id: 'A', qty: 1 } },
  ];
  await assertScenario(overWire(asFix), parseScenario({ venue: { profile: 'cme-ilink3' }, steps }));
});

test('a correction of a lost fill leaves no difference from the drop copy', async () => {
  const steps = [
    { at: '0s', new: { id: 'A', side: 'buy', qty: 1, price: 4.33 } },
    { at: '101us', fill: { id: 'A', qty: 1 } },
    { at: '101us', disconnect: { for: '10s' } },
    { at: '5s', resetSequence: 'forget' },
    { at: '9s', correct: { id: 'A', qty: 1 } },
  ];
  await assertScenario(overWire(asFix), parseScenario({ venue: { profile: 'fix' }, steps, expect: { breaks: 0 } }));
});
