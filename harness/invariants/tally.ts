import type { Refusal } from '../../src/protocol/intents.js';
import type { Observer } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import type { Grounds } from '../facts/grounds.js';
import type { OrderRecord } from '../facts/order-record.js';
import type { OrderIntent } from '../facts/refusal-grounds.js';
import { orderName } from '../trace/trace.js';
import { changesNothing } from './intent-dropped.js';
import type { Excuse } from './invariant.js';

/** How many of one kind of order went out to the venue, and how many did not. */
export interface KindCount {
  sent: number;
  /** Refused or left in a queue, though the scenario did not expect that. */
  withheld: number;
  /** Those of them that had to be refused, such as one that is over the limit. */
  unavoidable: number;
}

/** What a gateway refused or was excused, in one run or in many. */
export interface Counts {
  intents: number;
  readonly refused: { [Reason in Refusal]?: number };
  /** For each exemption, how often it was used, and the first order that it was used for. */
  readonly excused: { [Kind in Excuse]?: { count: number; readonly order: string } };
  /** By a description such as "sell orders", "ioc orders" or "orders in XYZ". */
  readonly kinds: Record<string, KindCount>;
}

export function noCounts(): Counts {
  return { intents: 0, refused: {}, excused: {}, kinds: {} };
}

/** Adds `more` to `total`, and returns that. */
export function addCounts(total: Counts, more: Counts): Counts {
  total.intents += more.intents;
  for (const [refusal, count] of Object.entries(more.refused) as [Refusal, number][])
    total.refused[refusal] = (total.refused[refusal] ?? 0) + count;
  for (const [excuse, { count, order }] of Object.entries(more.excused))
    addExcuse(total, excuse as Excuse, order, count);
  for (const [kind, counts] of Object.entries(more.kinds)) {
    const sum = kindCount(total, kind);
    for (const key of ['sent', 'withheld', 'unavoidable'] as const) sum[key] += counts[key];
  }
  return total;
}

/**
 * The kinds of order that were asked for and never went out. A scenario may be there to test that an order is refused,
 * so a kind for which `allowsUnavoidable` holds is left out if each of its orders had to be refused.
 */
export function neverSent({ kinds }: Counts, allowsUnavoidable: (kind: string) => boolean): string[] {
  return Object.entries(kinds).flatMap(([kind, { sent, withheld, unavoidable }]) =>
    sent === 0 && withheld > (allowsUnavoidable(kind) ? unavoidable : 0) ? [kind] : [],
  );
}

/** Counts what a pass must print: the refusals, the excuses, and the kinds of order that did and did not go out. */
export class Tally {
  readonly counts = noCounts();
  /** The counts for each symbol. Looking them up by description would build a string for every order. */
  private readonly bySymbol: KindCount[] = [];

  excused(excuse: Excuse, order: OrderRecord): void {
    addExcuse(this.counts, excuse, orderName(order.key), 1);
  }

  observer({ clock, delivered }: Facts, { refusals, conditions }: Grounds): Observer {
    const { counts } = this;
    let hasGoneOut = false;
    return {
      intended: () => {
        hasGoneOut = false;
      },
      sent: ({ kind }, order, isRepeat) => {
        if (kind === 'cancel' || kind === 'massCancel') kindCount(counts, CANCELS).sent++;
        if (order === undefined || isRepeat || kind === 'queryStatus') return;
        hasGoneOut ||= kind !== 'cancel' || Boolean(order.asks?.length);
        // A new order carries out a replace, if one was asked for while it was in a queue or its forerunner was working.
        if (kind === 'replace' || (kind === 'new' && order.sentAsk !== null)) kindCount(counts, REPLACES).sent++;
        if (kind === 'new') for (const count of this.kindsOf(order.intent, order)) count.sent++;
      },
      decided: (intent, result, order) => {
        counts.intents++;
        if (result !== 'sent') counts.refused[result] = (counts.refused[result] ?? 0) + 1;
        if (intent.kind === 'cancel' && result !== 'sent' && order?.isConfirmedOpen && !refusals.isExpected(intent)) {
          const { nowNs } = clock;
          const isHeldUp =
            delivered.blindness !== null || conditions.afterFault.includes(nowNs) || conditions.budget.isLow(nowNs);
          kindCount(counts, CANCELS).withheld++;
          if (isHeldUp) kindCount(counts, CANCELS).unavoidable++;
        }
        if (hasGoneOut || order === undefined || (intent.kind !== 'new' && intent.kind !== 'replace')) return;
        if (intent.kind === 'new' ? order.intent !== intent : changesNothing(intent, order)) return;
        const ground = refusals.of(intent, result === 'sent' ? 'throttle' : result, order);
        if (ground === 'expected') return;
        for (const count of this.kindsOf(intent, order)) {
          count.withheld++;
          if (ground === 'required') count.unavoidable++;
        }
      },
    };
  }

  private kindsOf(intent: OrderIntent, { account }: OrderRecord): KindCount[] {
    if (intent.kind === 'replace') return [kindCount(this.counts, REPLACES)];
    this.bySymbol[account.index] ??= kindCount(this.counts, IN_SYMBOL + account.symbol);
    return [
      kindCount(this.counts, ORDER_KINDS[intent.side]),
      kindCount(this.counts, ORDER_KINDS[intent.price === null ? 'market' : intent.tif]),
      this.bySymbol[account.index] as KindCount,
    ];
  }
}

export const IN_SYMBOL = 'orders in ';
const CANCELS = 'cancels';
const REPLACES = 'replaces';

const ORDER_KINDS = {
  buy: 'buy orders',
  sell: 'sell orders',
  day: 'day limit orders',
  gtc: 'gtc limit orders',
  ioc: 'ioc limit orders',
  market: 'market orders',
} as const;

function kindCount({ kinds }: Counts, kind: string): KindCount {
  kinds[kind] ??= { sent: 0, withheld: 0, unavoidable: 0 };
  return kinds[kind];
}

function addExcuse({ excused }: Counts, excuse: Excuse, order: string, count: number): void {
  excused[excuse] ??= { count: 0, order };
  excused[excuse].count += count;
}
