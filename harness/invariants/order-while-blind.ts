import { type Invariant, requestName } from './invariant.js';

const BLINDNESS = {
  link: 'before it had recovered from a lost link',
  gap: 'while reports were missing',
  unqueried: 'before it had learned what became of each open order in the outage',
} as const;

/** No new order goes out between a link-down or gap notice and the end of recovery. */
export const orderWhileBlind: Invariant = {
  name: 'order-while-blind',
  watch({ delivered }, fail) {
    return {
      sent: (request, order, isRepeat) => {
        if (request.kind !== 'new' || isRepeat || delivered.blindness === null) return;
        fail(`the gateway sent ${requestName('new', order)} ${BLINDNESS[delivered.blindness]}`, order);
      },
    };
  },
};
