import type { Intent, IntentResult } from '../protocol/intents.js';
import type { Inbound, Store } from '../protocol/port.js';
import type { Request } from '../protocol/requests.js';
import { applyEntry } from './apply-entry.js';
import { checkpointOf } from './checkpoint.js';
import { JOURNAL_FORMAT, JOURNAL_VERSION, type JournalEntry, type StartEntry } from './journal-entries.js';
import type { GatewayState } from './state.js';

/** A checkpoint costs one entry an order, so this many entries an order between two keeps its share constant. */
const ENTRIES_PER_ORDER_KEPT = 20;

/** Stores each entry, and only then lets it change the state. Checkpoints keep the store bounded. */
export class Journal {
  private entryCount = 0;

  constructor(
    private readonly state: GatewayState,
    private readonly store: Store<JournalEntry>,
    stored: Iterable<JournalEntry>,
  ) {
    for (const entry of stored) {
      applyEntry(state, entry);
      this.entryCount++;
    }
  }

  start(loggedIn: boolean, nowNs: number): void {
    if (nowNs < this.state.nowNs) {
      // Every stored wait would lie far ahead, and hold back even a cancel.
      throw new RangeError(
        `nowNs is ${nowNs}, and the journal reaches ${this.state.nowNs}; the clock must go on from there`,
      );
    }
    // What was stored says nothing of the link now.
    this.record(this.startEntry(loggedIn && this.entryCount === 0, nowNs));
  }

  record(entry: JournalEntry): void {
    this.append(entry);
    applyEntry(this.state, entry);
  }

  // These three are `record` for the entries of every turn. Where a store keeps nothing, no entry is then even made.

  decided(intent: Intent, result: IntentResult, deferred: boolean): void {
    this.append({ type: 'intent', atNs: this.state.nowNs, intent, result, deferred });
    if (result === 'sent') this.state.took(intent);
  }

  sent(request: Request): void {
    this.append({ type: 'sent', atNs: this.state.nowNs, request });
    this.state.sent(request);
  }

  received(message: Inbound): void {
    this.append({ type: 'received', atNs: this.state.nowNs, message });
    this.state.received(message);
  }

  checkpointIfDue(): void {
    const { settings, store } = this.state;
    if (this.entryCount < ENTRIES_PER_ORDER_KEPT * (settings.closedOrdersKept + store.open.length)) return;
    this.store.replace(this.checkpoint());
    this.entryCount = 0;
  }

  private append(entry: JournalEntry): void {
    this.store.append(entry);
    this.entryCount++;
  }

  private *checkpoint(): Generator<JournalEntry> {
    yield this.startEntry(false, this.state.nowNs);
    yield* checkpointOf(this.state);
  }

  private startEntry(loggedIn: boolean, atNs: number): StartEntry {
    const { settings, rules } = this.state;
    return { type: 'start', format: JOURNAL_FORMAT, version: JOURNAL_VERSION, atNs, loggedIn, settings, rules };
  }
}
