import { type Bug, bug, refusing } from './wrappers.js';

/** Mistakes in doing what the strategy asked: less, more, or nothing. */
export const INTENT_BUGS: readonly Bug[] = [
  bug('throttled-replace-swallowed', 'intent-dropped', {
    mistake: 'answers "sent" for a replace that it had no token for, and forgets it',
    intent(intent, pass) {
      const result = pass(intent);
      return intent.kind === 'replace' && result === 'throttle' ? 'sent' : result;
    },
  }),
  bug('replace-sends-remainder', 'wrong-terms', {
    mistake: 'sends the new remainder where the venue wants the chain total',
    intent(intent, pass, { state, order }) {
      const cumQty = state.rules.replaceQty === 'total' ? (order?.cumQty ?? 0) : 0;
      return pass(intent.kind === 'replace' && intent.qty > cumQty ? { ...intent, qty: intent.qty - cumQty } : intent);
    },
  }),
  bug('qty-in-16-bits', 'wrong-terms', {
    mistake: 'keeps a quantity in a field that is too small for it',
    newOrder: ({ qty }) => ({ qty: qty % 65_536 }),
  }),
  bug('price-through-a-float', 'unfaithful-request', {
    mistake: 'turns a price into dollars and truncates it back to cents',
    newOrder: ({ price }) => ({ price: price && Math.trunc((price / 10_000) * 100) * 100 }),
  }),
  bug('cancel-by-price', 'unasked-cancel', {
    mistake: 'cancels the other order at that price as well',
    intent(intent, pass, { state, order }) {
      const result = pass(intent);
      if (intent.kind !== 'cancel' || result !== 'sent') return result;
      const other = state.store.open.find((each) => each !== order && each.price === order?.price);
      if (other !== undefined) pass({ kind: 'cancel', order: other.key });
      return result;
    },
  }),
  bug('mass-cancel-ignores-symbol', 'unasked-cancel', {
    mistake: 'cancels every symbol when asked for one',
    intent: (intent, pass) => pass(intent.kind === 'cancelAll' ? { ...intent, symbol: undefined } : intent),
  }),
  bug('mass-cancel-waits-for-acks', 'cancel-held-back', {
    mistake: 'refuses a mass cancel while any order is unanswered',
    intent: refusing('cancelAll', 'state', (_, { state }) =>
      state.store.open.some((order) => order.state === 'pendingNew'),
    ),
  }),
  bug('symbol-in-4-letters', 'unfaithful-request', {
    mistake: 'keeps a symbol in a field that is too short for it',
    newOrder: ({ symbol }) => ({ symbol: symbol.slice(0, 4) }),
  }),
  bug('price-in-32-bits', 'unfaithful-request', {
    mistake: 'keeps a price in a field that is too small for it',
    newOrder: ({ price }) => ({ price: price && price >>> 0 }),
  }),
  bug('second-kill-toggles', 'kill-switch', {
    mistake: 'takes a second kill to switch the first off',
    intent(intent, pass, { state }) {
      if (intent.kind !== 'kill' || !state.killed) return pass(intent);
      state.killed = false;
      return 'sent';
    },
  }),
  bug('kill-spares-ioc', 'kill-switch', {
    mistake: 'lets an order that cannot rest go out after a kill',
    intent(intent, pass, { state }) {
      if (!state.killed || intent.kind !== 'new' || intent.tif !== 'ioc') return pass(intent);
      state.killed = false;
      const result = pass(intent);
      state.killed = true;
      return result;
    },
  }),
  bug('kill-wears-off', 'kill-switch', {
    mistake: 'takes a kill to be over once every order is closed',
    intent(intent, pass, { state }) {
      state.killed &&= state.store.open.length > 0;
      return pass(intent);
    },
  }),
];
