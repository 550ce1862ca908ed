import type { TimeInForce } from '../../../src/protocol/basics.js';
import { reasonOf } from '../../../src/wire/fix/reasons.js';
import { formatDecimal, type Qty } from '../../formats/log-qty.js';
import { plainName, type Row, TIME_COLUMN } from '../../formats/row.js';
import type { LogClock } from '../../formats/time.js';
import { type Kind, LogMessage, ROLES } from './log-message.js';
import { mentionsRateLimit } from './rate-limit.js';
import { isEverydayWord, type RowType, rowTypeOf } from './row-types.js';

export const MESSAGE_COLUMNS = {
  time: { ...TIME_COLUMN, names: [...TIME_COLUMN.names, 'eventtime', 'transacttime', '@timestamp'] },
  type: { names: ['type', 'event', 'kind', 'eventtype', 'msgtype', 'messagetype', 'exectype', 'action', 'status'] },
  id: { names: ['id', 'clordid', 'clientorderid', 'clientoid', 'orderid'] },
  new_id: { names: ['newid', 'newclordid', 'newclientorderid', 'neworderid'] },
  orig_id: { names: ['origid', 'origclordid', 'origclientorderid', 'origorderid', 'oldid', 'previd', 'previousid'] },
  symbol: { names: ['symbol', 'ticker', 'instrument', 'pair'] },
  side: { names: ['side'] },
  qty: { names: ['qty', 'quantity', 'size', 'orderqty', 'shares', 'amount'], isNumber: true },
  last_qty: { names: ['lastqty', 'lastshares', 'fillqty', 'fillquantity', 'fillsize', 'tradeqty'], isNumber: true },
  price: { names: ['price', 'px', 'limitprice'], isNumber: true },
  tif: { names: ['tif', 'timeinforce'] },
  exec_id: { names: ['execid', 'tradeid', 'executionid', 'fillid', 'matchid', 'matchnumber', 'dealid'] },
  cum_qty: { names: ['cumqty', 'cumulativeqty', 'cumulativequantity', 'cumfilled', 'totalfilled'], isNumber: true },
  reason: { names: ['reason', 'rejectreason'] },
  session: { names: ['session'] },
} as const;

export type MessageColumn = keyof typeof MESSAGE_COLUMNS;

export const REQUIRED_COLUMNS = ['time', 'type', 'id'] as const;

const TIFS = new Map<string, TimeInForce>([
  ['', 'day'],
  ['day', 'day'],
  ['gtc', 'gtc'],
  ['gtd', 'gtc'],
  ['goodtillcancel', 'gtc'],
  ['ioc', 'ioc'],
  ['fok', 'ioc'],
  ['immediateorcancel', 'ioc'],
  ['fillorkill', 'ioc'],
]);

/** What programs write for a value that they do not have. */
const NO_VALUE = /^(-+|n\/a|null|none|nil|nan|undefined)$/i;

export function cellOf(row: Row<MessageColumn>, name: MessageColumn): string {
  return NO_VALUE.test(row.text(name)) ? '' : row.text(name);
}

/** A row with a value in one of these may be about an order, whatever its type. */
export const ORDER_COLUMNS = ['id', 'new_id', 'orig_id', 'exec_id', 'qty', 'last_qty', 'cum_qty'] as const;

export function namesAnOrder(row: Row<MessageColumn>): boolean {
  return ORDER_COLUMNS.some((name) => cellOf(row, name) !== '');
}

/** `undefined` for a type that is not known. */
export function typeOfRow(row: Row<MessageColumn>): RowType | undefined {
  const word = row.text('type');
  // The last row of a spreadsheet.
  if (word === '' && /^(grand )?totals?:?$/i.test(row.text('time'))) return 'unrelated';
  const type = rowTypeOf(word);
  if (!isEverydayWord(word)) return type;
  // A quote with an id may be the bot's own.
  if (type === 'unrelated') return cellOf(row, 'id') === '' ? type : undefined;
  return namesAnOrder(row) || row.unread.some(([, value]) => value.startsWith('{')) ? type : 'unrelated';
}

