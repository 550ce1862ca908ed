import { formatDecimal } from '../../formats/log-qty.js';
import type { LogLedger } from './ledger.js';
import type { Execution, LoggedOrder } from './logged-order.js';
import type { Session } from './session.js';

interface Booked {
  readonly order: LoggedOrder;
  readonly execution: Execution;
}

/** Adds a break to `log` for each execution, net of busts and corrections, on which the two differ. */
export function compareDropCopy(log: LogLedger, copy: LogLedger): void {
  let [ours, theirs] = [executionsOf(log), executionsOf(copy)];
  const pairBy = (keyOf: (booked: Booked) => string, differ?: (own: Booked, copied: Booked) => void): void => {
    const waiting = new Map<string, Booked[]>();
    for (const booked of theirs) {
      const key = keyOf(booked);
      if (waiting.get(key)?.push(booked) === undefined) waiting.set(key, [booked]);
    }
    ours = ours.filter((own) => {
      const copied = waiting.get(keyOf(own))?.pop();
      if (copied !== undefined) differ?.(own, copied);
      return copied === undefined;
    });
    theirs = [...waiting.values()].flat();
  };
  const report = ({ order, execution }: Booked, text: string): void =>
    log.broke('drop-copy', order, execution, `execution ${execution.id} of order ${order.id} ${text}`);
  const terms = ({ order, execution }: Booked): string =>
    `${order.side} ${formatDecimal(execution.qty)} ${order.symbol}`;
  // An execution's id may repeat across orders, and a drop copy may have its own ids for orders.
  pairBy((booked) => `${booked.execution.id} ${booked.order.id} ${terms(booked)}`);
  pairBy((booked) => `${booked.execution.id} ${terms(booked)}`);
  pairBy(({ order, execution }) => `${execution.id} ${order.id} ${order.side} ${execution.qty}`);
  pairBy(
    ({ execution }) => execution.id,
    (own, copied) =>
      report(own, `is ${terms(own)} here, and ${terms(copied)} at ${copied.execution.file}:${copied.execution.line}`),
  );
  for (const own of ours) if (own.execution.qty > 0n) report(own, `(${terms(own)}) is not on the drop copy`);
  for (const copied of theirs)
    if (copied.execution.qty > 0n) report(copied, `(${terms(copied)}) is only on the drop copy`);
}

/** One log may hold a session and its drop copy. The copy's orders are marked, so that nothing counts twice. */
export function markCopies(ledger: LogLedger): void {
  const { sessions, warn } = ledger;
  const copies = sessions.filter(({ hasRequests, book }) => !hasRequests && book.orders.length > 0);
  if (copies.length === 0 || sessions.length === 1) return;
  const owners = new Map<string, Session>();
  for (const session of [...sessions.filter(({ hasRequests }) => hasRequests), ...copies]) {
    for (const order of session.book.orders) {
      const { venueId, side, symbol, executions } = order;
      const ids = executions?.map(({ id, qty }) => `${id} ${qty}`) ?? [order.id];
      const keys = ids.map((id) => `${venueId} ${side} ${symbol} ${id}`);
      order.isCopy = !session.hasRequests && keys.some((key) => (owners.get(key) ?? session) !== session);
      if (!order.isCopy) {
        for (const key of keys) owners.set(key, session);
        continue;
      }
      for (const [index, execution] of executions?.entries() ?? []) {
        if (execution.qty === 0n || owners.has(keys[index] as string)) continue;
        const text = `execution ${execution.id} of order ${order.id} (${formatDecimal(execution.qty)}) is only on the drop copy`;
        ledger.broke('drop-copy', order, execution, text);
      }
      if (executions?.[0] !== undefined)
        warn(
          'copied-session',
          executions[0],
          'a session repeats the fills of another, as a drop copy does; the total counts them once',
        );
    }
  }
}

function executionsOf({ orders }: LogLedger): Booked[] {
  return orders
    .filter(({ isCopy }) => !isCopy)
    .flatMap((order) => order.executions?.map((execution) => ({ order, execution })) ?? []);
}
