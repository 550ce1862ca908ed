import { isOrderGone } from '../../src/orders/order-tracker.js';
import type { Inbound } from '../../src/protocol/port.js';
import type { RejectReport } from '../../src/protocol/reports.js';
import {
  type Bug,
  bug,
  closeLocally,
  deciding,
  hearing,
  mapMessages,
  override,
  patched,
  raiseBreak,
  showingState,
  withWrongRules,
} from './planting.js';

function isLateCancel(message: Inbound): message is RejectReport {
  return message.kind === 'reject' && message.request === 'cancel' && isOrderGone(message);
}

function isRefusedCancel(message: Inbound): message is RejectReport {
  return message.kind === 'reject' && message.request === 'cancel' && !isOrderGone(message);
}

/** Mistakes about what an order is, and what it can still do. */
export const ORDER_BUGS: readonly Bug[] = [
  bug(
    'cancel-frees-exposure',
    'position-limit',
    'counts an order as gone once its cancel is sent',
    patched(({ state }) =>
      override(state.orders, 'worstQty', (worstQty) => (order, qty) => (order.cancelWanted ? 0 : worstQty(order, qty))),
    ),
  ),
  bug(
    'replace-counts-larger',
    'exposure-understated',
    'counts the larger of old and new where a replace sets a new remainder',
    patched(({ state }) =>
      override(
        state.orders,
        'worstQty',
        (worstQty) => (order, qty) => Math.max(worstQty(order, 0), qty - order.filledQty),
      ),
    ),
  ),
  bug(
    'replace-sends-total',
    'overfill',
    'sends the chain total where the venue wants the new remainder',
    withWrongRules(() => ({ replaceQty: 'total' })),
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
      if (order !== undefined && isLateCancel(message)) closeLocally(gateway, order, 'filled');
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
      override(
        orders,
        'applyReject',
        (apply) => (order, reject) => reject.request === 'replace' || apply(order, reject),
      );
      override(
        orders,
        'applyStatus',
        (apply) => (order, answer) =>
          answer.order === null ? apply(order, answer) : orders.applyView(order, answer.order),
      );
    }),
  ),
  bug(
    'ack-after-fill-is-an-error',
    'open-break',
    'has no transition for an ack that comes after a fill',
    hearing((message, { gateway, state, order, pass }) => {
      const isFirstAck = message.kind === 'ack' && order?.id === message.id && !state.rules.twoLegReplace;
      if (isFirstAck && order.filledQty > 0) raiseBreak(gateway, 'an ack after a fill');
      pass(message);
    }),
  ),
  bug(
    'reject-during-cancel-is-an-error',
    'open-break',
    'has no transition for a new order rejected while its cancel is pending',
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
    'has no transition for a cancel while a replace is pending, and drops it',
    patched(({ state }) =>
      override(
        state.orders,
        'wantCancel',
        (want) => (order, race) => order.state === 'pendingReplace' || want(order, race),
      ),
    ),
  ),
  bug(
    'partial-fill-blocks-cancel',
    'cancel-held-back',
    'has no transition for cancelling a partly filled order',
    deciding((intent, pass, _, order) =>
      intent.kind === 'cancel' && order?.state === 'partial' ? 'state' : pass(intent),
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
    showingState('pendingCancel', 'cancelled'),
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
    mapMessages((message) =>
      message.kind === 'cancelled' ? { ...message, status: 'cancelled', openQty: 0 } : message,
    ),
  ),
  bug(
    'old-leg-closes-order',
    'exposure-understated',
    "lets the old leg's cancellation close a replaced order",
    withWrongRules(() => ({ twoLegReplace: false })),
  ),
  bug(
    'reused-id-overwrites',
    'unfaithful-request',
    'lets a new order take the id of a working one',
    deciding((intent, pass, { state }, order) => {
      if (intent.kind !== 'new' || order?.state !== 'pendingNew') return pass(intent);
      state.store.byKey.delete(order.key);
      const result = pass(intent);
      if (result !== 'sent') state.store.byKey.set(order.key, order);
      return result;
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
    patched(({ state, sender }) =>
      override(sender, 'send', (send) => (request) => {
        if (request.kind !== 'queryStatus' || state.store.byId.get(request.id)?.revision !== 0) send(request);
      }),
    ),
  ),
  bug(
    'throws-on-late-reply',
    'gateway-error',
    'throws at a reply about an order that it has closed',
    hearing((message, { order, pass }) => {
      if (isLateCancel(message) && order?.state === 'filled') throw new TypeError('no such order');
      pass(message);
    }),
  ),
];
