import type { WireId } from '../../protocol/basics.js';
import type { Instrument } from '../../protocol/instruments.js';
import type { ExecutionReport } from '../../protocol/reports.js';
import type { FixFacts, WireFields } from '../messages.js';
import { Tag } from './tags.js';
import type { FieldReader } from './values.js';

const NO_CL_ORD_ID = 'OrderID ';
const STAND_IN_PREFIX = 'trade report ';

/**
 * The id of the order that a report is about. The gateway gives its orders numeric ids and its cancels text ids, so a
 * text ClOrdID yields to OrigClOrdID. A report may have neither. Its id is then a text made from its OrderID.
 */
export function orderIdOf(fields: FieldReader): WireId {
  const id = fields.optionalId(Tag.ClOrdID);
  if (typeof id === 'number') return id;
  return fields.optionalId(Tag.OrigClOrdID) ?? id ?? NO_CL_ORD_ID + fields.text(Tag.OrderID);
}

export function lacksClOrdId(id: WireId): boolean {
  return typeof id === 'string' && id.startsWith(NO_CL_ORD_ID);
}

/** The id under which a trade is booked when its trade capture report gives no ExecID. */
export function standInId(tradeReportId: WireId): string {
  return STAND_IN_PREFIX + tradeReportId;
}

export function isStandInId(execId: WireId): boolean {
  return typeof execId === 'string' && execId.startsWith(STAND_IN_PREFIX);
}

export function factsOf(fields: FieldReader, orderQty?: number): FixFacts {
  return {
    ordStatus: fields.textIfValid(Tag.OrdStatus),
    orderQty,
    origClOrdId: fields.optionalId(Tag.OrigClOrdID),
    orderId: fields.optionalId(Tag.OrderID),
    execId: fields.optionalId(Tag.ExecID),
    isPossDup: fields.flag(Tag.PossDupFlag),
    isPossResend: fields.flag(Tag.PossResend),
  };
}

/** `undefined` for a report that is not about a trade. */
export function executionKindOf(fields: FieldReader): ExecutionReport['kind'] | undefined {
  const execType = fields.raw(Tag.ExecType);
  const transactionType = fields.raw(Tag.ExecTransType);
  if (execType === 'H' || transactionType === '1') return 'bust';
  if (execType === 'G' || transactionType === '2') return 'correct';
  return execType === 'F' || execType === '1' || execType === '2' ? 'fill' : undefined;
}

export function lastTradeOf(fields: FieldReader, kind: ExecutionReport['kind'], scales: Instrument) {
  return {
    kind,
    execQty: kind === 'bust' ? 0 : fields.whole(Tag.LastQty, scales.qtyDecimals),
    execPrice: fields.has(Tag.LastPx) ? fields.nearestPrice(Tag.LastPx, scales.priceDecimals) : 0,
  };
}

/** Where a message stands in its list. The count and the mark on the last message are both optional. */
export function partOf(fields: FieldReader, countTag: number): WireFields['part'] {
  return {
    count: fields.has(countTag) ? fields.whole(countTag) : undefined,
    isLast: fields.has(Tag.LastRptRequested) ? fields.flag(Tag.LastRptRequested) : undefined,
  };
}
