import { Queue } from '../../src/collections/queue.js';
import type { VenueMessage } from '../../src/protocol/reports.js';
import type { Invariant } from './invariant.js';

/** A session with replay hands on each report once and in order, skips none that the venue still has, and infers no reset. */
export const outOfSequence: Invariant = {
  name: 'out-of-sequence',
  watch({ rules }, fail) {
    if (rules.session.kind === 'rest') return {};
    const undelivered = new Queue<VenueMessage>();
    // What the venue can no longer replay may still come, if it was on the wire, or never.
    const forgotten = new Map<VenueMessage, number>();
    let isUnsignalledReset = false;
    return {
      sequenced: (message) => undelivered.push(message),
      forgot: (keptCount) => {
        while (undelivered.length > keptCount) {
          const message = undelivered.shift() as VenueMessage;
          forgotten.set(message, (forgotten.get(message) ?? 0) + 1);
        }
      },
      read: (frame) => {
        if (frame.kind === 'login') isUnsignalledReset = frame.seq === 1 && !frame.reset;
      },
      delivered: (message, order) => {
        const { kind } = message;
        if (kind === 'linkUp' && isUnsignalledReset) fail('the session took a low sequence number for a reset');
        if (kind === 'copy' || kind === 'linkUp' || kind === 'linkDown' || kind === 'gap' || kind === 'caughtUp')
          return;
        const due = undelivered.at(0);
        const copies = due === message ? 0 : (forgotten.get(message) ?? 0);
        if (due === message) undelivered.shift();
        else if (copies > 0) forgotten.set(message, copies - 1);
        else fail(`the session handed on a ${kind} ${due ? `ahead of a ${due.kind}` : 'twice'}`, order);
      },
    };
  },
};
