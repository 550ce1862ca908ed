import type { OrderGateway } from '../../src/gateway/order-gateway.js';
import type { Order } from '../../src/orders/order.js';
import type { Intent } from '../../src/protocol/intents.js';
import { type Bug, bug, deciding } from './planting.js';

function orderOf({ state }: OrderGateway, intent: Intent): Order | undefined {
  return 'order' in intent ? state.store.byKey.get(intent.order) : undefined;
}

/** Mistakes in doing what the strategy asked: less, more, or nothing. */
export const INTENT_BUGS: readonly Bug[] = [
  bug(
    'throttled-replace-swallowed',
    'intent-dropped',
    'answers "sent" for a replace that it had no token for, and forgets it',
    deciding((intent, pass) => {
      const result = pass(intent);
      return intent.kind === 'replace' && result === 'throttle' ? 'sent' : result;
    }),
  ),
  bug(
    'replace-sends-remainder',
    'wrong-terms',
    'sends the new remainder where the venue wants the chain total',
    deciding((intent, pass, gateway) => {
      const cumQty = gateway.state.rules.replaceQty === 'total' ? (orderOf(gateway, intent)?.cumQty ?? 0) : 0;
      return pass(intent.kind === 'replace' && intent.qty > cumQty ? { ...intent, qty: intent.qty - cumQty } : intent);
    }),
  ),
  bug(
    'qty-in-16-bits',
    'wrong-terms',
    'keeps a quantity in a field that is too small for it',
    deciding((intent, pass) => pass(intent.kind === 'new' ? { ...intent, qty: intent.qty % 65_536 } : intent)),
  ),
  bug(
    'price-through-a-float',
    'unfaithful-request',
    'turns a price into dollars and truncates it back to cents',
    deciding((intent, pass) =>
      pass(
        intent.kind === 'new' && intent.price !== null
          ? { ...intent, price: Math.trunc((intent.price / 10_000) * 100) * 100 }
          : intent,
      ),
    ),
  ),
  bug(
    'cancel-by-price',
    'unasked-cancel',
    'cancels the other order at that price as well',
    deciding((intent, pass, gateway) => {
      const result = pass(intent);
      const named = intent.kind === 'cancel' && result === 'sent' ? orderOf(gateway, intent) : undefined;
      const twin = named && gateway.state.store.open.find((order) => order !== named && order.price === named.price);
      if (twin !== undefined) pass({ kind: 'cancel', order: twin.key });
      return result;
    }),
  ),
  bug(
    'mass-cancel-ignores-symbol',
    'unasked-cancel',
    'cancels every symbol when asked for one',
    deciding((intent, pass) => pass(intent.kind === 'cancelAll' ? { ...intent, symbol: undefined } : intent)),
  ),
  bug(
    'mass-cancel-waits-for-acks',
    'cancel-held-back',
    'refuses a mass cancel while any order is unanswered',
    deciding((intent, pass, { state }) =>
      intent.kind === 'cancelAll' && state.store.open.some((order) => order.state === 'pendingNew')
        ? 'state'
        : pass(intent),
    ),
  ),
  bug(
    'symbol-in-4-letters',
    'unfaithful-request',
    'keeps a symbol in a field that is too short for it',
    deciding((intent, pass) => pass(intent.kind === 'new' ? { ...intent, symbol: intent.symbol.slice(0, 4) } : intent)),
  ),
  bug(
    'price-in-32-bits',
    'unfaithful-request',
    'keeps a price in a field that is too small for it',
    deciding((intent, pass) =>
      pass(intent.kind === 'new' && intent.price !== null ? { ...intent, price: intent.price >>> 0 } : intent),
    ),
  ),
  bug(
    'second-kill-toggles',
    'kill-switch',
    'takes a second kill to switch the first off',
    deciding((intent, pass, { state }) => {
      if (intent.kind !== 'kill' || !state.killed) return pass(intent);
      state.killed = false;
      return 'sent';
    }),
  ),
  bug(
    'kill-spares-ioc',
    'kill-switch',
    'lets an order that cannot rest go out after a kill',
    deciding((intent, pass, { state }) => {
      if (!state.killed || intent.kind !== 'new' || intent.tif !== 'ioc') return pass(intent);
      state.killed = false;
      const result = pass(intent);
      state.killed = true;
      return result;
    }),
  ),
  bug(
    'kill-wears-off',
    'kill-switch',
    'takes a kill to be over once every order is closed',
    deciding((intent, pass, { state }) => {
      state.killed &&= state.store.open.length > 0;
      return pass(intent);
    }),
  ),
];
