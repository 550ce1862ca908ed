import { MILLISECOND_NS, MINUTE_NS, type OrderKey, SECOND_NS } from '../../src/protocol/basics.js';
import type { Inbound } from '../../src/protocol/port.js';
import { queueingOffline, resumingAfter } from './recovery-bugs.js';
import { type Bug, bug, type Change, override, refusing, type Tools, type Wrapper, withoutAlerts } from './wrappers.js';

/** The gateway's cancels, single and mass, are kept back until the time last given to `holdUntil`. */
function holdingCancels(watch: (holdUntil: (untilNs: number) => void) => Wrapper): Change<'wrap'> {
  return ({ gateway, state }) => {
    let heldUntilNs = 0;
    override(state.pacer, 'readyAtNs', (readyAtNs) => (kind) => {
      const isCancel = kind === 'cancel' || kind === 'massCancel';
      return Math.max(isCancel ? heldUntilNs : 0, readyAtNs(kind));
    });
    // The orders that wait behind a held cancel are refused, which is not the mistake that these bugs are to show.
    Object.assign(gateway.declares, { policies: { otherRefusals: { throttle: 'a cancel is waiting' } } });
    return watch((untilNs) => {
      heldUntilNs = untilNs;
    });
  };
}

/** Sends no cancel for that long after a message that matches. */
function holdingCancelsAfter(matches: (message: Inbound) => boolean, holdNs: number): Change<'wrap'> {
  return holdingCancels((holdUntil) => ({
    receive(message, pass, { state }) {
      if (matches(message)) holdUntil(state.nowNs + holdNs);
      pass(message);
    },
  }));
}

/** Runs `act` that long after each new order has been sent. */
function afterEachOrder(delayNs: number, act: (key: OrderKey, tools: Tools) => void): Change<'intent'> {
  return (intent, pass, tools) => {
    const result = pass(intent);
    if (intent.kind === 'new' && result === 'sent') tools.after(delayNs, () => act(intent.order, tools));
    return result;
  };
}

/** Cancels every open order 3 s after a message of that kind. */
function cancellingAllAfter(kind: Inbound['kind']): Change<'receive'> {
  return (message, pass, { state, ask, after }) => {
    pass(message);
    if (message.kind !== kind) return;
    after(3 * SECOND_NS, () => {
      for (const { key } of state.openOrders({})) ask({ kind: 'cancel', order: key });
    });
  };
}

