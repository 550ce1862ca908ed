import { SECOND_NS } from '../../src/protocol/basics.js';
import { type Invariant, requestName } from './invariant.js';

/** Room for a gateway that counts its tokens in floating point. */
const ROUNDING_TOKENS = 1e-6;

/** The wire never exceeds the budget that the gateway declares, and only cancels spend its reserve. */
export const ownBudget: Invariant = {
  name: 'own-budget',
  watch({ clock }, fail, { declares }) {
    if (declares.budget === undefined) return 'the gateway declares no budget';
    const { rate, burst, cancelReserve = 0 } = declares.budget;
    let spentTokens = 0;
    let spentAtNs = 0;
    return {
      sent: (request, order) => {
        spentTokens = Math.max(0, spentTokens - (rate * (clock.nowNs - spentAtNs)) / SECOND_NS) + 1;
        spentAtNs = clock.nowNs;
        const leftTokens = burst - spentTokens + ROUNDING_TOKENS;
        if (leftTokens >= cancelReserve) return;
        const sent = `the gateway sent ${requestName(request.kind, order)}`;
        if (leftTokens < 0)
          fail(`${sent} with no token left; its budget is ${rate} a second, with a burst of ${burst}`, order);
        else if (request.kind !== 'cancel' && request.kind !== 'massCancel') {
          fail(`${sent} with one of the last ${cancelReserve} tokens, which it reserves for cancels`, order);
        }
      },
    };
  },
};
