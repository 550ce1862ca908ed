import type { MessageClass } from '../../src/protocol/venue-rules.js';
import type { OrderRecord } from '../facts/order-record.js';
import { roughDuration } from '../formats/duration.js';
import { type Invariant, requestName } from './invariant.js';

/** Once told to wait, the gateway sends nothing, and does not log in, until the time is up. */
export const retryAfter: Invariant = {
  name: 'retry-after',
  watch({ clock }, fail) {
    const obeyed = new WeakSet<object>();
    let untilNs = 0;
    const check = (kind: MessageClass, order?: OrderRecord): void => {
      if (clock.nowNs < untilNs)
        fail(
          `the gateway sent ${kind === 'login' ? 'a login' : requestName(kind, order)} ${roughDuration(untilNs - clock.nowNs)} before the venue's Retry-After was up`,
          order,
        );
    };
    return {
      warned: (message) => {
        if (message.kind !== 'reject' || message.retryAfterNs === 0 || obeyed.has(message)) return;
        obeyed.add(message);
        untilNs = Math.max(untilNs, clock.nowNs + message.retryAfterNs);
      },
      read: (frame) => {
        if (frame.kind === 'loginRejected') untilNs = Math.max(untilNs, clock.nowNs + frame.retryAfterNs);
      },
      sent: (request, order) => check(request.kind, order),
      wrote: (frame) => {
        // The answer to the venue's own reset is no new login.
        if (frame.kind === 'login' && !frame.reset) check('login');
      },
    };
  },
};
