import type { RejectReport } from '../../src/protocol/reports.js';
import { type Bug, bug, type Change, override, refusing } from './wrappers.js';

function readingRetryAfter(waitNsOf: (reject: RejectReport) => number): Change<'receive'> {
  return (message, pass) => pass(message.kind === 'reject' ? { ...message, retryAfterNs: waitNsOf(message) } : message);
}

/** Mistakes about when a request may go. */
export const PACING_BUGS: readonly Bug[] = [
  bug('bucket-without-window', 'published-limit', {
    mistake: "trusts a bucket to keep under the venue's window",
    settings: () => ({ window: 'off' }),
  }),
  bug('burst-averaged-away', 'published-limit', {
    mistake: "counts over a window ten times as long as the venue's",
    rules: ({ limits }) => ({
      limits: limits.map((each) => ({ ...each, limit: 10 * each.limit, perNs: 10 * each.perNs })),
    }),
  }),
  bug('weights-ignored', 'published-limit', {
    mistake: 'counts every request as one, whatever its weight',
    rules: ({ limits }) => ({
      limits: limits.map((each) => {
        const ones = Object.entries(each.weights).map(([kind, weight]) => [kind, Math.min(weight, 1)]);
        return { ...each, weights: Object.fromEntries(ones) };
      }),
    }),
  }),
  bug('orders-spend-the-reserve', 'own-budget', {
    mistake: 'lets new orders spend the tokens kept for cancels',
    patch({ state: { pacer } }) {
      const hasWindows = pacer.save().windows.length > 0;
      override(pacer, 'readyAtNs', (readyAtNs) => (kind) => readyAtNs(kind === 'new' && !hasWindows ? 'cancel' : kind));
    },
  }),
  bug('restart-refills-bucket', 'own-budget', {
    mistake: 'fills its bucket at every restart',
    patch({ state: { pacer, settings } }, { stored, nowNs }) {
      if (stored.length === 0) return;
      pacer.load({ ...pacer.save(), windows: [], bucket: { nanoTokens: settings.burst * 1e9, spentAtNs: nowNs } });
    },
  }),
  bug('retry-after-shortened', 'retry-after', {
    mistake: "lets its own backoff overrule the venue's Retry-After",
    receive: readingRetryAfter(({ retryAfterNs }) => retryAfterNs / 2),
  }),
  bug('retry-after-capped', 'retry-after', {
    mistake: 'waits at most 10 s, however long the venue asks for',
    receive: readingRetryAfter(({ retryAfterNs }) => Math.min(retryAfterNs, 1e10)),
  }),
  bug('ban-is-not-waited-out', 'retry-after', {
    mistake: 'reads a Retry-After on a throttle reject, and not on a ban',
    receive: readingRetryAfter(({ reason, retryAfterNs }) => (reason === 'banned' ? 0 : retryAfterNs)),
  }),
  bug('backoff-delays-cancels', 'cancel-held-back', {
    mistake: 'applies the latency backoff to cancels too',
    intent: refusing('cancel', 'backoff', (_, { brake, state }) => brake?.holdsBack(state.nowNs)),
  }),
  bug('retries-in-a-tight-loop', 'runaway', {
    mistake: 'polls for a token with a timer of no length',
    patch(gateway, { port }) {
      override(gateway, 'timer', (timer) => (nowNs) => {
        timer(nowNs);
        if (Number.isFinite(gateway.sender.blockedUntilNs)) port.setTimer(nowNs);
      });
    },
  }),
];
