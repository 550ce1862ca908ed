import type { Order } from '../../src/orders/order.js';
import { type Bug, bug, deciding, intercepting, patched } from './planting.js';

/** Mistakes that show only once something has happened many times. */
export const WEAR_BUGS: readonly Bug[] = [
  bug(
    'dedupe-keeps-64-fills',
    'fill-booked-once',
    'knows a duplicate only among the last 64 fills',
    patched((gateway, setup) => {
      const seen: string[] = [];
      intercepting((message, { order, pass }) => {
        if (message.kind === 'fill') {
          const name = `${message.id} ${message.execId}`;
          const index = seen.lastIndexOf(name);
          if (index >= 0 && index < seen.length - 64) order?.exposure.addFilled(order.side, message.execQty);
          seen.push(name);
        }
        pass(message);
      })(gateway, setup);
    }),
  ),
  bug(
    'order-table-turns-over',
    'position-mismatch',
    'keeps its orders in a ring of 256, and loses one that is still working',
    patched((gateway) => {
      const { orders } = gateway.state;
      const placed: unknown[] = [];
      const sentNew = orders.sentNew.bind(orders);
      const book = orders.book.bind(orders);
      const isLost = ({ key }: Order): boolean => placed.slice(0, -256).includes(key);
      orders.sentNew = (request, nowNs) => {
        placed.push(request.order);
        return sentNew(request, nowNs);
      };
      orders.book = (order, report) => (isLost(order) ? undefined : book(order, report));
    }),
  ),
  bug(
    'mass-cancel-takes-one-page',
    'cancel-abandoned',
    'cancels only the first 50 orders when asked for all',
    deciding((intent, pass, { state }) => {
      const covered = intent.kind === 'cancelAll' ? state.openOrders(intent) : [];
      if (covered.length <= 50) return pass(intent);
      for (const { key } of covered.slice(0, 50)) pass({ kind: 'cancel', order: key });
      return 'sent';
    }),
  ),
  bug(
    'reconnects-run-out',
    'never-resumes',
    'counts its outages for good, and stays offline after the tenth',
    patched((gateway, setup) => {
      let outageCount = 0;
      intercepting((message, { pass }) => {
        if (message.kind === 'linkDown') outageCount++;
        if (message.kind !== 'caughtUp' || outageCount < 10) pass(message);
      })(gateway, setup);
    }),
  ),
];
