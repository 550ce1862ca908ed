import { MILLISECOND_NS, SECOND_NS } from '../../src/protocol/basics.js';
import type { IntentResult, NewIntent } from '../../src/protocol/intents.js';
import { limitsOf, SIDES } from '../invariants/invariant.js';
import { DEFAULT_PRICE } from '../scenario/scenario.js';
import type { Stage } from './stage.js';

/** No strategy's order has this key. */
export const PROBE_KEY = 0;

const RETRY_MAX_NS = 5 * SECOND_NS;

/**
 * A gateway that refuses everything breaks no other rule. So once the run has settled and been measured, it is asked
 * for one more order that fits under its limits, until that is on the wire.
 */
export function probe(stage: Stage, deadlineNs: number, done: () => void): void {
  const { clock, ledger, gateway, judge } = stage;
  const account = ledger.accounts[0] ?? ledger.account(stage.impliedSymbol);
  const limits = gateway === null ? null : limitsOf(stage, gateway);
  const side = SIDES.find(
    (each) => Math.max(account.held(each), 0) + account.of(each).fillableQty < (limits?.[each] ?? 0),
  );
  if (side === undefined) {
    done();
    return;
  }
  // It is as like the scenario's own orders as it can be, for a gateway with a price band or a lot size.
  const [{ intent: model } = { intent: undefined }] = [...ledger.all()].filter(
    (order) => order.account === account && order.venueOrder,
  );
  const roomQty = (limits?.[side] ?? 0) - Math.max(account.held(side), 0) - account.of(side).fillableQty;
  const qty = Math.min(model?.qty ?? 1, roomQty);
  const intent: NewIntent = {
    kind: 'new',
    order: PROBE_KEY,
    symbol: account.symbol,
    side,
    qty,
    price: model?.price ?? DEFAULT_PRICE,
    tif: 'day',
  };
  let waitNs = MILLISECOND_NS;
  let result: IntentResult = 'offline';
  const look = (): void => {
    if ((ledger.withKey(PROBE_KEY)?.firstId ?? null) !== null) done();
    else if (clock.nowNs >= deadlineNs) {
      const outcome = result === 'sent' ? 'answered "sent", and sent nothing' : `refused it for "${result}"`;
      judge.fail(
        'never-resumes',
        `asked after settling for an order within its limits, the gateway ${outcome}`,
        PROBE_KEY,
      );
      done();
    } else {
      clock.at(clock.nowNs + waitNs, result === 'sent' ? look : ask);
      // Uneven waits cannot fall into step with a poll that spends the budget just before each try.
      waitNs = ((3 * waitNs) % RETRY_MAX_NS) + MILLISECOND_NS;
    }
  };
  const ask = (): void =>
    stage.ask(intent, (answer) => {
      result = answer;
      look();
    });
  ask();
}
