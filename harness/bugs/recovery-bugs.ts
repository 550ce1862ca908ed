import type { JournalEntry } from '../../src/gateway/journal-entries.js';
import type { NewIntent } from '../../src/protocol/intents.js';
import {
  type Bug,
  believing,
  bug,
  closeLocally,
  deciding,
  hearing,
  intercepting,
  madeFrom,
  patched,
  withoutAlerts,
} from './planting.js';

/** Mistakes about what is known after a time-out, an outage or a crash. */
export const RECOVERY_BUGS: readonly Bug[] = [
  bug(
    'timeout-places-again',
    'overfill',
    'takes a time-out for a failure, and places the order again under a new id',
    patched((gateway) => {
      const send = gateway.sender.send.bind(gateway.sender);
      gateway.sender.send = (request) => {
        const order = request.kind === 'queryStatus' ? gateway.state.store.byId.get(request.id) : undefined;
        if (order === undefined || order.revision > 0 || order.cancelWanted || gateway.state.blind)
          return send(request);
        const { key, side, openQty: qty, price, tif } = order;
        closeLocally(gateway, order, 'rejected');
        return gateway.sender.sendNew({
          kind: 'new',
          order: key,
          symbol: order.exposure.symbol,
          side,
          qty,
          price,
          tif,
        });
      };
    }),
  ),
  bug(
    'retries-run-out',
    'exposure-understated',
    'closes an order itself when its cancel goes unanswered',
    patched((gateway) => {
      const cancelling = gateway.chaser.cancelling.bind(gateway.chaser);
      gateway.chaser.cancelling = (order, id) => {
        const isRepeat =
          order.cancelSendNumber > 0 && gateway.state.nowNs - order.sentAtNs > gateway.state.settings.answerTimeoutNs;
        cancelling(order, id);
        if (isRepeat) closeLocally(gateway, order, 'cancelled');
      };
    }),
  ),
  bug(
    'unknown-is-final-at-once',
    'exposure-understated',
    'believes "unknown order" while the order may still be on its way',
    believing(({ queries }) => ({ queries: queries && { ...queries, requestTtlNs: 0 } })),
  ),
  bug(
    'assumes-cancel-on-disconnect',
    'exposure-understated',
    'frees its day orders when the link drops',
    hearing((message, { gateway, pass }) => {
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
    hearing((message, { gateway, pass }) => {
      pass(message);
      if (message.kind === 'gap') gateway.state.blind = false;
    }),
  ),
  bug(
    'resumes-before-reconciling',
    'order-while-blind',
    'trades as soon as it has logged in again',
    hearing((message, { gateway, pass }) => {
      pass(message);
      if (message.kind === 'linkUp') gateway.state.blind = false;
    }),
  ),
  bug(
    'orders-wait-for-the-link',
    'stale-order',
    'keeps orders while it is offline, and sends them afterwards',
    patched((gateway, setup) => {
      const intent = gateway.intent.bind(gateway);
      const waiting: NewIntent[] = [];
      gateway.intent = (asked, nowNs) => {
        const result = intent(asked, nowNs);
        return result === 'offline' && asked.kind === 'new' && !gateway.state.connected && waiting.push(asked) > 0
          ? 'sent'
          : result;
      };
      intercepting((message, { pass }) => {
        pass(message);
        if (!gateway.state.blind) for (const asked of waiting.splice(0)) intent(asked, gateway.state.nowNs);
      })(gateway, setup);
    }),
  ),
  bug(
    'never-resumes-after-gap',
    'never-resumes',
    'stays offline for good after a gap',
    hearing((message, { gateway, pass }) => {
      if (message.kind !== 'caughtUp' || !gateway.state.connected || gateway.state.rules.session.kind !== 'fix')
        pass(message);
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
    madeFrom((setup) => {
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
    deciding((intent, pass, { state }) => (intent.kind === 'kill' && !state.connected ? 'offline' : pass(intent))),
  ),
  bug('outage-unreported', 'late-alert', 'reconnects without telling anyone', withoutAlerts('link')),
];
