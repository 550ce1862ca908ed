import { type JournalEntry, startEntry } from './journal-entries.js';
import type { GatewayState } from './state.js';

/** The entries that stand in for a gateway's whole past. */
export function* checkpointOf(state: GatewayState): Generator<JournalEntry> {
  const atNs = state.nowNs;
  yield startEntry(state.settings, state.rules, false, atNs);
  yield { type: 'checkpoint', atNs, ...state.save() };
  for (const saved of state.store.saveOrders()) yield { type: 'order', atNs, ...saved };
}
