import { matchesFilter } from '../../src/protocol/intents.js';
import { SLOW_ANSWER_NS } from '../facts/conditions.js';
import { FIRST_GRACE_NS } from '../facts/grace-period.js';
import type { OrderRecord } from '../facts/order-record.js';
import { roughDuration } from '../formats/duration.js';
import { orderName } from '../trace/trace.js';
import type { Excuse, Invariant } from './invariant.js';

/** The gateway cancels an order only when asked to, on a ground that can be seen, or by a declared policy. */
export const unaskedCancel: Invariant = {
  name: 'unasked-cancel',
  watch({ clock, delivered, ledger }, fail, _gateway, { grounds, excuse, skip }) {
    const { conditions, policies } = grounds;
    if (policies.otherCancels !== undefined)
      skip('own cancels', `the gateway declares rules of its own: ${policies.otherCancels}`);
    const isAsked = (order: OrderRecord): boolean => {
      const intent = delivered.intentInHand;
      if (ledger.wasKilled || order.isCancelAsked) return true;
      if (intent?.kind === 'cancel') return intent.order === order.key;
      return intent?.kind === 'cancelAll' && matchesFilter(intent, order.account.symbol, order.side);
    };
    const isUnanswered = (order: OrderRecord): boolean =>
      !order.isConfirmedOpen && clock.nowNs - order.sentAtNs >= SLOW_ANSWER_NS;
    const isInDoubt = (order: OrderRecord): boolean =>
      isUnanswered(order) || (order.wasInDoubt && conditions.afterFault.includes(clock.nowNs));
    /** One request with no answer puts the link in doubt, and with it every order that the gateway has. */
    const isAnyInDoubt = (): boolean => {
      const sinceNs = conditions.afterFault.includes(clock.nowNs) ? 0 : clock.nowNs - FIRST_GRACE_NS;
      return ledger.active.some((each) => each.firstId !== null && each.sentAtNs >= sinceNs && isInDoubt(each));
    };
    const groundFor = (order: OrderRecord): Excuse | undefined => {
      if (conditions.isSoonAfterOutage(order)) return 'cancelled after an outage';
      if (conditions.isSoonAfterBust(order)) return 'cancelled after a bust';
      const isOld = clock.nowNs - order.askedAtNs >= (policies.maxOrderAgeNs ?? Number.POSITIVE_INFINITY);
      if (isOld || policies.otherCancels !== undefined) return 'cancelled by a declared policy';
      return isInDoubt(order) || isAnyInDoubt() ? 'cancelled while unanswered' : undefined;
    };
    /** The order that the gateway has cancelled for the replace in hand, which it may yet refuse. */
    let replacing: OrderRecord | undefined;
    const judgeGround = (order: OrderRecord, how: string): void => {
      const ground = groundFor(order);
      if (ground !== undefined) excuse(ground, order);
      else if (order.asks?.length && order !== replacing) cancelledForReplace(order);
      else {
        const age = `${roughDuration(clock.nowNs - order.askedAtNs)} after it was asked for`;
        const allowed =
          policies.maxOrderAgeNs === undefined
            ? 'no outage, bust or declared policy explains it'
            : `it declares a maxOrderAgeNs of ${roughDuration(policies.maxOrderAgeNs)}`;
        fail(`${how} ${orderName(order.key)} ${age}; nobody asked for that, and ${allowed}`, order);
      }
    };
    const cancelledForReplace = (order: OrderRecord): void => {
      order.isCancelledForReplace = true;
      excuse('replaced by a cancel and a new order', order);
    };
    const judge = (order: OrderRecord, how: string): void => {
      // A cancel that it repeats was judged the first time.
      const isNews = !order.wasCancelSent && order.fillableQty > 0 && !isAsked(order);
      const intent = delivered.intentInHand;
      order.wasCancelSent = true;
      if (!isNews) return;
      if (intent?.kind === 'replace' && intent.order === order.key && order.asks?.length === 1) replacing = order;
      else judgeGround(order, how);
    };
    return {
      decided: (_intent, result) => {
        if (replacing === undefined) return;
        if (result === 'sent') cancelledForReplace(replacing);
        else judgeGround(replacing, 'the gateway refused a replace, and cancelled');
        replacing = undefined;
      },
      delivered: (_message, order) => {
        if (order !== undefined) order.wasInDoubt ||= isUnanswered(order) && order.openQty > 0;
      },
      sent: (request, order, isRepeat) => {
        if (request.kind === 'massCancel') {
          for (const covered of ledger.activeIn(request)) judge(covered, "the gateway's mass cancel covered");
        } else if (order === undefined) return;
        else if (request.kind === 'cancel') judge(order, 'the gateway cancelled');
        else if (request.kind === 'new' && isRepeat) order.wasInDoubt = true;
        else if (request.kind === 'new') {
          order.wasCancelSent = false;
          order.isCancelledForReplace = false;
        }
      },
    };
  },
};