/** One row of a message log. `undefined` for a type that is not known, or that is not about orders. */
export function messageOfRow(file: string, row: Row<MessageColumn>, clock: LogClock): LogMessage | undefined {
  const type = typeOfRow(row);
  const kind = type === undefined ? undefined : kindOf(type, row);
  if (kind === undefined) return undefined;
  const message = new LogMessage(file, row.line);
  message.kind = kind;
  message.atNs = clock.place(row.time('time'));
  message.session = row.text('session');
  const isRefusal = kind === 'rejected' || kind === 'refused' || kind === 'logout';
  const rateLimitText = isRefusal ? rateLimitTextIn(row) : undefined;
  message.isRateLimit = type === 'rateLimited' || rateLimitText !== undefined;
  message.text = rateLimitText ?? row.text('reason');
  message.reason = reasonOf(row.text('reason'));
  if (ROLES.get(kind) === 'admin') return message;
  readIds(row, message);
  readTerms(row, message);
  if (type === 'pendingNew' || type === 'pendingChange') message.pending = type === 'pendingNew' ? 'new' : 'change';
  if (type === 'filled' && kind === 'state') message.status = 'filled';
  message.mayBeSummary = type === 'filled' && message.execId === '';
  if (message.id === '' && kind !== 'massCancel' && type !== 'rateLimited' && type !== 'error')
    throw row.flaw('id', "the order's id");
  if (kind === 'new' && message.side === undefined) throw row.flaw('side', 'buy or sell');
  const hasQty = Boolean(message.qty ?? message.lastQty ?? (kind === 'fill' && message.cumQty));
  if (['new', 'replace', 'fill', 'correct'].includes(kind) && !hasQty) throw row.flaw('qty', 'a quantity above 0');
  return message;
}

function kindOf(type: RowType, row: Row<MessageColumn>): Kind | undefined {
  switch (type) {
    case 'unrelated':
      return undefined;
    case 'error':
      // Any other error leaves open whether the venue had the request.
      return rateLimitTextIn(row) === undefined ? undefined : 'refused';
    case 'logout':
      return row.text('time') === '' ? undefined : type;
    case 'rateLimited':
      return 'refused';
    case 'pendingNew':
    case 'pendingChange':
      return 'state';
    case 'partlyFilled':
      return 'fill';
    case 'filled':
      return (['qty', 'last_qty', 'cum_qty', 'exec_id'] as const).some((name) => cellOf(row, name) !== '')
        ? 'fill'
        : 'state';
    default:
      return type;
  }
}

/** In `reason` or in any column that is not read. A bare 429 counts only under a heading such as `status` or `code`. */
function rateLimitTextIn(row: Row<MessageColumn>): string | undefined {
  const texts = row.unread.filter(([heading, value]) => /\D/.test(value) || /status|code|err/i.test(heading));
  return [row.text('reason'), ...texts.map(([, value]) => value)].find(mentionsRateLimit);
}

function readIds(row: Row<MessageColumn>, message: LogMessage): void {
  const idOf = (name: 'id' | 'new_id' | 'orig_id' | 'exec_id'): string => {
    if (/^\d[.,]\d+e\+\d+$/i.test(row.text(name))) throw row.flaw(name, 'all of its digits; save the column as text');
    return cellOf(row, name);
  };
  const { kind } = message;
  const [id, newId] = [idOf('id'), idOf('new_id')];
  message.id = newId || id;
  message.origId = idOf('orig_id') || (kind === 'cancel' || kind === 'replace' || newId !== '' ? id : '');
  message[kind === 'fill' ? 'execId' : 'refExecId'] = idOf('exec_id');
}

function readTerms(row: Row<MessageColumn>, message: LogMessage): void {
  const quantity = (name: 'qty' | 'last_qty' | 'cum_qty'): Qty | undefined => {
    const qty = cellOf(row, name) === '' ? undefined : row.decimal(name);
    if (qty !== undefined && qty < 0n) throw row.flaw(name, 'it without a sign, and the direction under side');
    return qty;
  };
  const { kind } = message;
  const isExecution = kind === 'fill' || kind === 'correct' || kind === 'bust';
  const price = /^(market)?$/i.test(cellOf(row, 'price')) ? undefined : row.decimal('price');
  const tif = TIFS.get(plainName(cellOf(row, 'tif')));
  if (tif === undefined) throw row.flaw('tif', 'day, gtc or ioc');
  message.tif = tif;
  message.symbol = row.text('symbol');
  message.side = cellOf(row, 'side') === '' ? undefined : row.side('side');
  if (isExecution) message.lastQty = quantity('last_qty') ?? quantity('qty');
  else message.qty = quantity('qty');
  message[isExecution ? 'lastPrice' : 'price'] = price === undefined ? '' : formatDecimal(price);
  message.isMarket = kind === 'new' && price === undefined;
  message.cumQty = quantity('cum_qty');
  // Some venues report a trade on the row that accepts or ends the order.
  const tradedQty = isExecution || ROLES.get(kind) !== 'report' ? undefined : quantity('last_qty');
  if (tradedQty && message.cumQty === undefined) message.unreadFilled = { heading: 'last_qty', qty: tradedQty };
}
