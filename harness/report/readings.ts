import type { Side } from '../../src/protocol/basics.js';
import type { Observer } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import type { OrderRecord, SymbolRecord } from '../facts/order-record.js';
import { limitsOf } from '../invariants/invariant.js';
import { type Gauges, readGauges } from '../trace/trace.js';

export interface Reading extends Gauges {
  readonly atNs: number;
  /** The invariants that broke here. */
  readonly broken: string[];
}

/** How many changes of a symbol to keep ahead of its first violation, and again after it. */
const READINGS_MAX = 40;
/** Reading every symbol on every timer would make a run with thousands of them slow. */
const SWEPT_SYMBOLS_MAX = 16;

/** Records, for each symbol, the changes in position and exposure around its first violation. */
export class Readings {
  limits: Record<Side, number> = { buy: Number.POSITIVE_INFINITY, sell: Number.POSITIVE_INFINITY };
  /** The symbols that violations were about, in order. */
  readonly blamed = new Set<string>();
  private readonly bySymbol = new Map<string, Reading[]>();

  /** Up to the last violation that was kept. */
  of(symbol: string): Reading[] {
    const readings = this.bySymbol.get(symbol) ?? [];
    return readings.slice(0, readings.findLastIndex(({ broken }) => broken.length > 0) + 1);
  }

  readonly observe = (run: Facts): Observer => {
    if (run.gateway !== null) this.limits = limitsOf(run, run.gateway);
    const swept = (): SymbolRecord[] => run.ledger.accounts.slice(0, SWEPT_SYMBOLS_MAX);
    const take = (order?: OrderRecord): void => {
      for (const account of order === undefined ? swept() : [order.account]) this.take(run, account);
    };
    return {
      changed: take,
      reacted: take,
      crashed: take,
      violated: (invariant, message, key) => {
        const account = key === undefined ? undefined : run.ledger.withKey(key)?.account;
        const words = new Set(message.split(/[\s,:;]+/));
        const named = account === undefined ? run.ledger.accounts.filter(({ symbol }) => words.has(symbol)) : [account];
        for (const each of named.length > 0 ? named : swept()) {
          this.take(run, each, true)?.broken.push(invariant);
          this.blamed.add(each.symbol);
        }
      },
    };
  };

  private take(run: Facts, account: SymbolRecord, isViolation = false): Reading | undefined {
    const readings = this.bySymbol.get(account.symbol) ?? [];
    this.bySymbol.set(account.symbol, readings);
    if (readings.length >= 2 * READINGS_MAX) return undefined;
    const now: Reading = { ...readGauges(run, account), atNs: run.clock.nowNs, broken: [] };
    const last = readings.at(-1);
    const keys = ['venuePosition', 'position', 'worstLong', 'worstShort'] as const;
    const isUnchanged = last !== undefined && keys.every((key) => last[key] === now[key]);
    if (isUnchanged && (!isViolation || last.atNs === now.atNs)) return last;
    if (readings.push(now) > READINGS_MAX && !this.blamed.has(account.symbol)) readings.shift();
    return now;
  }
}
