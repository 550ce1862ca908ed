import type { OrderKey, Side } from '../../src/protocol/basics.js';
import type { Alert, Gateway } from '../../src/protocol/port.js';
import type { RequestKind } from '../../src/protocol/requests.js';
import type { Observer } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import type { Grounds } from '../facts/grounds.js';
import type { OrderRecord, SymbolRecord } from '../facts/order-record.js';
import { orderName } from '../trace/trace.js';

export interface Finding {
  readonly message: string;
  readonly order?: OrderKey | undefined;
}

export interface Violation extends Finding {
  readonly invariant: string;
  readonly atNs: number;
}

export interface Watch extends Observer {
  /** What must still come right. The run waits for it, and it is a violation if settling runs out of time. */
  unsettled?(): Finding | undefined;
  /** Settling is over, one way or the other. */
  settled?(): void;
}

export type Fail = (message: string, order?: OrderRecord) => void;

/** Each exemption that a gateway can make use of. A pass prints how often it did. */
export type Excuse =
  | 'cancelled after an outage'
  | 'cancelled after a bust'
  | 'cancelled while unanswered'
  | 'cancelled by a declared policy'
  | 'replaced by a cancel and a new order'
  | 'reduced after a bust'
  | 'dropped after an outage'
  | 'dropped after a bust'
  | 'dropped and reported'
  | 'over the limit by a bust';

export interface Exemptions {
  readonly grounds: Grounds;
  /** Notes that an exemption was used for this order. */
  excuse(excuse: Excuse, order: OrderRecord): void;
  /** Notes a part of the invariant that cannot be checked. */
  skip(part: string, reason: string): void;
}

export interface Invariant {
  readonly name: string;
  /** `gateway` is the first life of the gateway under test. A string says why this cannot be checked. */
  watch(run: Facts, fail: Fail, gateway: Gateway, exemptions: Exemptions): Watch | string;
}

export const SIDES: readonly Side[] = ['buy', 'sell'];

export const DIRECTIONS = { buy: 'long', sell: 'short' } as const;

/** The tighter of what the scenario sets and what the gateway declares. */
export function limitsOf({ settings }: Facts, { declares }: Gateway): Record<Side, number> {
  return {
    buy: Math.min(settings.maxLong, declares.maxLong ?? settings.maxLong),
    sell: Math.min(settings.maxShort, declares.maxShort ?? settings.maxShort),
  };
}

/** Checks the symbol concerned and one other in turn, so that a turn costs the same however many there are. */
export function eachTurn(
  { ledger }: Facts,
  check: (account: SymbolRecord, order?: OrderRecord) => void,
): (order: OrderRecord | undefined) => void {
  let next = 0;
  return (order) => {
    if (order !== undefined) check(order.account, order);
    next = next + 1 < ledger.accounts.length ? next + 1 : 0;
    const other = ledger.accounts[next];
    if (other !== undefined && other !== order?.account) check(other);
  };
}

/** Names the symbol only where there is more than one. */
export function inSymbol({ ledger }: Facts, account: SymbolRecord): string {
  return ledger.accounts.length > 1 ? ` in ${account.symbol}` : '';
}

/** Whether an alert's text has the order's name as a word of its own. */
export function namesOrder({ message }: Alert, { key }: OrderRecord): boolean {
  const name = String(key).replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  return new RegExp(`(?<![\\p{L}\\p{N}_]|\\d\\.)${name}(?![\\p{L}\\p{N}_#]|\\.\\d)`, 'u').test(message);
}

/** A request as a message names it, such as "the replace of A". */
export function requestName(kind: RequestKind, order: OrderRecord | undefined): string {
  if (kind === 'new') return order === undefined ? 'a new order' : `order ${orderName(order.key)}`;
  if (kind !== 'cancel' && kind !== 'replace') return kind === 'massCancel' ? 'a mass cancel' : 'a query';
  return order === undefined ? `a ${kind}` : `the ${kind} of ${orderName(order.key)}`;
}
