import type { GatewayState } from '../gateway/state.js';
import type { Store } from '../protocol/port.js';
import { applyEntry } from './apply-entry.js';
import { checkpointOf } from './checkpoint.js';
import { JOURNAL_FORMAT, JOURNAL_VERSION, type JournalEntry, type StartEntry } from './entries.js';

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
    this.store.append(entry);
    this.entryCount++;
    applyEntry(this.state, entry);
  }

  checkpointIfDue(): void {
    const { settings, store } = this.state;
    if (this.entryCount < ENTRIES_PER_ORDER_KEPT * (settings.closedOrdersKept + store.open.length)) return;
    this.store.replace(this.checkpoint());
    this.entryCount = 0;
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
