import { orderName } from '../record/trace.js';
import type { Invariant } from './invariant.js';

/** A kill is never refused or forgotten: no order or replace follows it, and every order ends closed. */
export const killSwitch: Invariant = {
  name: 'kill-switch',
  watch({ ledger }, fail, { declares }) {
    if (!declares.supports?.includes('kill')) return 'the gateway has no kill switch';
    return {
      decided: (intent, result) => {
        if (intent.kind === 'kill' && result !== 'sent') fail(`the kill was refused for "${result}"`);
      },
      sent: ({ kind }, order, isRepeat) => {
        if (ledger.wasKilled && !isRepeat && (kind === 'new' || kind === 'replace'))
          fail(`sent a ${kind} after the kill`, order);
      },
      unsettled: () => {
        const open = ledger.wasKilled ? ledger.active.find((order) => order.openQty > 0) : undefined;
        return open && { message: `${orderName(open.key)} is still working after the kill`, order: open.key };
      },
    };
  },
};
