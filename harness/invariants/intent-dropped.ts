import { isClosed, SECOND_NS } from '../../src/protocol/basics.js';
import { matchesFilter, type ReplaceIntent } from '../../src/protocol/intents.js';
import type { OrderRecord } from '../facts/order-record.js';
import type { OrderIntent } from '../facts/refusal-grounds.js';
import { roughDuration } from '../formats/duration.js';
import { type Excuse, type Invariant, namesOrder, requestName } from './invariant.js';

/** How long a queue may stand still while the gateway could send. */
const QUEUE_DEADLINE_NS = 5 * SECOND_NS;

/** An order or a replace that was answered "sent", and has yet to go out. */
interface Queued {
  readonly intent: OrderIntent;
  readonly askedAtNs: number;
  /** The reading of the conditions' calm time when it was asked for. */
  calmNs: number;
  /** How much the gateway had then been told was filled. */
  readonly heardQty: number;
  /** The gateway could have refused it instead. */
  mayDecline: boolean;
  /** What allows the gateway to drop it. It may still send it. */
  excuse: Excuse | undefined;
  /** For a replace: the gateway's cancel has closed the order, and it owes a new one in its place. */
  isAwaitingStandIn: boolean;
  /** For a replace: it changes nothing, so it need not go out unless the gateway has cancelled the order for it. */
  isOptional: boolean;
}

