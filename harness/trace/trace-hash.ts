import type { WireId } from '../../src/protocol/basics.js';
import type { Observer } from '../facts/events.js';
import type { RunningHash } from '../kernel/hash.js';
import type { Clock } from '../kernel/scheduler.js';

/** Folds what the gateway decides, sends and is told into a fingerprint of the run. */
export function traceHasher(hash: RunningHash, clock: Clock): Observer {
  const addId = (id: WireId, beside: number): void => {
    if (typeof id === 'string') hash.addText(id);
    hash.add(typeof id === 'string' ? 0 : id, beside);
  };
  return {
    decided: (_intent, result) => {
      if (result !== 'sent') hash.addText(result);
      hash.add(clock.nowNs, 0);
    },
    sent: (request) => {
      hash.add(clock.nowNs, request.kind.length);
      if (request.kind === 'cancel') addId(request.id, 0);
      else if (request.kind === 'new' || request.kind === 'replace') {
        addId(request.id, request.qty);
        hash.add(request.price ?? 0, 0);
      }
    },
    changed: (order) => {
      hash.add(clock.nowNs, order.openQty);
      hash.add(order.filledQty, order.account.position);
    },
    // What the message is follows from all that went before, so its time and a trace of its kind are enough.
    delivered: (message) => hash.add(clock.nowNs, message.kind.length),
  };
}
