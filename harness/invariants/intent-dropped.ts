import { isClosed } from '../../src/protocol/basics.js';
import type { NewIntent, ReplaceIntent } from '../../src/protocol/intents.js';
import type { Placement } from '../record/placement.js';
import { orderName } from '../record/trace.js';
import type { Invariant } from './invariant.js';

/** An order or a replace that was answered "sent" reaches the wire, unless it is overtaken or the gateway says otherwise. */
export const intentDropped: Invariant = {
  name: 'intent-dropped',
  watch(run) {
    const waiting = new Map<Placement, NewIntent | ReplaceIntent>();
    /** The order of the intent in hand, until a request for it goes out. Others may go in the same turn. */
    let unsent: Placement | undefined;
    const excuseAll = (): void => {
      if (waiting.size > 0) waiting.clear();
    };
    const isOvertaken = (order: Placement, { kind }: NewIntent | ReplaceIntent): boolean => {
      if (order.isCancelAsked || run.ledger.wasKilled) return true;
      if (kind === 'replace') return order.openQty === 0;
      const state = run.gateway?.orderState?.(order.key);
      return state !== undefined && isClosed(state);
    };
    return {
      intended: (_intent, order) => {
        unsent = order;
      },
      sent: ({ kind }, order) => {
        if (order === undefined || kind === 'queryStatus') return;
        if (order === unsent) unsent = undefined;
        if (waiting.size > 0) waiting.delete(order);
      },
      decided: (intent, result, order) => {
        if (result !== 'sent' || order === undefined || order !== unsent || run.gateway === null) return;
        if (intent.kind === 'new' || (intent.kind === 'replace' && !changesNothing(intent, order)))
          waiting.set(order, intent);
      },
      // What waited must not go out after an outage, and may no longer fit under the limit after a bust.
      warned: ({ kind }) => {
        if (kind === 'linkDown' || kind === 'gap' || kind === 'bust' || kind === 'correct') excuseAll();
      },
      crashed: excuseAll,
      alerted: excuseAll,
      unsettled: () => {
        for (const [order, intent] of waiting) {
          if (isOvertaken(order, intent)) continue;
          const name = `${intent.kind === 'new' ? '' : 'the replace of '}${orderName(order.key)}`;
          return { message: `${name} was answered "sent", and never went out`, order: order.key };
        }
        return undefined;
      },
    };
  },
};

/** As far as the gateway can know: a fill may be on its way to it. */
function changesNothing({ qty, price }: ReplaceIntent, order: Placement): boolean {
  const standing = order.sentAsk ?? order.intent;
  return price === standing.price && qty >= order.openQty && qty <= Math.max(standing.qty, order.openQty);
}