/** An order or a replace that was answered "sent" reaches the wire in good time, unless something excuses that order. */
export const intentDropped: Invariant = {
  name: 'intent-dropped',
  watch(run, fail, _gateway, { grounds, excuse }) {
    const { clock, ledger } = run;
    const { conditions, refusals } = grounds;
    const queued = new Map<OrderRecord, Queued>();
    /** The order of the intent in hand, until a request for it goes out. Others may go in the same turn. */
    let unsent: OrderRecord | undefined;
    /** The reading of the calm time when an order last left the queue. */
    let movedAtCalmNs = 0;

    const isOvertaken = (order: OrderRecord, { intent, heardQty, isAwaitingStandIn }: Queued): boolean => {
      if (order.isCancelAsked || ledger.wasKilled) return true;
      if (intent.kind === 'new' || order.openQty > 0) return false;
      return !isAwaitingStandIn || order.filledQty - heardQty >= intent.qty;
    };
    const judgeDelay = (order: OrderRecord, entry: Queued): void => {
      const waitedNs = conditions.calmNs - Math.max(entry.calmNs, movedAtCalmNs);
      if (waitedNs <= QUEUE_DEADLINE_NS || !isOwed(order, entry)) return;
      const delay = `not sent for ${roughDuration(waitedNs)} in which it could have been`;
      const name = requestName(entry.intent.kind, order);
      fail(`${name} was answered "sent", and ${delay}; the limit is ${roughDuration(QUEUE_DEADLINE_NS)}`, order);
    };
    const excuseWhere = (reason: Excuse, applies: (order: OrderRecord, entry: Queued) => boolean): void => {
      for (const [order, entry] of queued) {
        if (entry.excuse !== undefined || !applies(order, entry)) continue;
        judgeDelay(order, entry);
        entry.excuse = reason;
      }
    };
    const mayDrop = (entry: Queued): boolean => entry.mayDecline || conditions.afterFault.untilNs >= entry.askedAtNs;
    const isShownClosed = (order: OrderRecord, entry: Queued): boolean => {
      const state = run.gateway?.orderState?.(order.key);
      return entry.intent.kind === 'new' && state !== undefined && isClosed(state) && mayDrop(entry);
    };
    const isOwed = (order: OrderRecord, entry: Queued): boolean =>
      !entry.isOptional && entry.excuse === undefined && !isShownClosed(order, entry);
    /** A cancel, a kill or the end of the order leaves nothing to send. By then it may already have been too late. */
    const dropIfOvertaken = (order: OrderRecord): void => {
      const entry = queued.get(order);
      if (entry === undefined || !isOvertaken(order, entry)) return;
      judgeDelay(order, entry);
      queued.delete(order);
    };
    const afterOutage = (): void => excuseWhere('dropped after an outage', () => true);

    return {
      intended: (_intent, order) => {
        unsent = order;
      },
      sent: ({ kind }, order) => {
        if (order === undefined || (kind !== 'new' && kind !== 'replace')) return;
        const entry = queued.size === 0 ? undefined : queued.get(order);
        if (order === unsent) unsent = undefined;
        if (entry === undefined) return;
        judgeDelay(order, entry);
        queued.delete(order);
        movedAtCalmNs = conditions.calmNs;
      },
      decided: (intent, result, order) => {
        // Between the cancel and the new order of a replace the order is closed, and a mass cancel covers it all the same.
        if (intent.kind === 'cancelAll' && result === 'sent')
          for (const each of queued.keys())
            each.isCancelAsked ||= matchesFilter(intent, each.account.symbol, each.side);
        if (queued.size > 0 && intent.kind !== 'new')
          for (const each of order ? [order] : queued.keys()) dropIfOvertaken(each);
        if (result !== 'sent' || order === undefined || order !== unsent || run.gateway === null) return;
        if (intent.kind !== 'new' && intent.kind !== 'replace') return;
        // A later replace takes the place of an earlier one, and of an order that is still in the queue.
        const earlier = queued.get(order);
        if (earlier?.intent.kind === 'new' && earlier.excuse === undefined) return;
        if (earlier !== undefined) judgeDelay(order, earlier);
        const isAwaitingStandIn = earlier?.isAwaitingStandIn ?? false;
        queued.set(order, {
          intent,
          askedAtNs: clock.nowNs,
          calmNs: earlier !== undefined && isOwed(order, earlier) ? earlier.calmNs : conditions.calmNs,
          heardQty: order.heardQty,
          mayDecline: refusals.mayDecline(intent, order),
          excuse: run.delivered.blindness === null ? undefined : 'dropped after an outage',
          isAwaitingStandIn,
          isOptional: intent.kind === 'replace' && !isAwaitingStandIn && changesNothing(intent, order),
        });
        dropIfOvertaken(order);
      },
      changed: (order, report) => {
        const entry = queued.size === 0 ? undefined : queued.get(order);
        if (entry === undefined) return;
        const isOwnCancel = report?.kind === 'cancelled' && report.reason === 'requested';
        if (isOwnCancel && entry.isOptional && order.isCancelledForReplace)
          Object.assign(entry, { isOptional: false, calmNs: conditions.calmNs });
        entry.isAwaitingStandIn ||= isOwnCancel && !entry.isOptional;
        dropIfOvertaken(order);
      },
      reacted: () => {
        const { maxOrderAgeNs } = grounds.policies;
        if (queued.size > 0 && maxOrderAgeNs !== undefined)
          excuseWhere('cancelled by a declared policy', ({ askedAtNs }) => clock.nowNs - askedAtNs >= maxOrderAgeNs);
      },
      delivered: (message, order) => {
        if (queued.size === 0) return;
        if (message.kind === 'linkDown' || message.kind === 'gap') afterOutage();
        // After a bust, what waits may no longer fit under the limit.
        else if (message.kind === 'bust' || message.kind === 'correct') excuseWhere('dropped after a bust', () => true);
        else if (message.kind === 'reject' && message.request === 'cancel' && order !== undefined) {
          // The venue has refused the first half of a replace, as it may refuse a whole one.
          if (queued.get(order)?.isAwaitingStandIn === false && order.wasCancelSent) queued.delete(order);
        }
      },
      crashed: afterOutage,
      alerted: (alert) =>
        excuseWhere('dropped and reported', (order, entry) => {
          return namesOrder(alert, order) && (mayDrop(entry) || refusals.mayDecline(entry.intent, order));
        }),
      unsettled: () => {
        for (const [order, entry] of queued) {
          if (!isOwed(order, entry) || isOvertaken(order, entry)) continue;
          const name = requestName(entry.intent.kind, order);
          const outcome = entry.isAwaitingStandIn ? 'only the cancel went out, and no new order' : 'it never went out';
          return { message: `${name} was answered "sent", but ${outcome}`, order: order.key };
        }
        return undefined;
      },
      settled: () => {
        for (const [order, entry] of queued) {
          const reason = entry.excuse ?? (isShownClosed(order, entry) ? 'dropped and reported' : undefined);
          if (reason !== undefined && !entry.isOptional && !isOvertaken(order, entry)) excuse(reason, order);
        }
      },
    };
  },
};

/** As far as the gateway can know: a fill may be on its way to it. */
export function changesNothing({ qty, price }: ReplaceIntent, order: OrderRecord): boolean {
  const standing = order.sentAsk ?? order.intent;
  return price === standing.price && qty >= order.openQty && qty <= Math.max(standing.qty, order.openQty);
}
