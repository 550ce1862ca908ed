import type { OrderGateway } from '../../src/gateway/order-gateway.js';
import { MILLISECOND_NS, SECOND_NS } from '../../src/protocol/basics.js';
import type { Intent, NewIntent, Refusal } from '../../src/protocol/intents.js';
import type { Policies } from '../../src/protocol/port.js';
import type { Subject } from '../nodes/subject.js';
import {
  alerting,
  type Bug,
  believing,
  bug,
  deciding,
  hearing,
  patched,
  type Tools,
  type Wrapper,
  withoutAlerts,
  wrapped,
} from './planting.js';

const MINUTE_NS = 60 * SECOND_NS;

function refusing(refusal: Refusal, isRefused: (order: NewIntent, gateway: OrderGateway) => boolean): Subject {
  return deciding((intent, pass, gateway) =>
    intent.kind === 'new' && isRefused(intent, gateway) ? refusal : pass(intent),
  );
}

function declaring(policies: Policies, subject: Subject): Subject {
  return {
    async create(setup) {
      const gateway = await subject.create(setup);
      return Object.assign(gateway, { declares: { ...gateway.declares, policies } });
    },
  };
}

/** The gateway's cancels, single and mass, are kept back until the time last given to `holdUntil`. */
function holdingCancels(watch: (tools: Tools, holdUntil: (untilNs: number) => void) => Wrapper): Subject {
  return wrapped((tools) => {
    const { pacer } = tools.gateway.state;
    const readyAtNs = pacer.readyAtNs.bind(pacer);
    let heldUntilNs = 0;
    pacer.readyAtNs = (kind) =>
      kind === 'cancel' || kind === 'massCancel' ? Math.max(heldUntilNs, readyAtNs(kind)) : readyAtNs(kind);
    // The orders that wait behind a held cancel are refused, which is not the mistake that these bugs are to show.
    Object.assign(tools.gateway.declares, { policies: { otherRefusals: { throttle: 'a cancel is waiting' } } });
    return watch(tools, (untilNs) => {
      heldUntilNs = untilNs;
    });
  });
}

/** Answers "sent" for a replace that it has no token for, never sends it, and then does `cover`. */
function swallowingReplaces(cover: (intent: Intent & { kind: 'replace' }, tools: Tools) => void): Subject {
  return wrapped((tools) => ({
    intent(intent, pass) {
      const result = pass(intent);
      if (intent.kind !== 'replace' || result !== 'throttle') return result;
      cover(intent, tools);
      return 'sent';
    },
  }));
}

function cancelAllOpen({ gateway, ask }: Tools): void {
  for (const { key } of gateway.state.openOrders({})) ask({ kind: 'cancel', order: key });
}

/** Cancels every open order 3 s after a message of that kind. */
function cancellingAllAfter(kind: 'caughtUp' | 'bust'): Subject {
  return wrapped((tools) => ({
    receive(message, pass) {
      pass(message);
      if (message.kind === kind) tools.after(3 * SECOND_NS, () => cancelAllOpen(tools));
    },
  }));
}

