import type { Protocol } from '../../src/wire/protocols.js';

/** What an order can hold in one protocol. Quantities and prices are in the default scales. */
export interface ProtocolLimits {
  readonly symbol: RegExp;
  readonly symbolAdvice: string;
  readonly qtyMax?: number;
  readonly priceMin?: number;
  readonly priceMax?: number;
}

const FIX: ProtocolLimits = { symbol: /^[ -~]+$/, symbolAdvice: 'printable ASCII' };

export const PROTOCOL_LIMITS: Readonly<Record<Protocol, ProtocolLimits>> = {
  fix44: FIX,
  fix42: FIX,
  ouch: {
    symbol: /^[!-~]{1,8}$/,
    symbolAdvice: 'up to 8 ASCII characters with no space',
    qtyMax: 999_999,
    priceMin: 1,
    priceMax: 1_999_999_900,
  },
};
