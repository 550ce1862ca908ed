import { limitQty } from '../../src/protocol/instruments.js';
import { type Invariant, inSymbol, limitsOf } from './invariant.js';

/** The position at the venue stays within its limits, give or take what busts and corrections have moved it by. */
export const positionLimit: Invariant = {
  name: 'position-limit',
  watch(run, fail, gateway, { excuse }) {
    const limits = limitsOf(run, gateway);
    return {
      changed: (order, _report, addedFilledQty) => {
        const { account, side } = order;
        const maxQty = limitQty(limits[side], account.instrument);
        if (addedFilledQty <= 0 || account.held(side) <= maxQty) return;
        const limit = side === 'buy' ? limits.buy : 0 - limits.sell;
        if (account.held(side) <= maxQty + account.of(side).amendedQty) excuse('over the limit by a bust', order);
        else fail(`venue: position ${account.text(account.position)}${inSymbol(run, account)}, limit ${limit}`, order);
      },
    };
  },
};
