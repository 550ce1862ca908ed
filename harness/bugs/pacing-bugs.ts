import type { JournalEntry } from '../../src/gateway/journal-entries.js';
import { type Bug, believing, bug, deciding, hearing, madeFrom, patched } from './planting.js';

/** Mistakes about when a request may go. */
export const PACING_BUGS: readonly Bug[] = [
  bug(
    'bucket-without-window',
    'published-limit',
    "trusts a bucket to keep under the venue's window",
    madeFrom((setup) => ({ ...setup, settings: { ...setup.settings, window: 'off' } })),
  ),
  bug(
    'burst-averaged-away',
    'published-limit',
    "counts over a window ten times as long as the venue's",
    believing(({ limits }) => ({
      limits: limits.map((each) => ({ ...each, limit: 10 * each.limit, perNs: 10 * each.perNs })),
    })),
  ),
  bug(
    'weights-ignored',
    'published-limit',
    'counts every request as one, whatever its weight',
    believing(({ limits }) => ({
      limits: limits.map((each) => {
        const ones = Object.entries(each.weights).map(([kind, weight]) => [kind, Math.min(weight, 1)]);
        return { ...each, weights: Object.fromEntries(ones) };
      }),
    })),
  ),
  bug(
    'orders-spend-the-reserve',
    'own-budget',
    'lets new orders spend the tokens kept for cancels',
    patched(({ state: { pacer } }) => {
      const readyAtNs = pacer.readyAtNs.bind(pacer);
      pacer.readyAtNs = (kind) =>
        kind === 'new' && pacer.save().windows.length === 0 ? readyAtNs('cancel') : readyAtNs(kind);
    }),
  ),
  bug(
    'restart-refills-bucket',
    'own-budget',
    'starts every life with a full bucket',
    patched(({ state: { pacer, settings } }, { stored, nowNs }) => {
      if ((stored as JournalEntry[]).length === 0) return;
      pacer.load({ ...pacer.save(), windows: [], bucket: { nanoTokens: settings.burst * 1e9, spentAtNs: nowNs } });
    }),
  ),
  bug(
    'retry-after-shortened',
    'retry-after',
    "lets its own backoff overrule the venue's Retry-After",
    hearing((message, { pass }) =>
      pass(message.kind === 'reject' ? { ...message, retryAfterNs: message.retryAfterNs / 2 } : message),
    ),
  ),
  bug(
    'retry-after-capped',
    'retry-after',
    'waits at most 10 s, however long the venue asks for',
    hearing((message, { pass }) =>
      pass(message.kind === 'reject' ? { ...message, retryAfterNs: Math.min(message.retryAfterNs, 1e10) } : message),
    ),
  ),
  bug(
    'ban-is-not-waited-out',
    'retry-after',
    'reads a Retry-After on a throttle reject, and not on a ban',
    hearing((message, { pass }) =>
      pass(message.kind === 'reject' && message.reason === 'banned' ? { ...message, retryAfterNs: 0 } : message),
    ),
  ),
  bug(
    'backoff-delays-cancels',
    'cancel-held-back',
    'applies the latency backoff to cancels too',
    deciding((intent, pass, { brake, state }) =>
      intent.kind === 'cancel' && brake?.holdsBack(state.nowNs) ? 'backoff' : pass(intent),
    ),
  ),
  bug(
    'retries-in-a-tight-loop',
    'runaway',
    'polls for a token with a timer of no length',
    patched((gateway, { port }) => {
      const timer = gateway.timer.bind(gateway);
      gateway.timer = (nowNs) => {
        timer(nowNs);
        if (Number.isFinite(gateway.sender.blockedUntilNs)) port.setTimer(nowNs);
      };
    }),
  ),
];
