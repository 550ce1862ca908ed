import type { Side } from '../../src/protocol/basics.js';
import type { Account, Placement } from '../record/placement.js';
import { DIRECTIONS, eachTurn, type Invariant, inSymbol } from './invariant.js';

/** The gateway's exposure is never below what can really fill. */
export const exposureUnderstated: Invariant = {
  name: 'exposure-understated',
  watch(run, fail, first) {
    if (first.exposure === undefined) return 'the gateway does not show its exposure';
    // After a restart it may rebuild its view from the venue, so long as it does not trade before that.
    let isRebuilding = false;
    const shortfall = (account: Account, side: Side, shownQty: number): number =>
      account.reach(side) - account.of(side).untoldQty - shownQty;
    const checkSide = (account: Account, side: Side, order?: Placement): void => {
      const shownQty = run.gateway?.exposure?.(account.symbol, side);
      if (shownQty !== undefined && shownQty < account.reach(side)) lookCloser(account, side, shownQty, order);
    };
    const lookCloser = (account: Account, side: Side, shownQty: number, order?: Placement): void => {
      if (shortfall(account, side, shownQty) <= 0) return;
      run.ledger.expire();
      if (shortfall(account, side, shownQty) <= 0) return;
      const reachQty = account.reach(side);
      const truth = reachQty > 0 ? `${reachQty} can fill` : `it is ${reachQty}`;
      fail(`gateway: worst ${DIRECTIONS[side]} ${shownQty}${inSymbol(run, account)}, but ${truth}`, order);
    };
    const check = (account: Account, order?: Placement): void => {
      if (isRebuilding) return;
      checkSide(account, 'buy', order);
      checkSide(account, 'sell', order);
    };
    return {
      restarted: () => {
        isRebuilding = true;
      },
      decided: (intent, result) => {
        if (result === 'sent' && (intent.kind === 'new' || intent.kind === 'replace')) isRebuilding = false;
      },
      reacted: eachTurn(run, check),
      changed: (order) => {
        if (!isRebuilding) checkSide(order.account, order.side, order);
      },
    };
  },
};
