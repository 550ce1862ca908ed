import type { CancelReason, OrderView, RejectReason } from '../../protocol/reports.js';
import type { ReadMessage, WireFields, WireMessage } from '../messages.js';
import { WireError } from '../wire-error.js';
import { pack, typeOf, unpack, type Values } from './layout.js';
import { LAYOUTS } from './layouts.js';
import { DEFAULT_HANDLING, idOf, priceField, priceOf, sideLetter, sideOf, TIF_SECONDS } from './values.js';

/** OUCH 4.2 has no letter for a disconnect or a throttle, so they go as "system" and "other". */
const CANCEL_LETTERS: Readonly<Record<CancelReason, string>> = {
  requested: 'U',
  ioc: 'I',
  expired: 'T',
  halted: 'H',
  venue: 'S',
  disconnect: 'Z',
};
const REJECT_LETTERS: Readonly<Partial<Record<RejectReason, string>>> = {
  halted: 'H',
  price: 'X',
  qty: 'Z',
  risk: 'a',
};
/** System event, cancel pending, priority update and trade now. */
const INFORMATION_TYPES = new Set(['S', 'P', 'T', 'N']);

/** `timestamp` is in nanoseconds since midnight. */
export function writeReport(message: WireMessage, timestamp: number): Buffer {
  if (message.kind === 'informational') return pack('S', LAYOUTS.systemEvent, { timestamp, code: 'S' });
  const header = { timestamp, token: 'id' in message ? String(message.id) : '' };
  switch (message.kind) {
    case 'ack':
      return pack('A', LAYOUTS.accepted, { ...header, ...acceptedValues(message) });
    case 'replaced':
      return pack('U', LAYOUTS.replaced, {
        ...header,
        ...acceptedValues(message),
        previousToken: String(message.previousId),
      });
    case 'cancelled': {
      const reason = CANCEL_LETTERS[message.reason];
      return pack('C', LAYOUTS.canceled, { ...header, decrement: message.cancelledQty, reason });
    }
    case 'fill': {
      const { execQty: shares, execPrice: price, execId } = message;
      return pack('E', LAYOUTS.executed, { ...header, shares, price, liquidity: 'A', match: Number(execId) });
    }
    case 'bust':
      return pack('B', LAYOUTS.broken, { ...header, match: Number(message.execId), reason: 'E' });
    case 'reject': {
      if (message.request === 'cancel') return pack('I', LAYOUTS.cancelReject, header);
      const letter =
        message.reason === 'unsupported' ? message.unsupported?.ouchReason : REJECT_LETTERS[message.reason];
      return pack('J', LAYOUTS.rejected, { ...header, reason: letter ?? 'O' });
    }
    default:
      throw new WireError(`OUCH has no ${message.kind}`);
  }
}

function acceptedValues(view: OrderView & WireFields) {
  return {
    ...DEFAULT_HANDLING,
    side: sideLetter(view.side),
    shares: view.openQty,
    stock: view.symbol,
    price: priceField(view.price),
    tif: TIF_SECONDS[view.tif ?? 'day'],
    ...view.echo?.ouch,
    orderRef: Number(view.venueId),
    state: view.status === 'open' ? 'L' : 'D',
  };
}

/** OUCH reports only what has changed, so the rest of each view is blank until `completeOuchReport` fills it in. */
export function readReport(message: Buffer): ReadMessage {
  const type = typeOf(message);
  switch (type) {
    case 'A':
      return { kind: 'ack', ...viewOf(unpack(message, LAYOUTS.accepted)) };
    case 'U': {
      const values = unpack(message, LAYOUTS.replaced);
      return { kind: 'replaced', ...viewOf(values), previousId: idOf(values.previousToken) };
    }
    // AIQ Canceled (D) starts with the fields of Canceled.
    case 'C':
    case 'D': {
      const { token, decrement, reason: letter } = unpack(message, LAYOUTS.canceled);
      const reason = nameOf(CANCEL_LETTERS, letter) ?? 'venue';
      return { kind: 'cancelled', ...blankView(token), cancelledQty: decrement, reason };
    }
    // Executed with Reference Price (G) and Trade Correction (F) start with the fields of Executed.
    case 'E':
    case 'G':
    case 'F': {
      const { token, shares, price, match } = unpack(message, LAYOUTS.executed);
      const kind = type === 'F' ? 'correct' : 'fill';
      return { kind, ...blankView(token), execId: match, execQty: shares, execPrice: price };
    }
    case 'M': {
      const { token, side, shares } = unpack(message, LAYOUTS.modified);
      return { kind: 'restated', ...blankView(token), side: sideOf(side), openQty: shares };
    }
    case 'B': {
      const { token, match } = unpack(message, LAYOUTS.broken);
      return { kind: 'bust', ...blankView(token), execId: match, execQty: 0, execPrice: 0 };
    }
    case 'J': {
      const { token, reason } = unpack(message, LAYOUTS.rejected);
      return rejectOf('new', token, nameOf(REJECT_LETTERS, reason));
    }
    case 'I':
      return rejectOf('cancel', unpack(message, LAYOUTS.cancelReject).token);
    default:
      if (INFORMATION_TYPES.has(type)) return { kind: 'informational' };
      throw new WireError(`OUCH message type ${message[0]} (decimal) is not supported`);
  }
}

function rejectOf(request: 'new' | 'cancel', token: string, reason: RejectReason = 'other'): ReadMessage {
  return { kind: 'reject', request, id: idOf(token), reason, retryAfterNs: 0 };
}

function viewOf({ token, orderRef, stock, side, price, shares, state }: Values<typeof LAYOUTS.accepted>): OrderView {
  const isOpen = state !== 'D' && shares > 0;
  const terms = { venueId: orderRef, symbol: stock, side: sideOf(side), price: priceOf(price) };
  return { ...blankView(token), ...terms, status: isOpen ? 'open' : 'cancelled', openQty: isOpen ? shares : 0 };
}

function blankView(token: string): OrderView {
  const id = idOf(token);
  return { id, venueId: 0, revision: 0, symbol: '', side: 'buy', price: null, status: 'open', cumQty: 0, openQty: 0 };
}

function nameOf<Name extends string>(letters: Partial<Record<Name, string>>, letter: string): Name | undefined {
  return (Object.keys(letters) as Name[]).find((name) => letters[name] === letter);
}