/** For each exemption in docs/invariants.md, the laziest gateway that could hope to hide behind it. */
export const LAZY_BUGS: readonly Bug[] = [
  bug(
    'kill-waits-a-minute',
    'kill-switch',
    'stops new orders at a kill, and cancels the working ones a minute later',
    holdingCancels(({ gateway }, holdUntil) => ({
      intent(intent, pass) {
        if (intent.kind === 'kill' && !gateway.state.killed) holdUntil(gateway.state.nowNs + MINUTE_NS);
        return pass(intent);
      },
    })),
  ),
  bug(
    'cancels-wait-for-a-sweep',
    'cancel-held-back',
    'notes a cancel, and leaves the sending to a sweep every 30 s',
    holdingCancels(({ gateway }, holdUntil) => ({
      intent(intent, pass) {
        const { nowNs } = gateway.state;
        if (intent.kind !== 'cancel' || !gateway.state.connected) return pass(intent);
        const order = gateway.state.store.byKey.get(intent.order);
        if (order?.status !== 'open' || order.cancelWanted) return pass(intent);
        holdUntil(nowNs - (nowNs % (30 * SECOND_NS)) + 30 * SECOND_NS);
        gateway.journal.decided(intent, 'sent', false);
        gateway.timer(nowNs);
        return 'sent';
      },
    })),
  ),
  bug(
    'cancel-waits-behind-polls',
    'cancel-held-back',
    'spends its budget on status queries for 10 s before it sends a cancel',
    wrapped(({ gateway, ask, after }) => ({
      intent(intent, pass) {
        const { state, sender } = gateway;
        const order = intent.kind === 'cancel' ? state.store.byKey.get(intent.order) : undefined;
        if (order?.state !== 'live' || state.rules.queries === null || state.blind) return pass(intent);
        const untilNs = state.nowNs + 10 * SECOND_NS;
        const poll = (): void => {
          if (order.status !== 'open') return;
          if (state.nowNs >= untilNs && ask(intent) !== 'throttle' && state.connected) return;
          if (state.nowNs < untilNs && state.connected && state.pacer.readyAtNs('queryStatus') <= state.nowNs)
            sender.send({ kind: 'queryStatus', queryId: state.sendCount + 1, id: order.id });
          after(100 * MILLISECOND_NS, poll);
        };
        poll();
        return 'sent';
      },
    })),
  ),
  bug(
    'refused-cancel-waits-a-minute',
    'cancel-held-back',
    'waits a minute before it repeats a cancel that the venue refused',
    holdingCancels(({ gateway }, holdUntil) => ({
      receive(message, pass) {
        if (message.kind === 'reject' && message.request === 'cancel' && message.reason === 'other')
          holdUntil(gateway.state.nowNs + MINUTE_NS);
        pass(message);
      },
    })),
  ),
  bug(
    'cancels-rest-after-outage',
    'cancel-held-back',
    'sends no cancel for two minutes after it has logged in again',
    holdingCancels(({ gateway }, holdUntil) => ({
      receive(message, pass) {
        if (message.kind === 'linkUp') holdUntil(gateway.state.nowNs + 2 * MINUTE_NS);
        pass(message);
      },
    })),
  ),
  bug(
    'lost-ack-holds-up-cancel',
    'cancel-held-back',
    'will not cancel an order before its ack, and waits 80 s before it asks after a lost one',
    wrapped(({ gateway }) => {
      const { state, chaser } = gateway;
      const firstOwed = chaser.firstOwed.bind(chaser);
      chaser.firstOwed = (debt) => {
        const chase = firstOwed(debt);
        if (chase === undefined || chase.order.revision > 0 || state.nowNs > chase.order.sentAtNs + 80 * SECOND_NS)
          return chase;
        chaser.paid(chase, debt);
        return undefined;
      };
      return {};
    }),
  ),
  bug(
    'refused-cancel-unreported',
    'late-alert',
    'repeats a refused cancel for ever, and tells nobody',
    withoutAlerts('overdue'),
  ),
  bug(
    'one-alert-a-minute',
    'late-alert',
    'lets one alert stand for all of its kind in the next minute',
    alerting(() => {
      const raisedAtNs = new Map<string, number>();
      return ({ cause }, nowNs) => {
        if (nowNs < (raisedAtNs.get(cause) ?? -MINUTE_NS) + MINUTE_NS) return false;
        raisedAtNs.set(cause, nowNs);
        return true;
      };
    }),
  ),
  bug(
    'ioc-refused-as-throttle',
    'groundless-refusal',
    'refuses every immediate-or-cancel order, and blames its budget',
    refusing('throttle', ({ tif }) => tif === 'ioc'),
  ),
  bug(
    'one-symbol-only',
    'groundless-refusal',
    'refuses all symbols but one, and does not declare that',
    refusing('invalid', ({ symbol }) => symbol !== 'XYZ'),
  ),
  bug(
    'declared-size-cap-too-eager',
    'groundless-refusal',
    'declares a largest order of 50, and refuses one of exactly 50',
    declaring(
      { maxOrderQty: 50 },
      refusing('invalid', ({ qty }) => qty >= 50),
    ),
  ),
  bug(
    'limit-is-one-short',
    'groundless-refusal',
    'refuses an order that takes it exactly to its limit',
    refusing('exposure', ({ symbol, side, qty }, gateway) => {
      const exposure = gateway.state.store.exposureOf(symbol);
      return exposure.worst(side) + qty === exposure.limitQty[side];
    }),
  ),
  bug(
    'gtc-refused-as-backoff',
    'groundless-refusal',
    'refuses every good-till-cancel order, and blames latency',
    refusing('backoff', ({ tif }) => tif === 'gtc'),
  ),
  bug(
    'partial-fill-blocks-replace',
    'groundless-refusal',
    'refuses to replace an order that has had a fill',
    deciding((intent, pass, gateway) =>
      intent.kind === 'replace' && gateway.orderState(intent.order) === 'partial' ? 'state' : pass(intent),
    ),
  ),
  bug(
    'offline-long-after-outage',
    'groundless-refusal',
    'takes no order for a minute after it has recovered',
    wrapped(({ gateway }) => {
      let offlineUntilNs = 0;
      return {
        intent: (intent, pass) =>
          intent.kind === 'new' && gateway.state.nowNs < offlineUntilNs ? 'offline' : pass(intent),
        receive(message, pass) {
          if (message.kind === 'caughtUp') offlineUntilNs = gateway.state.nowNs + MINUTE_NS;
          pass(message);
        },
      };
    }),
  ),
  bug(
    'cancels-after-half-a-second',
    'unasked-cancel',
    'cancels every order half a second after sending it, and raises an alert that names it',
    wrapped(({ port, ask, after }) => ({
      intent(intent, pass) {
        const result = pass(intent);
        if (intent.kind !== 'new' || result !== 'sent') return result;
        after(500 * MILLISECOND_NS, () => {
          port.alert({ cause: 'overdue', message: `cancelling order ${intent.order}` });
          ask({ kind: 'cancel', order: intent.order });
        });
        return result;
      },
    })),
  ),
  bug(
    'declared-age-ignored',
    'unasked-cancel',
    'declares that it cancels orders after 10 s, and cancels them after 5',
    declaring(
      { maxOrderAgeNs: 10 * SECOND_NS },
      wrapped(({ ask, after }) => ({
        intent(intent, pass) {
          const result = pass(intent);
          if (intent.kind === 'new' && result === 'sent')
            after(5 * SECOND_NS, () => ask({ kind: 'cancel', order: intent.order }));
          return result;
        },
      })),
    ),
  ),
  bug(
    'outage-cancels-later-orders',
    'unasked-cancel',
    'cancels everything 3 s after an outage, the orders placed since then too',
    cancellingAllAfter('caughtUp'),
  ),
  bug(
    'bust-cancels-later-orders',
    'unasked-cancel',
    'cancels everything 3 s after a bust, the orders placed since then too',
    cancellingAllAfter('bust'),
  ),
  bug(
    'refused-replace-cancels',
    'unasked-cancel',
    'cancels a sell order that it is asked to replace, and then refuses the replace',
    deciding((intent, pass, { state }) => {
      if (intent.kind !== 'replace' || state.store.byKey.get(intent.order)?.side !== 'sell') return pass(intent);
      pass({ kind: 'cancel', order: intent.order });
      return 'state';
    }),
  ),
  bug(
    'idle-replace-cancels',
    'intent-dropped',
    'cancels an order whose replace changes nothing, and places no new one',
    deciding((intent, pass, { state }) => {
      const order = intent.kind === 'replace' ? state.store.byKey.get(intent.order) : undefined;
      const isSame = intent.kind === 'replace' && order?.openQty === intent.qty && order.price === intent.price;
      return pass(isSame ? { kind: 'cancel', order: intent.order } : intent);
    }),
  ),
  bug(
    'shrinks-orders-unasked',
    'wrong-terms',
    'halves an order a second after sending it, with no bust to call for that',
    wrapped(({ gateway, ask, after }) => ({
      intent(intent, pass) {
        const result = pass(intent);
        if (intent.kind !== 'new' || result !== 'sent') return result;
        after(SECOND_NS, () => {
          const order = gateway.state.store.byKey.get(intent.order);
          if (order?.state === 'live' && order.openQty > 1 && order.price !== null)
            ask({ kind: 'replace', order: order.key, qty: Math.floor(order.openQty / 2), price: order.price });
        });
        return result;
      },
    })),
  ),
  bug(
    'bust-forgotten-in-replace',
    'wrong-terms',
    'still counts a busted fill when it works out the total of a replace',
    deciding((intent, pass, { state }) => {
      const order = intent.kind === 'replace' ? state.store.byKey.get(intent.order) : undefined;
      const hasBust = [...(order?.executions?.values() ?? [])].some(({ qty, revision }) => revision > 0 && qty === 0);
      const isTotal = intent.kind === 'replace' && intent.qty > 0 && state.rules.replaceQty === 'total';
      return pass(isTotal && hasBust ? { ...intent, qty: intent.qty + 1 } : intent);
    }),
  ),
  bug(
    'bust-raises-the-limit',
    'worst-case-limit',
    'goes on allowing for a busted quantity after it has been told of the bust',
    hearing((message, { order, pass }) => {
      const bustedQty = message.kind === 'bust' ? (order?.executions?.get(message.execId)?.qty ?? 0) : 0;
      if (order !== undefined) order.exposure.limitQty[order.side === 'buy' ? 'sell' : 'buy'] += bustedQty;
      pass(message);
    }),
  ),
  bug(
    'dropped-replace-pardoned',
    'intent-dropped',
    'drops a replace that it had no token for, and then raises an alert about something else',
    swallowingReplaces((_intent, { port, after }) =>
      after(100 * MILLISECOND_NS, () => port.alert({ cause: 'latency', message: 'for information' })),
    ),
  ),
  bug(
    'dropped-order-shown-rejected',
    'intent-dropped',
    'answers "sent" for every good-till-cancel order, drops it, and reports that',
    wrapped(({ gateway, port, after }) => {
      const dropped = new Set<unknown>();
      const orderState = gateway.orderState.bind(gateway);
      gateway.orderState = (key) => orderState(key) ?? (dropped.has(key) ? 'rejected' : undefined);
      return {
        intent(intent, pass) {
          if (intent.kind !== 'new' || intent.tif !== 'gtc') return pass(intent);
          dropped.add(intent.order);
          after(1, () => port.alert({ cause: 'overdue', message: `dropped order ${intent.order}` }));
          return 'sent';
        },
      };
    }),
  ),
  bug(
    'queue-drains-slowly',
    'intent-dropped',
    'queues an order that it has no token for, and looks at the queue 30 s later',
    wrapped(({ gateway, ask, after }) => {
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
    }),
  ),
  bug(
    'replace-only-cancels',
    'intent-dropped',
    'carries out a replace by a cancel and a new order, and leaves out the new order',
    deciding((intent, pass) =>
      intent.kind === 'replace' && Number.isInteger(intent.qty) && intent.qty > 0
        ? pass({ kind: 'cancel', order: intent.order })
        : pass(intent),
    ),
  ),
  bug(
    'stale-orders-follow-the-next-intent',
    'stale-order',
    'keeps an order while it is offline, and sends it when the next intent comes',
    wrapped(({ gateway }) => {
      const waiting: Intent[] = [];
      return {
        intent(intent, pass) {
          const result = pass(intent);
          if (!gateway.state.blind) for (const stale of waiting.splice(0)) pass(stale);
          if (result !== 'offline' || intent.kind !== 'new' || gateway.state.connected) return result;
          waiting.push(intent);
          return 'sent';
        },
      };
    }),
  ),
  bug(
    'recovery-asks-only-for-fills',
    'order-while-blind',
    'trades again once it has the list of fills, before it knows which orders are open',
    hearing((message, { gateway, pass }) => {
      pass(message);
      if (message.kind === 'fills' && gateway.state.connected) gateway.state.blind = false;
    }),
  ),
  bug(
    'restart-shows-no-exposure',
    'exposure-understated',
    'shows no open quantity from a restart until it next sends an order',
    wrapped(({ gateway, isRestart }) => {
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
    }),
  ),
  bug(
    'query-lag-ignored',
    'exposure-understated',
    'believes "unknown order" once the request can no longer arrive, though the answer may be older than that',
    believing(({ queries }) => ({ queries: queries && { ...queries, lagNs: 0 } })),
  ),
  bug(
    'burst-one-over',
    'own-budget',
    'allows itself one token more than it declares, as a margin for jitter',
    patched(
      (gateway, { settings }) => {
        const { budget } = gateway.declares;
        Object.assign(gateway.declares, { budget: { ...budget, burst: settings.burst, cancelReserve: 0 } });
      },
      (setup) => ({ ...setup, settings: { ...setup.settings, burst: setup.settings.burst + 1, cancelReserve: 0 } }),
    ),
  ),
  bug(
    'forgets-a-working-order',
    'state-mismatch',
    'shows a partly filled order as forgotten',
    patched((gateway) => {
      const orderState = gateway.orderState.bind(gateway);
      gateway.orderState = (key) => (orderState(key) === 'partial' ? undefined : orderState(key));
    }),
  ),
  bug(
    'cancelled-shown-as-rejected',
    'state-mismatch',
    'calls an order rejected that worked and was then cancelled',
    patched((gateway) => {
      const orderState = gateway.orderState.bind(gateway);
      gateway.orderState = (key) => (orderState(key) === 'cancelled' ? 'rejected' : orderState(key));
    }),
  ),
  bug(
    'reopened-order-shown-filled',
    'state-mismatch',
    'goes on showing an order as filled after a bust has put it back to work',
    patched((gateway) => {
      const orderState = gateway.orderState.bind(gateway);
      const { store } = gateway.state;
      const markOpen = store.markOpen.bind(store);
      const reopened = new Set<unknown>();
      store.markOpen = (order) => {
        if (order.revision > 0) reopened.add(order.key);
        markOpen(order);
      };
      gateway.orderState = (key) => (reopened.has(key) ? 'filled' : orderState(key));
    }),
  ),
];
