import type { OrderKey, Side } from '../../src/protocol/basics.js';
import type { Gateway } from '../../src/protocol/port.js';
import type { Evidence } from '../record/evidence.js';
import type { Observer } from '../record/observer.js';
import type { Account, Placement } from '../record/placement.js';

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
}

export type Fail = (message: string, order?: Placement) => void;

export interface Invariant {
  readonly name: string;
  /** `gateway` is the first life of the gateway under test. A string says why this cannot be checked. */
  watch(run: Evidence, fail: Fail, gateway: Gateway): Watch | string;
}

export const SIDES: readonly Side[] = ['buy', 'sell'];

export const DIRECTIONS = { buy: 'long', sell: 'short' } as const;

/** The tighter of what the scenario sets and what the gateway declares. */
export function limitsOf({ settings }: Evidence, { declares }: Gateway): Record<Side, number> {
  return {
    buy: Math.min(settings.maxLong, declares.maxLong ?? settings.maxLong),
    sell: Math.min(settings.maxShort, declares.maxShort ?? settings.maxShort),
  };
}

/** Checks the symbol concerned and one other in turn, so that a turn costs the same however many there are. */
export function eachTurn(
  { ledger }: Evidence,
  check: (account: Account, order?: Placement) => void,
): (order: Placement | undefined) => void {
  let next = 0;
  return (order) => {
    if (order !== undefined) check(order.account, order);
    next = next + 1 < ledger.accounts.length ? next + 1 : 0;
    const other = ledger.accounts[next];
    if (other !== undefined && other !== order?.account) check(other);
  };
}

/** Names the symbol only where there is more than one. */
export function inSymbol({ ledger }: Evidence, account: Account): string {
  return ledger.accounts.length > 1 ? ` in ${account.symbol}` : '';
}
