import type { RunningHash } from '../kernel/hash.js';
import type { Clock } from '../kernel/scheduler.js';
import type { Observer } from './observer.js';

/** Folds what the gateway decides, sends and is told into a fingerprint of the run. */
export function traceHasher(hash: RunningHash, clock: Clock): Observer {
  // A word's first letter and length tell these words apart, without a pass over each one.
  const mark = (word: string): void => {
    hash.addNumber(clock.nowNs);
    hash.addNumber(word.charCodeAt(0) * 256 + word.length);
  };
  return {
    decided: (_intent, result) => mark(result),
    sent: (request) => {
      mark(request.kind);
      if (request.kind === 'cancel') hash.add(request.id);
      if (request.kind !== 'new' && request.kind !== 'replace') return;
      hash.add(request.id);
      hash.addNumber(request.qty);
      hash.addNumber(request.price ?? 0);
    },
    changed: (order, report) => {
      mark(report?.kind ?? 'rejected');
      hash.addNumber(order.openQty);
      hash.addNumber(order.account.position);
    },
    delivered: (message) => mark(message.kind),
  };
}
