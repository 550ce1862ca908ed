import { orderName } from '../trace/trace.js';
import { describeDelay } from './cancel-held-back.js';
import { type Invariant, requestName } from './invariant.js';

/** A kill is never refused or forgotten. No order or replace follows it, and every order is cancelled by its deadline. */
export const killSwitch: Invariant = {
  name: 'kill-switch',
  watch({ ledger }, fail, { declares }, { grounds }) {
    if (!declares.supports?.includes('kill')) return 'the gateway has no kill switch';
    grounds.cancels.onLate((late) => {
      if (late.isForKill)
        fail(`after the kill, the cancel of ${orderName(late.order.key)} ${describeDelay(late)}`, late.order);
    });
    return {
      decided: (intent, result) => {
        if (intent.kind === 'kill' && result !== 'sent')
          fail(`the kill was refused as "${result}"; a kill may never be refused`);
      },
      sent: ({ kind }, order, isRepeat) => {
        if (ledger.wasKilled && !isRepeat && (kind === 'new' || kind === 'replace'))
          fail(`the gateway sent ${requestName(kind, order)} after the kill`, order);
      },
      unsettled: () => {
        const open = ledger.wasKilled ? ledger.active.find((order) => order.openQty > 0) : undefined;
        return open && { message: `${orderName(open.key)} is still working after the kill`, order: open.key };
      },
    };
  },
};
