import type { JournalEntry } from '../../src/gateway/journal-entries.js';
import type { Intent } from '../../src/protocol/intents.js';
import type { Inbound } from '../../src/protocol/port.js';
import type { Subject } from '../nodes/subject.js';
import {
  type Bug,
  bug,
  closeLocally,
  onMessage,
  override,
  patched,
  refusing,
  withoutAlerts,
  withSetup,
  withWrongRules,
  wrapped,
} from './wrappers.js';

/** Trades again as soon as a message of that kind has come. */
export function resumingAfter(kind: Inbound['kind']): Subject {
  return onMessage((message, { state, pass }) => {
    pass(message);
    if (message.kind === kind && state.connected) state.link = 'ready';
  });
}

/** Keeps new orders while the link is down. Once it has recovered, it sends them after the next message or intent. */
export function queueingOffline(sendsAfter: 'message' | 'intent'): Subject {
  return wrapped(({ state, ask }) => {
    const waiting: Intent[] = [];
    const sendWaiting = (event: typeof sendsAfter): void => {
      if (event === sendsAfter && !state.blind) for (const stale of waiting.splice(0)) ask(stale);
    };
    return {
      intent(intent, pass) {
        const result = pass(intent);
        sendWaiting('intent');
        if (result !== 'offline' || intent.kind !== 'new' || state.connected) return result;
        waiting.push(intent);
        return 'sent';
      },
      receive(message, pass) {
        pass(message);
        sendWaiting('message');
      },
    };
  });
}

/** Mistakes about what is known after a time-out, an outage or a crash. */
export const RECOVERY_BUGS: readonly Bug[] = [
  bug(
    'timeout-places-again',
    'overfill',
    'takes a time-out for a failure, and places the order again under a new id',
    patched((gateway) =>
      override(gateway.sender, 'send', (send) => (request) => {
        const order = request.kind === 'queryStatus' ? gateway.state.store.byId.get(request.id) : undefined;
        if (order?.revision !== 0 || order.cancelWanted || gateway.state.blind) return send(request);
        const { key, exposure, side, openQty: qty, price, tif } = order;
        closeLocally(gateway, order, 'rejected');
        return gateway.sender.sendNew({ kind: 'new', order: key, symbol: exposure.symbol, side, qty, price, tif });
      }),
    ),
  ),
  bug(
    'retries-run-out',
    'exposure-understated',
    'closes an order itself when its cancel goes unanswered',
    patched((gateway) =>
      override(gateway.retries, 'cancelling', (cancelling) => (order, id) => {
        const { nowNs, settings } = gateway.state;
        const isRepeat = order.cancelSendNumber > 0 && nowNs - order.sentAtNs > settings.answerTimeoutNs;
        cancelling(order, id);
        if (isRepeat) closeLocally(gateway, order, 'cancelled');
      }),
    ),
  ),
  bug(
    'unknown-is-final-at-once',
    'exposure-understated',
    'believes "unknown order" while the order may still be on its way',
    withWrongRules(({ queries }) => ({ queries: queries && { ...queries, requestTtlNs: 0 } })),
  ),
  bug(
    'assumes-cancel-on-disconnect',
    'exposure-understated',
    'frees its day orders when the link drops',
    onMessage((message, { gateway, pass }) => {
      pass(message);
      if (message.kind !== 'linkDown') return;
      for (const order of gateway.state.openOrders({}))
        if (order.tif === 'day') closeLocally(gateway, order, 'cancelled');
    }),
  ),
  bug(
    'trades-through-a-gap',
    'order-while-blind',
    'goes on sending orders while reports are missing',
    resumingAfter('gap'),
  ),
  bug(
    'resumes-before-reconciling',
    'order-while-blind',
    'trades as soon as it has logged in again',
    resumingAfter('linkUp'),
  ),
  bug(
    'orders-wait-for-the-link',
    'stale-order',
    'keeps orders while it is offline, and sends them afterwards',
    queueingOffline('message'),
  ),
  bug(
    'never-resumes-after-gap',
    'never-resumes',
    'stays offline for good after a gap',
    onMessage((message, { state, pass }) => {
      if (message.kind !== 'caughtUp' || !state.connected || state.rules.session.kind !== 'fix') pass(message);
    }),
  ),
  bug(
    'ids-roll-back',
    'unfaithful-request',
    'counts its ids from 1 again after a restart',
    patched(({ state }, { isRestart }) => {
      if (isRestart) state.sendCount = 0;
    }),
  ),
  bug(
    'journal-after-send',
    'open-break',
    'writes a request down only after sending it',
    withSetup((setup) => {
      const { send, store } = setup.port;
      let unwritten: unknown;
      const append = (entry: unknown): void => {
        if ((entry as JournalEntry).type === 'sent') unwritten = entry;
        else store.append(entry);
      };
      const sendThenWrite: typeof send = (request) => {
        send(request);
        store.append(unwritten);
      };
      return { ...setup, port: { ...setup.port, send: sendThenWrite, store: { ...store, append } } };
    }),
  ),
  bug(
    'restart-forgets-kill',
    'kill-switch',
    'does not remember the kill switch across a restart',
    patched(({ state }) => {
      state.killed = false;
    }),
  ),
  bug(
    'kill-refused-offline',
    'kill-switch',
    'refuses a kill while the link is down',
    refusing('kill', 'offline', (_, { state }) => !state.connected),
  ),
  bug('outage-unreported', 'late-alert', 'reconnects without telling anyone', withoutAlerts('link')),
];
