import { formatDecimal } from '../../formats/log-qty.js';
import { describePlace } from '../findings.js';
import type { LogLedger } from './ledger.js';
import type { LoggedFill, LoggedOrder } from './logged-order.js';
import type { Session } from './session.js';

interface OrderFill {
  readonly order: LoggedOrder;
  readonly fill: LoggedFill;
}

/** The keys that pair two fills, strictest first. An ExecID may repeat, and a drop copy may have its own order ids. */
const PAIRING_KEYS: readonly ((each: OrderFill) => string)[] = [
  (each) => `${each.fill.id} ${each.order.id} ${termsOf(each)}`,
  (each) => `${each.fill.id} ${termsOf(each)}`,
  ({ order, fill }) => `${fill.id} ${order.id} ${order.side} ${fill.qty}`,
];

/** Adds a break to `log` for each fill, net of busts and corrections, on which the two logs differ. */
export function compareDropCopy(log: LogLedger, copy: LogLedger): void {
  let [ours, theirs] = [fillsOf(log), fillsOf(copy)];
  const removePairs = (keyOf: (each: OrderFill) => string, onPair?: (own: OrderFill, copied: OrderFill) => void) => {
    const waiting = new Map<string, OrderFill[]>();
    for (const each of theirs) if (!waiting.get(keyOf(each))?.push(each)) waiting.set(keyOf(each), [each]);
    ours = ours.filter((own) => {
      const copied = waiting.get(keyOf(own))?.pop();
      if (copied !== undefined) onPair?.(own, copied);
      return copied === undefined;
    });
    theirs = [...waiting.values()].flat();
  };
  for (const keyOf of PAIRING_KEYS) removePairs(keyOf);
  removePairs(
    ({ fill }) => fill.id,
    (own, copied) =>
      report(log, own, `is ${termsOf(own)} here, and ${termsOf(copied)} at ${describePlace(copied.fill)}`),
  );
  for (const each of ours) if (each.fill.qty > 0n) report(log, each, `(${termsOf(each)}) is not on the drop copy`);
  for (const each of theirs) if (each.fill.qty > 0n) report(log, each, `(${termsOf(each)}) is only on the drop copy`);
}

/** One log may hold a session and its drop copy. This marks the copy's orders, so that no fill counts twice. */
export function markCopies(ledger: LogLedger): void {
  const { sessions, findings } = ledger;
  const copies = sessions.filter(({ hasRequests, orders }) => !hasRequests && orders.all.length > 0);
  if (copies.length === 0 || sessions.length === 1) return;
  const warning = 'a session repeats the fills of another, as a drop copy does; the total counts them once';
  const owners = new Map<string, Session>();
  for (const session of [...sessions.filter(({ hasRequests }) => hasRequests), ...copies]) {
    for (const order of session.orders.all) {
      const { venueId, side, symbol, fills } = order;
      const ids = fills?.map(({ id, qty }) => `${id} ${qty}`) ?? [order.id];
      const keys = ids.map((id) => `${venueId} ${side} ${symbol} ${id}`);
      order.isCopy = !session.hasRequests && keys.some((key) => (owners.get(key) ?? session) !== session);
      if (!order.isCopy) for (const key of keys) owners.set(key, session);
      if (!order.isCopy || fills === undefined) continue;
      findings.warn('copied-session', fills[0] as LoggedFill, warning);
      for (const [index, fill] of fills.entries())
        if (fill.qty !== 0n && !owners.has(keys[index] as string))
          report(ledger, { order, fill }, `(${formatDecimal(fill.qty)}) is only on the drop copy`);
    }
  }
}

function report({ findings }: LogLedger, { order, fill }: OrderFill, text: string): void {
  findings.addBreak('drop-copy', order, fill, `execution ${fill.id} of order ${order.id} ${text}`);
}

function termsOf({ order, fill }: OrderFill): string {
  return `${order.side} ${formatDecimal(fill.qty)} ${order.symbol}`;
}

function fillsOf({ orders }: LogLedger): OrderFill[] {
  return orders.flatMap((order) => (order.isCopy ? [] : (order.fills ?? []).map((fill) => ({ order, fill }))));
}
