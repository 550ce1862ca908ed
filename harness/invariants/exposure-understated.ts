import type { Side } from '../../src/protocol/basics.js';
import type { OrderRecord, SymbolRecord } from '../facts/order-record.js';
import { DIRECTIONS, eachTurn, type Invariant, inSymbol, SIDES } from './invariant.js';

/** The gateway's exposure is never below what can really fill. */
export const exposureUnderstated: Invariant = {
  name: 'exposure-understated',
  watch(run, fail, first, { grounds }) {
    if (first.exposure === undefined) return 'the gateway does not show its exposure';
    // After a restart it may rebuild its view from the venue, until it takes an order or its time to recover is over.
    let hasRestarted = false;
    const isRebuilding = (): boolean => {
      hasRestarted &&= run.delivered.blindness !== null || grounds.conditions.recovery.includes(run.clock.nowNs);
      return hasRestarted;
    };
    const shortfall = (account: SymbolRecord, side: Side, shownQty: number): number =>
      account.reach(side) - account.of(side).untoldQty - shownQty;
    const checkSide = (account: SymbolRecord, side: Side, order?: OrderRecord): void => {
      const shownQty = run.gateway?.exposure?.(account.symbol, side);
      if (shownQty !== undefined && shownQty < account.reach(side)) lookCloser(account, side, shownQty, order);
    };
    const lookCloser = (account: SymbolRecord, side: Side, shownQty: number, order?: OrderRecord): void => {
      if (shortfall(account, side, shownQty) <= 0) return;
      run.ledger.expire();
      if (shortfall(account, side, shownQty) <= 0) return;
      const reachQty = account.reach(side);
      const shown = `the gateway shows a worst case of ${account.text(shownQty)} ${DIRECTIONS[side]}${inSymbol(run, account)}`;
      const truth = `the position is ${account.text(account.position)}, and ${account.text(account.of(side).fillableQty)} more can be ${side === 'buy' ? 'bought' : 'sold'}`;
      fail(`${shown}, but it is ${account.text(reachQty)}: ${truth}`, order);
    };
    const check = (account: SymbolRecord, order?: OrderRecord): void => {
      if (isRebuilding()) return;
      checkSide(account, 'buy', order);
      checkSide(account, 'sell', order);
    };
    return {
      restarted: () => {
        hasRestarted = true;
      },
      decided: (intent, result) => {
        if (result === 'sent' && (intent.kind === 'new' || intent.kind === 'replace')) hasRestarted = false;
      },
      reacted: eachTurn(run, check),
      unsettled: () => {
        const isShort = (account: SymbolRecord): boolean =>
          SIDES.some((side) => shortfall(account, side, run.gateway?.exposure?.(account.symbol, side) ?? 0) > 0);
        const account = hasRestarted ? run.ledger.accounts.find(isShort) : undefined;
        return (
          account && { message: `since its restart, the gateway has shown too little exposure in ${account.symbol}` }
        );
      },
      changed: (order) => {
        if (!isRebuilding()) checkSide(order.account, order.side, order);
      },
    };
  },
};
