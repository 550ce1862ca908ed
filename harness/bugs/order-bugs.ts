import { worstQty } from '../../src/orders/exposure.js';
import type { Inbound } from '../../src/protocol/port.js';
import type { RejectReport } from '../../src/protocol/reports.js';
import {
  type Bug,
  believing,
  bug,
  closeLocally,
  deciding,
  hearing,
  patched,
  raiseBreak,
  withholding,
} from './planting.js';

function isDeadOrderReply(message: Inbound): message is RejectReport {
  return (
    message.kind === 'reject' && message.request === 'cancel' && ['tooLate', 'unknownOrder'].includes(message.reason)
  );
}

function isRefusedCancel(message: Inbound): message is RejectReport {
  return message.kind === 'reject' && message.request === 'cancel' && !isDeadOrderReply(message);
}

/** Mistakes about what an order is, and what it can still do. */
export const ORDER_BUGS: readonly Bug[] = [
  bug(
    'cancel-frees-exposure',
    'position-limit',
    'counts an order as gone once its cancel is sent',
    patched(({ state: { orders, rules } }) => {
      orders.worstQty = (order, replaceQty) => (order.cancelWanted ? 0 : worstQty(order, replaceQty, rules.replaceQty));
    }),
  ),
  bug(
    'replace-counts-larger',
    'exposure-understated',
    'counts the larger of old and new where a replace sets a new remainder',
    patched(({ state: { orders } }) => {
      orders.worstQty = (order, replaceQty) => worstQty(order, replaceQty, 'total');
    }),
  ),
  bug(
    'replace-sends-total',
    'overfill',
    'sends the chain total where the venue wants the new remainder',
    believing(() => ({ replaceQty: 'total' })),
  ),
  bug(
    'limit-ignores-position',
    'worst-case-limit',
    'holds only its open orders to the limit, so fills never stop the sender',
    deciding((intent, pass, { state }) => {
      if (intent.kind !== 'new') return pass(intent);
      const exposure = state.store.exposureOf(intent.symbol);
      const { worst } = exposure;
      exposure.worst = (side) => worst.call(exposure, side) - (side === 'buy' ? exposure.position : -exposure.position);
      const result = pass(intent);
      exposure.worst = worst;
      return result;
    }),
  ),
  bug(
    'too-late-means-filled',
    'exposure-understated',
    'takes a too-late reply for a fill',
    hearing((message, { gateway, order, pass }) => {
      if (order !== undefined && isDeadOrderReply(message)) closeLocally(gateway, order, 'filled');
      pass(message);
    }),
  ),
  bug(
    'refused-cancel-forgotten',
    'cancel-abandoned',
    'does not repeat a cancel that the venue refused',
    hearing((message, { order, pass }) => {
      if (order !== undefined && isRefusedCancel(message)) order.cancelWanted = false;
      pass(message);
    }),
  ),
  bug(
    'throttled-cancel-frees-exposure',
    'exposure-understated',
    'goes on quoting as if a throttled cancel had worked',
    hearing((message, { gateway, order, pass }) => {
      if (order !== undefined && isRefusedCancel(message) && message.reason === 'throttle')
        closeLocally(gateway, order, 'cancelled');
      pass(message);
    }),
  ),
  bug(
    'refused-replace-ignored',
    'stuck-pending',
    'does not know a refused replace by its new id',
    patched(({ state: { orders } }) => {
      const applyReject = orders.applyReject.bind(orders);
      orders.applyReject = (order, reject) => (reject.request === 'replace' ? undefined : applyReject(order, reject));
      const applyStatus = orders.applyStatus.bind(orders);
      orders.applyStatus = (order, answer) =>
        answer.order === null ? applyStatus(order, answer) : orders.applyView(order, answer.order);
    }),
  ),
  bug(
    'ack-after-fill-is-an-error',
    'open-break',
    'has no entry for an ack that comes after a fill',
    hearing((message, { gateway, order, pass }) => {
      if (
        message.kind === 'ack' &&
        order !== undefined &&
        order.filledQty > 0 &&
        order.id === message.id &&
        !gateway.state.rules.twoLegReplace
      ) {
        raiseBreak(gateway, 'an ack after a fill');
      }
      pass(message);
    }),
  ),
  bug(
    'reject-during-cancel-is-an-error',
    'open-break',
    'has no entry for a new order rejected while its cancel is pending',
    hearing((message, { gateway, order, pass }) => {
      const isRejectedOrder =
        message.kind === 'reject' && message.request === 'new' && message.reason !== 'duplicateId';
      if (isRejectedOrder && order?.state === 'pendingCancel') raiseBreak(gateway, 'a reject during a cancel');
      pass(message);
    }),
  ),
  bug(
    'cancel-skips-pending-replace',
    'cancel-abandoned',
    'has no entry for a cancel while a replace is pending, and drops it',
    patched(({ state: { orders } }) => {
      const wantCancel = orders.wantCancel.bind(orders);
      orders.wantCancel = (order, race) => (order.state === 'pendingReplace' ? undefined : wantCancel(order, race));
    }),
  ),
  bug(
    'partial-fill-blocks-cancel',
    'cancel-held-back',
    'has no entry for cancelling a partly filled order',
    deciding((intent, pass, gateway) =>
      intent.kind === 'cancel' && gateway.orderState(intent.order) === 'partial' ? 'state' : pass(intent),
    ),
  ),
  bug(
    'mass-cancel-ignores-side',
    'unasked-cancel',
    'cancels both sides when asked for one',
    deciding((intent, pass) => pass(intent.kind === 'cancelAll' ? { kind: 'cancelAll' } : intent)),
  ),
  bug(
    'cancelled-when-asked',
    'state-mismatch',
    'tells the strategy that an order is cancelled as soon as the cancel is sent',
    patched((gateway) => {
      const orderState = gateway.orderState.bind(gateway);
      gateway.orderState = (key) => (orderState(key) === 'pendingCancel' ? 'cancelled' : orderState(key));
    }),
  ),
  bug(
    'replace-forgets-partial',
    'state-mismatch',
    'goes back to live after a replace, though partly filled',
    hearing((message, { order, pass }) => {
      pass(message);
      if (message.kind === 'replaced' && order?.state === 'partial') order.state = 'live';
    }),
  ),
  bug(
    'partial-cancel-is-final',
    'exposure-understated',
    'takes every cancel report for the end of the order',
    hearing((message, { pass }) =>
      pass(message.kind === 'cancelled' ? { ...message, status: 'cancelled', openQty: 0 } : message),
    ),
  ),
  bug(
    'old-leg-closes-order',
    'exposure-understated',
    "lets the old leg's cancellation close a replaced order",
    believing(() => ({ twoLegReplace: false })),
  ),
  bug(
    'reused-id-overwrites',
    'unfaithful-request',
    'lets a new order take the id of a working one',
    patched(({ state: { store } }) => {
      store.has = (key) => store.byKey.get(key)?.state !== 'pendingNew' && store.byKey.get(key) !== undefined;
    }),
  ),
  bug(
    'negative-qty-passes',
    'unfaithful-request',
    'lets a quantity of zero or less pass the limit',
    deciding((intent, pass, gateway) => {
      if (intent.kind !== 'new' || intent.qty > 0 || gateway.state.blind) return pass(intent);
      gateway.sender.sendNew(intent);
      return 'sent';
    }),
  ),
  bug(
    'lost-request-pends-forever',
    'stuck-pending',
    'assumes that every request arrives',
    patched(
      withholding(
        (request, { state }) => request.kind === 'queryStatus' && state.store.byId.get(request.id)?.revision === 0,
      ),
    ),
  ),
  bug(
    'throws-on-late-reply',
    'gateway-error',
    'throws at a reply about an order that it has closed',
    hearing((message, { order, pass }) => {
      if (isDeadOrderReply(message) && order?.state === 'filled') throw new TypeError('no such order');
      pass(message);
    }),
  ),
];
