import type { Intent, IntentResult, Refusal } from '../../src/protocol/intents.js';
import type { RequestKind } from '../../src/protocol/requests.js';
import type { Facts } from '../facts/facts.js';
import { changesNothing } from '../facts/intents.js';
import type { OrderRecord } from '../facts/order-record.js';
import { addCounts, type Counts, IN_SYMBOL, type KindCount, noCounts } from './counts.js';

const ORDER_TYPES = {
  day: 'day limit orders',
  gtc: 'gtc limit orders',
  ioc: 'ioc limit orders',
  market: 'market orders',
} as const;

/** Counts what a pass must print: the refusals, and the kinds of order that did and did not go out. */
export class IntentCounter {
  /** The counts for each symbol. Looking them up by description would build a string for every order. */
  private readonly bySymbol: KindCount[] = [];
  private readonly byDescription = new Map<string, KindCount>();
  private intentCount = 0;
  private readonly refused = new Map<Refusal, number>();

  constructor(private readonly facts: Facts) {}

  /** A copy of the counts so far. */
  read(excused: Counts['excused']): Counts {
    const counts = addCounts(noCounts(), { intents: this.intentCount, refused: {}, excused, kinds: {} });
    for (const [refusal, count] of this.refused) counts.refused[refusal] = count;
    for (const [description, count] of this.byDescription) counts.kinds[description] = { ...count };
    return counts;
  }

  sent(kind: RequestKind, order: OrderRecord | undefined, isRepeat: boolean): void {
    if (kind === 'cancel' || kind === 'massCancel') this.kind('cancels').sent++;
    if (order === undefined || isRepeat) return;
    // A new order carries out a replace, if one was asked for while it was in a queue or the order before it was working.
    if (kind === 'replace' || (kind === 'new' && order.sentTerms !== null)) this.kind('replaces').sent++;
    if (kind === 'new') for (const count of this.kindsOf(order)) count.sent++;
  }

  decided(intent: Intent, result: IntentResult, order: OrderRecord | undefined): void {
    const { clock, intents, refusals, delivered, conditions, budget } = this.facts;
    this.intentCount++;
    if (result !== 'sent') this.refused.set(result, (this.refused.get(result) ?? 0) + 1);
    if (order === undefined) return;
    if (intent.kind === 'cancel') {
      if (result === 'sent' || !order.isConfirmedOpen || refusals.isExpected(intent)) return;
      withhold(
        this.kind('cancels'),
        delivered.blindness !== null || conditions.isAfterFault || budget.isLow(clock.nowNs),
      );
    } else if (!intents.hasGoneOut && refusals.ground !== 'expected') {
      const isUnavoidable = refusals.ground === 'required';
      if (intent.kind === 'replace' && !changesNothing(intent, order)) withhold(this.kind('replaces'), isUnavoidable);
      else if (order.intent === intent) for (const count of this.kindsOf(order)) withhold(count, isUnavoidable);
    }
  }

  private kindsOf({ account, intent }: OrderRecord): KindCount[] {
    this.bySymbol[account.index] ??= this.kind(IN_SYMBOL + account.symbol);
    const type = ORDER_TYPES[intent.price === null ? 'market' : intent.tif];
    const side = intent.side === 'buy' ? 'buy orders' : 'sell orders';
    return [this.kind(side), this.kind(type), this.bySymbol[account.index] as KindCount];
  }

  private kind(description: string): KindCount {
    let count = this.byDescription.get(description);
    if (count === undefined) {
      count = { sent: 0, withheld: 0, unavoidable: 0 };
      this.byDescription.set(description, count);
    }
    return count;
  }
}

function withhold(count: KindCount, isUnavoidable: boolean): void {
  count.withheld++;
  if (isUnavoidable) count.unavoidable++;
}
