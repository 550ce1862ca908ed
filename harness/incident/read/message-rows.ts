import type { TimeInForce } from '../../../src/protocol/basics.js';
import { reasonOf } from '../../../src/wire/fix/reasons.js';
import { formatDecimal, type Qty } from './decimal.js';
import { type Kind, LogMessage } from './log-message.js';
import { type Row, TIME_COLUMN } from './row.js';
import type { LogClock } from './time.js';

export const MESSAGE_COLUMNS = {
  time: TIME_COLUMN,
  type: { names: ['type', 'event', 'kind'] },
  id: { names: ['id', 'clordid', 'clientorderid', 'orderid'] },
  new_id: { names: ['newid'] },
  symbol: { names: ['symbol'] },
  side: { names: ['side'] },
  qty: { names: ['qty', 'quantity', 'size'], isNumber: true },
  price: { names: ['price'], isNumber: true },
  tif: { names: ['tif', 'timeinforce'] },
  exec_id: { names: ['execid', 'tradeid'] },
  cum_qty: { names: ['cumqty'], isNumber: true },
  reason: { names: ['reason'] },
  session: { names: ['session'] },
} as const;

export type MessageColumn = keyof typeof MESSAGE_COLUMNS;

export const REQUIRED_COLUMNS = ['time', 'type', 'id'] as const;

const TYPES = [
  'new',
  'cancel',
  'replace',
  'ack',
  'fill',
  'cancelled',
  'expired',
  'replaced',
  'reject',
  'cancel_reject',
  'bust',
  'correct',
  'login',
];
const SPELLINGS = new Map<string, Kind>([
  ['canceled', 'cancelled'],
  ['rejected', 'rejected'],
  ['reject', 'rejected'],
  ['cancelreject', 'refused'],
  ['login', 'logon'],
]);
const TIFS = new Map<string, TimeInForce>([
  ['', 'day'],
  ['day', 'day'],
  ['gtc', 'gtc'],
  ['ioc', 'ioc'],
  ['fok', 'ioc'],
]);

/** One row of a message log. `undefined` for a type that the format does not have. */
export function messageOfRow(file: string, row: Row<MessageColumn>, clock: LogClock): LogMessage | undefined {
  const type = row
    .text('type')
    .toLowerCase()
    .replace(/[\s_-]/g, '');
  const kind = SPELLINGS.get(type) ?? (TYPES.includes(type) ? (type as Kind) : undefined);
  if (kind === undefined) return undefined;
  const message = new LogMessage(file, row.line);
  const quantity = (name: 'qty' | 'cum_qty'): Qty | undefined => {
    const qty = row.decimal(name);
    if (qty !== undefined && qty < 0n) throw row.flaw(name, 'it without a sign, and the direction under side');
    return qty;
  };
  const idOf = (name: 'id' | 'new_id' | 'exec_id'): string => {
    if (/^\d[.,]\d+e\+\d+$/i.test(row.text(name))) throw row.flaw(name, 'all of its digits; save the column as text');
    return row.text(name);
  };
  const price = /^market$/i.test(row.text('price')) ? undefined : row.decimal('price');
  const tif = TIFS.get(row.text('tif').toLowerCase());
  const isExecution = kind === 'fill' || kind === 'correct' || kind === 'bust';
  message.kind = kind;
  message.atNs = clock.place(row.time('time'));
  message.session = row.text('session');
  message.id = idOf('new_id') || idOf('id');
  message.origId = kind === 'cancel' || kind === 'replace' || row.text('new_id') !== '' ? idOf('id') : '';
  message.symbol = row.text('symbol');
  message.side = row.side('side');
  message[isExecution ? 'lastQty' : 'qty'] = quantity('qty');
  message[isExecution ? 'lastPrice' : 'price'] = price === undefined ? '' : formatDecimal(price);
  message.isMarket = kind === 'new' && price === undefined;
  message[kind === 'fill' ? 'execId' : 'refExecId'] = idOf('exec_id');
  message.cumQty = quantity('cum_qty');
  message.reason = reasonOf(row.text('reason'));
  if (tif === undefined) throw row.flaw('tif', 'day, gtc or ioc');
  message.tif = tif;
  if (message.id === '' && kind !== 'logon') throw row.flaw('id', "the order's id");
  if (kind === 'new' && message.side === undefined) throw row.flaw('side', 'buy or sell');
  if (['new', 'replace', 'fill', 'correct'].includes(kind) && !(message.qty ?? message.lastQty))
    throw row.flaw('qty', 'a quantity above 0');
  return message;
}