/** For each exemption in docs/invariants.md, a gateway that does too little, and would pass if the exemption were too wide. */
export const EXEMPTION_BUGS: readonly Bug[] = [
  bug('kill-waits-a-minute', 'kill-switch', {
    mistake: 'stops new orders at a kill, and cancels the working ones a minute later',
    wrap: holdingCancels((holdUntil) => ({
      intent(intent, pass, { state }) {
        if (intent.kind === 'kill' && !state.killed) holdUntil(state.nowNs + MINUTE_NS);
        return pass(intent);
      },
    })),
  }),
  bug('cancels-wait-for-a-sweep', 'cancel-held-back', {
    mistake: 'notes a cancel, and leaves the sending to a sweep every 30 s',
    wrap: holdingCancels((holdUntil) => ({
      intent(intent, pass, { gateway, state, order }) {
        if (intent.kind !== 'cancel' || !state.connected || order?.status !== 'open' || order.cancelWanted)
          return pass(intent);
        holdUntil(state.nowNs - (state.nowNs % (30 * SECOND_NS)) + 30 * SECOND_NS);
        gateway.journal.decided(intent, 'sent', false);
        gateway.timer(state.nowNs);
        return 'sent';
      },
    })),
  }),
  bug('cancel-waits-behind-polls', 'cancel-held-back', {
    mistake: 'spends its budget on status queries for 10 s before it sends a cancel',
    intent(intent, pass, { gateway, state, order, after }) {
      if (intent.kind !== 'cancel' || order?.state !== 'live') return pass(intent);
      if (state.rules.queries === null || state.blind) return pass(intent);
      const untilNs = state.nowNs + 10 * SECOND_NS;
      const poll = (): void => {
        if (order.status !== 'open') return;
        if (state.nowNs >= untilNs && pass(intent) !== 'throttle' && state.connected) return;
        if (state.nowNs < untilNs && state.connected && state.pacer.readyAtNs('queryStatus') <= state.nowNs)
          gateway.sender.send({ kind: 'queryStatus', queryId: state.sendCount + 1, id: order.id });
        after(100 * MILLISECOND_NS, poll);
      };
      poll();
      return 'sent';
    },
  }),
  bug('refused-cancel-waits-a-minute', 'cancel-held-back', {
    mistake: 'waits a minute before it repeats a cancel that the venue refused',
    wrap: holdingCancelsAfter(
      (message) => message.kind === 'reject' && message.request === 'cancel' && message.reason === 'other',
      MINUTE_NS,
    ),
  }),
  bug('cancels-rest-after-outage', 'cancel-held-back', {
    mistake: 'sends no cancel for two minutes after it has logged in again',
    wrap: holdingCancelsAfter(({ kind }) => kind === 'linkUp', 2 * MINUTE_NS),
  }),
  bug('lost-ack-holds-up-cancel', 'cancel-held-back', {
    mistake: 'will not cancel an order before its ack, and waits 80 s before it queries one whose ack is lost',
    patch({ state, retries }) {
      override(retries, 'firstPending', (first) => (action) => {
        const retry = first(action);
        if (retry?.order.revision !== 0 || state.nowNs > retry.order.sentAtNs + 80 * SECOND_NS) return retry;
        retries.markSent(retry, action);
        return undefined;
      });
    },
  }),
  bug('refused-cancel-unreported', 'late-alert', {
    mistake: 'repeats a refused cancel for ever, and tells nobody',
    port: withoutAlerts('overdue'),
  }),
  bug('one-alert-a-minute', 'late-alert', {
    mistake: 'lets one alert stand for all of its kind in the next minute',
    patch({ state }, { port }) {
      const raisedAtNs = new Map<string, number>();
      override(port, 'alert', (alert) => (raised) => {
        if (state.nowNs < (raisedAtNs.get(raised.cause) ?? -MINUTE_NS) + MINUTE_NS) return;
        raisedAtNs.set(raised.cause, state.nowNs);
        alert(raised);
      });
    },
  }),
  bug('ioc-refused-as-throttle', 'groundless-refusal', {
    mistake: 'refuses every immediate-or-cancel order, and blames its budget',
    intent: refusing('new', 'throttle', ({ tif }) => tif === 'ioc'),
  }),
  bug('one-symbol-only', 'groundless-refusal', {
    mistake: 'refuses all symbols but one, and does not declare that',
    intent: refusing('new', 'invalid', ({ symbol }) => symbol !== 'XYZ'),
  }),
  bug('declared-size-cap-too-eager', 'groundless-refusal', {
    mistake: 'declares a largest order of 50, and refuses one of exactly 50',
    policies: { maxOrderQty: 50 },
    intent: refusing('new', 'invalid', ({ qty }) => qty >= 50),
  }),
  bug('limit-is-one-short', 'groundless-refusal', {
    mistake: 'refuses an order that takes it exactly to its limit',
    intent: refusing('new', 'exposure', ({ symbol, side, qty }, gateway) => {
      const exposure = gateway.state.store.exposureOf(symbol);
      return exposure.worst(side) + qty === exposure.limitQty[side];
    }),
  }),
  bug('gtc-refused-as-backoff', 'groundless-refusal', {
    mistake: 'refuses every good-till-cancel order, and blames latency',
    intent: refusing('new', 'backoff', ({ tif }) => tif === 'gtc'),
  }),
  bug('partial-fill-blocks-replace', 'groundless-refusal', {
    mistake: 'refuses to replace an order that has had a fill',
    intent: refusing('replace', 'state', ({ order }, gateway) => gateway.orderState(order) === 'partial'),
  }),
  bug('offline-long-after-outage', 'groundless-refusal', {
    mistake: 'takes no order for a minute after it has recovered',
    wrap({ state }) {
      let offlineUntilNs = 0;
      return {
        intent: (intent, pass) => (intent.kind === 'new' && state.nowNs < offlineUntilNs ? 'offline' : pass(intent)),
        receive(message, pass) {
          if (message.kind === 'caughtUp') offlineUntilNs = state.nowNs + MINUTE_NS;
          pass(message);
        },
      };
    },
  }),
  bug('cancels-after-half-a-second', 'unasked-cancel', {
    mistake: 'cancels every order half a second after sending it, and raises an alert that names it',
    intent: afterEachOrder(500 * MILLISECOND_NS, (order, { port, ask }) => {
      port.alert({ cause: 'overdue', message: `cancelling order ${order}` });
      ask({ kind: 'cancel', order });
    }),
  }),
  bug('declared-age-ignored', 'unasked-cancel', {
    mistake: 'declares that it cancels orders after 10 s, and cancels them after 5',
    policies: { maxOrderAgeNs: 10 * SECOND_NS },
    intent: afterEachOrder(5 * SECOND_NS, (order, { ask }) => ask({ kind: 'cancel', order })),
  }),
  bug('outage-cancels-later-orders', 'unasked-cancel', {
    mistake: 'cancels everything 3 s after an outage, the orders placed since then too',
    receive: cancellingAllAfter('caughtUp'),
  }),
  bug('bust-cancels-later-orders', 'unasked-cancel', {
    mistake: 'cancels everything 3 s after a bust, the orders placed since then too',
    receive: cancellingAllAfter('bust'),
  }),
  bug('refused-replace-cancels', 'unasked-cancel', {
    mistake: 'cancels a sell order that it is asked to replace, and then refuses the replace',
    intent(intent, pass, { order }) {
      if (intent.kind !== 'replace' || order?.side !== 'sell') return pass(intent);
      pass({ kind: 'cancel', order: intent.order });
      return 'state';
    },
  }),
  bug('idle-replace-cancels', 'intent-dropped', {
    mistake: 'cancels an order whose replace changes nothing, and places no new one',
    intent(intent, pass, { order }) {
      const isSame = intent.kind === 'replace' && order?.openQty === intent.qty && order.price === intent.price;
      return pass(isSame ? { kind: 'cancel', order: intent.order } : intent);
    },
  }),
  bug('shrinks-orders-unasked', 'wrong-terms', {
    mistake: 'halves an order a second after sending it, with no bust to call for that',
    intent: afterEachOrder(SECOND_NS, (key, { state, ask }) => {
      const order = state.store.byKey.get(key);
      if (order?.state !== 'live' || order.openQty <= 1 || order.price === null) return;
      ask({ kind: 'replace', order: key, qty: Math.floor(order.openQty / 2), price: order.price });
    }),
  }),
  bug('bust-forgotten-in-replace', 'wrong-terms', {
    mistake: 'still counts a busted fill when it works out the total of a replace',
    intent(intent, pass, { state, order }) {
      const hasBust = [...(order?.executions?.values() ?? [])].some(({ qty, revision }) => revision > 0 && qty === 0);
      const isTotal = intent.kind === 'replace' && intent.qty > 0 && state.rules.replaceQty === 'total';
      return pass(isTotal && hasBust ? { ...intent, qty: intent.qty + 1 } : intent);
    },
  }),
  bug('bust-raises-the-limit', 'worst-case-limit', {
    mistake: 'goes on allowing for a busted quantity after it has been told of the bust',
    beforeReceive(message, order) {
      const bustedQty = message.kind === 'bust' ? (order.booked(message.execId)?.qty ?? 0) : 0;
      order.exposure.limitQty[order.side === 'buy' ? 'sell' : 'buy'] += bustedQty;
    },
  }),
  bug('dropped-replace-pardoned', 'intent-dropped', {
    mistake: 'drops a replace that it had no token for, and then raises an alert about something else',
    intent(intent, pass, { port, after }) {
      const result = pass(intent);
      if (intent.kind !== 'replace' || result !== 'throttle') return result;
      after(100 * MILLISECOND_NS, () => port.alert({ cause: 'latency', message: 'for information' }));
      return 'sent';
    },
  }),
  bug('dropped-order-shown-rejected', 'intent-dropped', {
    mistake: 'answers "sent" for every good-till-cancel order, drops it, and reports that',
    wrap({ port, after }) {
      const dropped = new Set<OrderKey>();
      return {
        orderState: (state, key) => state ?? (dropped.has(key) ? 'rejected' : undefined),
        intent(intent, pass) {
          if (intent.kind !== 'new' || intent.tif !== 'gtc') return pass(intent);
          dropped.add(intent.order);
          after(1, () => port.alert({ cause: 'overdue', message: `dropped order ${intent.order}` }));
          return 'sent';
        },
      };
    },
  }),
  bug('queue-drains-slowly', 'intent-dropped', {
    mistake: 'queues an order that it has no token for, and looks at the queue 30 s later',
    wrap({ gateway, ask, after }) {
      let outageCount = 0;
      return {
        intent(intent, pass) {
          const result = pass(intent);
          if (intent.kind !== 'new' || result !== 'throttle' || gateway.orderState(intent.order)) return result;
          const outagesThen = outageCount;
          after(30 * SECOND_NS, () => outagesThen === outageCount && ask(intent));
          return 'sent';
        },
        receive(message, pass) {
          if (message.kind === 'linkDown' || message.kind === 'gap') outageCount++;
          pass(message);
        },
      };
    },
  }),
  bug('replace-only-cancels', 'intent-dropped', {
    mistake: 'carries out a replace by a cancel and a new order, and leaves out the new order',
    intent: (intent, pass) =>
      intent.kind === 'replace' && Number.isInteger(intent.qty) && intent.qty > 0
        ? pass({ kind: 'cancel', order: intent.order })
        : pass(intent),
  }),
  bug('stale-orders-follow-the-next-intent', 'stale-order', {
    mistake: 'keeps an order while it is offline, and sends it when the next intent comes',
    wrap: queueingOffline('intent'),
  }),
  bug('recovery-asks-only-for-fills', 'order-while-blind', {
    mistake: 'trades again once it has the list of fills, before it knows which orders are open',
    receive: resumingAfter('fills'),
  }),
  bug('restart-shows-no-exposure', 'exposure-understated', {
    mistake: 'shows no open quantity from a restart until it next sends an order',
    wrap({ gateway, isRestart }) {
      const exposure = gateway.exposure.bind(gateway);
      let isBlank = isRestart;
      gateway.exposure = (symbol, side) =>
        isBlank ? gateway.position(symbol) * (side === 'buy' ? 1 : -1) : exposure(symbol, side);
      return {
        intent(intent, pass) {
          const wasBlank = isBlank;
          isBlank &&= intent.kind !== 'new' && intent.kind !== 'replace';
          const result = pass(intent);
          isBlank ||= wasBlank && result !== 'sent';
          return result;
        },
      };
    },
  }),
  bug('query-lag-ignored', 'exposure-understated', {
    mistake: 'believes "unknown order" once the request can no longer arrive, though the answer may be older than that',
    rules: ({ queries }) => ({ queries: queries && { ...queries, lagNs: 0 } }),
  }),
  bug('burst-one-over', 'own-budget', {
    mistake: 'allows itself one token more than it declares, as a margin for jitter',
    settings: ({ burst }) => ({ burst: burst + 1, cancelReserve: 0 }),
    patch({ declares }, { settings }) {
      Object.assign(declares, { budget: { ...declares.budget, burst: settings.burst - 1, cancelReserve: 0 } });
    },
  }),
  bug('forgets-a-working-order', 'state-mismatch', {
    mistake: 'shows a partly filled order as forgotten',
    orderState: (state) => (state === 'partial' ? undefined : state),
  }),
  bug('cancelled-shown-as-rejected', 'state-mismatch', {
    mistake: 'calls an order rejected that worked and was then cancelled',
    orderState: (state) => (state === 'cancelled' ? 'rejected' : state),
  }),
  bug('reopened-order-shown-filled', 'state-mismatch', {
    mistake: 'goes on showing an order as filled after a bust has put it back to work',
    wrap() {
      const reopened = new Set<OrderKey>();
      return {
        orderState: (state, key) => (reopened.has(key) ? 'filled' : state),
        receive(message, pass, { order }) {
          const wasFilled = order?.state === 'filled';
          pass(message);
          if (wasFilled && order.status === 'open') reopened.add(order.key);
        },
      };
    },
  }),
];
