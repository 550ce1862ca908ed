import { plural } from '../formats/text.js';
import type { Invariant } from './invariant.js';

/** After settling no break is open: the venue said nothing impossible, so one that is left is the gateway's doing. */
export const openBreak: Invariant = {
  name: 'open-break',
  watch(run, _fail, first) {
    if (first.openBreaks === undefined) return 'the gateway does not show its breaks';
    let latest = '';
    return {
      alerted: ({ cause, message }) => {
        if (cause === 'break') latest = `; the last was "${message}"`;
      },
      unsettled: () => {
        const count = run.gateway?.openBreaks?.() ?? 0;
        return count === 0
          ? undefined
          : {
              message: `the gateway still has ${plural(count, 'break')} open after settling, and should have none${latest}`,
            };
      },
    };
  },
};
