import { type Instruments, instrumentOf } from '../../protocol/instruments.js';
import type { Request } from '../../protocol/requests.js';
import type { OrderLookup, WireFields } from '../messages.js';
import { carriesInstrument } from '../protocols.js';
import { WireError } from '../wire-error.js';
import { pack, typeOf, unpack } from './layout.js';
import { LAYOUTS } from './layouts.js';
import {
  DEFAULT_HANDLING,
  idOf,
  invalidTerm,
  nonBlank,
  priceField,
  priceOf,
  sideLetter,
  sideOf,
  TIF_SECONDS,
  tifOf,
} from './values.js';

/** Enter Order's optional last byte. A space asks for the default of the OUCH port. */
const CUSTOMER_TYPE = Buffer.from(' ');

export function writeRequest(request: Request & WireFields, findOrder: OrderLookup, instruments?: Instruments): Buffer {
  if (request.kind === 'cancel') {
    return pack('X', LAYOUTS.cancel, { token: String(request.id), shares: request.keptQty ?? 0 });
  }
  if (request.kind !== 'new' && request.kind !== 'replace') throw new WireError(`OUCH has no ${request.kind}`);
  const order = request.kind === 'new' ? request : findOrder(request.id);
  if (order !== undefined && !carriesInstrument('ouch', instrumentOf(instruments, order.symbol))) {
    throw new WireError(`OUCH has whole shares and four price decimals, so it cannot carry ${order.symbol}`);
  }
  const flaw = invalidTerm(request.qty, request.price);
  if (flaw !== undefined) throw new WireError(`OUCH does not allow that ${flaw}`);
  const shared = {
    ...DEFAULT_HANDLING,
    token: String(request.id),
    shares: request.qty,
    price: priceField(request.price),
  };
  const tif = TIF_SECONDS[order?.tif ?? 'day'];
  if (request.kind === 'replace') return pack('U', LAYOUTS.replace, { ...shared, newToken: `${request.newId}`, tif });
  const terms = { side: sideLetter(request.side), stock: request.symbol, tif };
  return Buffer.concat([pack('O', LAYOUTS.enter, { ...shared, ...terms }), CUSTOMER_TYPE]);
}

export function readRequest(message: Buffer): Request & WireFields {
  switch (typeOf(message)) {
    case 'O': {
      const { token, stock, side, shares, price, tif } = unpack(message, LAYOUTS.enter);
      const terms = { symbol: nonBlank(stock, 'stock'), side: sideOf(side), price: priceOf(price), tif: tifOf(tif) };
      return { kind: 'new', id: idOf(token), order: idOf(token), qty: shares, ...terms };
    }
    case 'U': {
      const { token, newToken, shares, price } = unpack(message, LAYOUTS.replace);
      return { kind: 'replace', id: idOf(token), newId: idOf(newToken), qty: shares, price };
    }
    case 'X': {
      const { token, shares } = unpack(message, LAYOUTS.cancel);
      return { kind: 'cancel', id: idOf(token), keptQty: shares || undefined };
    }
    default:
      throw new WireError('only Enter Order, Replace Order and Cancel Order are supported');
  }
}
