import { loadCheckpoint, loadOrder } from './checkpoint.js';
import type { JournalEntry } from './journal-entries.js';
import type { GatewayState } from './state.js';

/** Changes the state as the entry did when it was written, for a restart or a replay. */
export function applyEntry(state: GatewayState, entry: JournalEntry): void {
  state.nowNs = entry.atNs;
  switch (entry.type) {
    case 'received':
      state.received(entry.message);
      break;
    case 'sent':
      state.sent(entry.request);
      break;
    case 'intent':
      if (entry.result === 'sent') state.took(entry.intent);
      break;
    case 'start':
      state.connected = entry.loggedIn;
      state.blind = !entry.loggedIn;
      // Each life's entries must find the orders that it remembered, no more and no fewer.
      state.store.retiredIdsMax = entry.settings.closedOrdersKept;
      break;
    case 'recovered':
      state.blind = false;
      break;
    case 'checkpoint':
      loadCheckpoint(state, entry);
      break;
    case 'order':
      loadOrder(state, entry);
  }
}
