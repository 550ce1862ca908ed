import type { Protocol } from '../../src/wire/protocols.js';
import { UNITS_MAX } from './scale.js';

/** What an order can hold where no protocol limits it. Quantities and prices are in the default scales. */
export const UNLIMITED = {
  symbol: /^/,
  symbolAdvice: '',
  qtyMax: UNITS_MAX,
  priceMin: -UNITS_MAX,
  priceMax: UNITS_MAX,
};

export type ProtocolLimits = Readonly<typeof UNLIMITED>;

const FIX: ProtocolLimits = { ...UNLIMITED, symbol: /^[ -~]+$/, symbolAdvice: 'printable ASCII' };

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
