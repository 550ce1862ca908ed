import type { Layout } from './layout.js';

const TOKEN = ['text', 14] as const;
const LETTER = ['text', 1] as const;
const INT = ['int', 4] as const;
const LONG = ['int', 8] as const;
const ID = ['id', 8] as const;

const terms = {
  side: LETTER,
  shares: INT,
  stock: ['text', 8],
  price: INT,
  tif: INT,
  firm: ['text', 4],
  display: LETTER,
} as const;
const handling = { capacity: LETTER, sweep: LETTER, minQty: INT, cross: LETTER } as const;
const replacement = { shares: INT, price: INT, tif: INT, display: LETTER, sweep: LETTER, minQty: INT } as const;
const header = { timestamp: LONG, token: TOKEN } as const;
const accepted = { ...header, ...terms, orderRef: ID, ...handling, state: LETTER } as const;

/** SoupBinTCP 3.00's two packets with fields, and OUCH 4.2's messages. */
export const LAYOUTS = {
  loginRequest: { username: ['text', 6], password: ['text', 10], session: ['padLeft', 10], sequence: ['padLeft', 20] },
  loginAccepted: { session: ['padLeft', 10], sequence: ['padLeft', 20] },
  enter: { token: TOKEN, ...terms, ...handling },
  replace: { token: TOKEN, newToken: TOKEN, ...replacement },
  cancel: { token: TOKEN, shares: INT },
  systemEvent: { timestamp: LONG, code: LETTER },
  accepted: { ...accepted, bboWeight: LETTER },
  replaced: { ...accepted, previousToken: TOKEN, bboWeight: LETTER },
  canceled: { ...header, decrement: INT, reason: LETTER },
  executed: { ...header, shares: INT, price: INT, liquidity: LETTER, match: ID },
  broken: { ...header, match: ID, reason: LETTER },
  modified: { ...header, side: LETTER, shares: INT },
  rejected: { ...header, reason: LETTER },
  cancelReject: header,
} as const satisfies Record<string, Layout>;
