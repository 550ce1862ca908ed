import { PRICE_SCALE } from '../../../src/protocol/basics.js';
import { InputError } from '../../formats/input-error.js';
import { formatDecimal, larger, ONE, parseDecimal, type Qty } from '../../formats/log-qty.js';
import { QTY_MAX } from '../../scenario/values.js';
import type { LoggedOrder } from '../audit/logged-order.js';

/** Turns one symbol's quantities and prices into the whole numbers of a scenario. */
export class Units {
  readonly notes: string[] = [];
  private qtyUnit = ONE;
  private priceUnit = ONE / BigInt(PRICE_SCALE);

  constructor(symbol: string, orders: readonly LoggedOrder[]) {
    const messages = orders.flatMap(({ history = [] }) => history.map(({ message }) => message));
    const quantities = messages.flatMap(({ qty, lastQty, cumQty, leavesQty }) =>
      [qty, lastQty, cumQty, leavesQty].map((each) => each ?? 0n),
    );
    const largest = quantities.reduce(larger, 0n);
    while (quantities.some((qty) => qty % this.qtyUnit !== 0n)) this.qtyUnit /= 10n;
    if (largest / this.qtyUnit > QTY_MAX) this.qtyUnit = quantities.reduce(greatestDivisor);
    if (largest / this.qtyUnit > QTY_MAX) {
      const range = `${formatDecimal(largest)} in steps of ${formatDecimal(this.qtyUnit)}`;
      throw new InputError(
        `${symbol}: ${range} is over the limit of ${QTY_MAX} steps; import less, with --order or --from`,
      );
    }
    if (this.qtyUnit !== ONE)
      this.notes.push(`A quantity of 1 in ${symbol} stands for ${formatDecimal(this.qtyUnit)}.`);

    const prices = messages.flatMap(({ price, lastPrice }) =>
      [price, lastPrice].map((text) => parseDecimal(text) ?? 0n),
    );
    const highest = prices.reduce((most, price) => larger(most, larger(price, -price)), 0n);
    const isInexact = (): boolean => prices.some((price) => price % this.priceUnit !== 0n);
    while (isInexact() && highest / this.priceUnit < 1e11) this.priceUnit /= 10n;
    while (highest / this.priceUnit > 1e13) this.priceUnit *= 10n;
    const priceOfOne = this.priceUnit * BigInt(PRICE_SCALE);
    if (priceOfOne !== ONE) this.notes.push(`A price of 1 in ${symbol} stands for ${formatDecimal(priceOfOne)}.`);
    if (isInexact()) this.notes.push(`Prices in ${symbol} are cut to four decimals.`);
  }

  qty(qty: Qty | undefined): number | undefined {
    return qty === undefined ? undefined : Number(qty / this.qtyUnit);
  }

  price(text: string): number | undefined {
    const price = parseDecimal(text);
    return price ? Number(price / this.priceUnit) : undefined;
  }
}

function greatestDivisor(a: bigint, b: bigint): bigint {
  return b === 0n ? a : greatestDivisor(b, a % b);
}
