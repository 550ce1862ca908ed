/**
 * A protocol cannot carry every order: OUCH, for one, limits the symbol, quantity, price and scales. An intent is
 * encoded on trial before the gateway takes it, since a request in the journal is retried until it has been sent.
 */
import { replaceWireQty } from '../gateway/admission.js';
import type { GatewayState } from '../gateway/state.js';
import type { Intent } from '../protocol/intents.js';
import type { Request } from '../protocol/requests.js';
import type { ClientCodec } from '../wire/codec.js';
import { WireError } from '../wire/wire-error.js';

export function fitsWire(intent: Intent, state: GatewayState, codec: ClientCodec): boolean {
  const message = requestFor(intent, state);
  try {
    if (message !== undefined) codec.encode({ kind: 'data', seq: 1, message, sentAtNs: 0 }, 0);
    return true;
  } catch (error) {
    if (error instanceof WireError) return false;
    throw error;
  }
}

function requestFor(intent: Intent, state: GatewayState): Request | undefined {
  // The gateway itself refuses a symbol that is not a string.
  if (intent.kind === 'new' && typeof intent.symbol === 'string') return { ...intent, id: 1 };
  if (intent.kind === 'cancelAll' && state.rules.massCancel) return { ...intent, kind: 'massCancel', id: 1 };
  const order = intent.kind === 'replace' ? state.store.byKey.get(intent.order) : undefined;
  if (intent.kind !== 'replace' || order === undefined) return undefined;
  return { ...intent, id: order.id, newId: 1, qty: replaceWireQty(state, order, intent.qty) };
}
