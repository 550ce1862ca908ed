/** FIX carries decimals, and messages carry whole numbers. This finds the instrument whose scales convert them. */
import {
  DEFAULT_INSTRUMENT,
  hasDefaultScales,
  type Instrument,
  type Instruments,
  instrumentOf,
} from '../../protocol/instruments.js';
import { type FixContext, NO_SYMBOL } from './context.js';
import { Tag } from './tags.js';
import type { FieldReader } from './values.js';

/** Where a reader finds the scales: by the message's symbol, or by the symbol of the order that it names. */
export type ScaleSource = Pick<FixContext, 'instruments' | 'findOrder'>;

/** Without a symbol the scales are known only if no instrument has scales of its own. */
export function scalesOf(instruments: Instruments | undefined, symbol: string | undefined): Instrument | undefined {
  if (symbol !== undefined) return instrumentOf(instruments, symbol);
  return Object.values(instruments ?? {}).every(hasDefaultScales) ? DEFAULT_INSTRUMENT : undefined;
}

/** Symbol (55), unless it is missing or says that there is none. */
export function givenSymbol(fields: FieldReader): string | undefined {
  return fields.raw(Tag.Symbol) === NO_SYMBOL ? undefined : fields.textIfValid(Tag.Symbol);
}

/**
 * The symbol of a venue's report. If the report gives none, it is that of the order that the report names. A given
 * symbol is never replaced, so that the gateway can refuse a report whose symbol is not its order's.
 */
export function reportedSymbol(fields: FieldReader, { findOrder }: ScaleSource): string {
  const symbolBy = (tag: number): string | undefined => {
    const id = fields.optionalId(tag);
    return id === undefined ? undefined : findOrder(id)?.symbol;
  };
  return givenSymbol(fields) ?? symbolBy(Tag.ClOrdID) ?? symbolBy(Tag.OrigClOrdID) ?? fields.text(Tag.Symbol);
}
