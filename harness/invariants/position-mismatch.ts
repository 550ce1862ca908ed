import { type Invariant, inSymbol } from './invariant.js';

/** After settling, the gateway's position is the venue's. */
export const positionMismatch: Invariant = {
  name: 'position-mismatch',
  watch(run) {
    return {
      unsettled: () => {
        for (const account of run.ledger.accounts) {
          const position = run.gateway?.position(account.symbol);
          if (position === account.position) continue;
          return {
            message: `after settling, the gateway's position${inSymbol(run, account)} is ${position === undefined ? position : account.text(position)}, and the venue's is ${account.text(account.position)}`,
          };
        }
        return undefined;
      },
    };
  },
};
