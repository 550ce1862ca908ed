import { NO_LIMIT } from '../../src/protocol/basics.js';
import type { Refusal } from '../../src/protocol/intents.js';
import { isProbe, type OrderRecord } from '../facts/order-record.js';
import type { OrderIntent } from '../facts/refusal-grounds.js';
import { DIRECTIONS, type Invariant, limitsOf, requestName } from './invariant.js';

/** An order or a replace is refused only on a ground that can be seen from outside, or by a declared policy. */
export const groundlessRefusal: Invariant = {
  name: 'groundless-refusal',
  watch(run, fail, gateway, { grounds, skip }) {
    const limits = limitsOf(run, gateway);
    for (const [refusal, reason] of Object.entries(grounds.policies.otherRefusals ?? {}))
      if (reason !== undefined) skip(refusal, `the gateway declares rules of its own: ${reason}`);
    const whyNot = (intent: OrderIntent, refusal: Refusal, order: OrderRecord): string => {
      if (refusal === 'killed') return 'there had been no kill';
      if (refusal === 'offline') return 'the link was up, and any fault was long over';
      if (refusal === 'backoff') return 'no slow answer called for a pause this long';
      if (refusal === 'invalid') return 'its terms are valid, and nothing in declares.policies rules them out';
      if (refusal === 'state')
        return intent.kind === 'new' ? 'no other order has that name' : 'the order was working, with nothing pending';
      if (refusal === 'throttle') {
        const { rate, burst } = grounds.conditions.budget.budget;
        const whose =
          gateway.declares.budget === undefined ? "it declares no budget, and the scenario's" : 'its budget';
        return `${whose} (${rate} a second, burst ${burst}) was unspent, and no venue limit was near`;
      }
      const limit = limits[order.side];
      const worstQty = grounds.refusals.believed.worstQty(order.account, order.side) + intent.qty;
      const bound = limit === NO_LIMIT ? 'there is no limit' : `the limit is ${limit}`;
      const { maxOpenOrders } = grounds.policies;
      const crowding = maxOpenOrders === undefined ? '' : `; fewer than its ${maxOpenOrders} orders were open`;
      const worst = `the position, the open orders and this one come to at most ${order.account.text(worstQty)} ${DIRECTIONS[order.side]}`;
      return `${worst}, and ${bound}${crowding}`;
    };
    return {
      decided: (intent, result, order) => {
        if (result === 'sent' || (intent.kind !== 'new' && intent.kind !== 'replace')) return;
        // The order that follows settling is for never-resumes to judge.
        if (order === undefined || isProbe(order.key) || grounds.refusals.of(intent, result, order)) return;
        fail(
          `${requestName(intent.kind, order)} was refused as "${result}", but ${whyNot(intent, result, order)}`,
          order,
        );
      },
    };
  },
};
