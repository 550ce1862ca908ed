import { Order, type Race } from '../orders/order.js';
import type { OrderKey, WireId } from '../protocol/basics.js';
import { type CheckpointEntry, type OrderEntry, STORED_ORDER_FIELDS, type StoredOrder } from './journal-entries.js';
import type { GatewayState } from './state.js';

/** The entries that stand in for a gateway's whole past. */
export function* checkpointOf(state: GatewayState): Generator<CheckpointEntry | OrderEntry> {
  const { store, nowNs: atNs } = state;
  yield {
    type: 'checkpoint',
    atNs,
    sendCount: state.sendCount,
    fillsCursor: state.fillsCursor,
    killed: state.killed,
    connected: state.connected,
    blind: state.blind,
    races: state.orders.races,
    positions: [...store.exposures].map(([symbol, { position }]) => [symbol, position]),
    pacer: state.pacer.save(),
    retiredIds: [...store.retiredIds],
    retiredPlainIds: [...store.retiredPlainIds],
    forgottenUpToId: store.forgottenUpToId,
    unsentOrderId: state.unsentOrderId,
    impossibleCount: state.breaks.openCount - (state.reconciler?.openCount ?? 0),
    // Open differences are found again from the orders.
    breaks: state.breaks.record.filter((found) => found.kind === 'impossible' || found.closedAtNs !== null),
  };
  const idsByOrder = new Map<Order, WireId[]>();
  for (const [, order] of store.byKey.entries()) idsByOrder.set(order, []);
  for (const [id, order] of store.byId.entries()) idsByOrder.get(order)?.push(id);
  const firstUnder = new Map<Race | null, OrderKey>();
  for (const [order, ids] of idsByOrder) {
    if (order.cancelRace?.crossed === false && !firstUnder.has(order.cancelRace))
      firstUnder.set(order.cancelRace, order.key);
    const cancelRaceOf = firstUnder.get(order.cancelRace);
    const replaceRaceId = order.replaceRace?.crossed === false ? order.replacedId : undefined;
    const stored = Object.fromEntries(STORED_ORDER_FIELDS.map((field) => [field, order[field]])) as StoredOrder;
    const executions = [...(order.executions?.values() ?? [])].map(({ difference: _, ...saved }) => saved);
    yield {
      type: 'order',
      atNs,
      symbol: order.exposure.symbol,
      order: stored,
      ids,
      executions,
      cancelRaceOf,
      replaceRaceId,
    };
  }
}

export function loadCheckpoint(state: GatewayState, entry: CheckpointEntry): void {
  state.sendCount = entry.sendCount;
  state.fillsCursor = entry.fillsCursor;
  state.killed = entry.killed;
  state.connected = entry.connected;
  state.blind = entry.blind;
  state.orders.races = entry.races;
  for (const [symbol, position] of entry.positions) state.store.exposureOf(symbol).position = position;
  state.pacer.load(entry.pacer);
  for (const id of entry.retiredIds) state.store.retiredIds.push(id);
  for (const id of entry.retiredPlainIds) state.store.retiredPlainIds.push(id);
  state.store.forgottenUpToId = entry.forgottenUpToId;
  state.unsentOrderId = entry.unsentOrderId;
  state.breaks.openCount = entry.impossibleCount;
  for (const found of entry.breaks) state.breaks.record.push(found);
}

export function loadOrder(state: GatewayState, entry: OrderEntry): void {
  const { order: stored } = entry;
  const request = { ...stored, order: stored.key, qty: stored.openQty };
  const order = Object.assign(new Order(request, state.store.exposureOf(entry.symbol), stored.sentAtNs), stored);
  state.store.add(order);
  if (entry.cancelRaceOf !== undefined) {
    order.cancelRace = state.store.byKey.get(entry.cancelRaceOf)?.cancelRace ?? { crossed: false };
  }
  if (entry.replaceRaceId !== undefined) {
    order.replacedId = entry.replaceRaceId;
    order.replaceRace = { crossed: false };
  }
  for (const id of entry.ids) state.store.byId.set(id, order);
  for (const saved of entry.executions) {
    const execution = Object.assign(order.execution(saved.execId), saved);
    state.reconciler?.compareExecution(order, execution, entry.atNs);
  }
  state.orders.recount(order);
}
