import { Queue } from '../../src/collections/queue.js';
import type { VenueMessage } from '../../src/protocol/reports.js';
import type { Invariant } from './invariant.js';

/** A session with replay hands on each report once and in order, skips none that the venue still has, and infers no reset. */
export const outOfSequence: Invariant = {
  name: 'out-of-sequence',
  watch({ rules }, fail) {
    if (rules.session.kind === 'rest') return {};
    const undelivered = new Queue<VenueMessage>();
    /** Matched among the forgotten. If the venue said it twice, what came may have been the second copy. */
    const maybeSecond = new WeakSet<VenueMessage>();
    let forgottenCount = 0;
    let isUnsignalledReset = false;
    const pass = (): VenueMessage | undefined => {
      forgottenCount = Math.max(0, forgottenCount - 1);
      return undelivered.shift();
    };
    return {
      sequenced: (message) => undelivered.push(message),
      forgot: () => {
        forgottenCount = undelivered.length;
      },
      read: (frame) => {
        if (frame.kind === 'login') isUnsignalledReset = frame.seq === 1 && !frame.reset;
      },
      delivered: (message, order) => {
        const { kind } = message;
        if (kind === 'linkUp' && isUnsignalledReset) fail('the session took a low sequence number for a reset');
        if (kind === 'copy' || kind === 'linkUp' || kind === 'linkDown' || kind === 'gap' || kind === 'caughtUp')
          return;
        while (forgottenCount > 0 && undelivered.at(0) !== message) pass();
        if (forgottenCount > 0) maybeSecond.add(message as VenueMessage);
        else while (undelivered.at(0) !== message && maybeSecond.delete(undelivered.at(0) as VenueMessage)) pass();
        const due = pass();
        if (due !== message) fail(`the session handed on a ${kind} ${due ? `ahead of a ${due.kind}` : 'twice'}`, order);
      },
    };
  },
};
