// The gateway with no venue behind it: new, ack, cancel, cancelled and its copy, with that many other orders open.
// Usage: node bench/gateway-alone.js OPEN_ORDERS

import { PROFILES } from '../dist/harness/profiles/built-in.js';
import { publishedRules } from '../dist/harness/profiles/profile.js';
import { NO_LIMIT, OrderGateway } from '../dist/src/index.js';

const openOrders = Number(process.argv[2]);
const STEPS_PER_ORDER = 5;
const TIMED_ORDERS = 500_000;

let id = 0;
let nowNs = 10e9;
let order = 0;
const ignore = () => {};
const gateway = new OrderGateway({
  port: {
    send: (request) => {
      id = request.id;
    },
    alert: ignore,
    setTimer: ignore,
    store: { append: ignore, replace: ignore },
  },
  rules: publishedRules(PROFILES.generic.venue),
  settings: { maxLong: NO_LIMIT, maxShort: NO_LIMIT, rate: 1e6, burst: 1000 },
  nowNs,
  loggedIn: true,
});

// The messages going in are reused, so that all that is allocated is the gateway's own.
const place = { kind: 'new', order: 0, symbol: 'XYZ', side: 'buy', qty: 100, price: 999_900, tif: 'day' };
const cancel = { kind: 'cancel', order: 0 };
const view = { id: 0, venueId: 0, symbol: 'XYZ', side: 'buy', price: 999_900, cumQty: 0 };
const ack = { kind: 'ack', ...view, revision: 1, status: 'open', openQty: 100 };
const cancelled = {
  kind: 'cancelled',
  ...view,
  revision: 2,
  status: 'cancelled',
  openQty: 0,
  cancelledQty: 100,
  reason: 'requested',
};
const copy = { kind: 'copy', report: cancelled };

function open() {
  nowNs += 10_000;
  place.order = ++order;
  if (gateway.intent(place, nowNs) !== 'sent') throw new Error('the gateway refused an order');
  ack.id = id;
  gateway.receive(ack, nowNs);
}

function live(count) {
  for (let index = 0; index < count; index++) {
    open();
    cancel.order = order;
    gateway.intent(cancel, nowNs);
    cancelled.id = id;
    gateway.receive(cancelled, nowNs);
    gateway.receive(copy, nowNs);
  }
}

for (let index = 0; index < openOrders; index++) open();
live(200_000);
const startedMs = performance.now();
live(TIMED_ORDERS);
const stepNs = ((performance.now() - startedMs) * 1e6) / (TIMED_ORDERS * STEPS_PER_ORDER);

// A collection in the middle of a short stretch makes its growth negative or small, so the median is the true figure.
const growths = Array.from({ length: 101 }, () => {
  const before = process.memoryUsage().heapUsed;
  live(500);
  return (process.memoryUsage().heapUsed - before) / (500 * STEPS_PER_ORDER);
}).sort((a, b) => a - b);
if (gateway.openBreaks() > 0 || gateway.exposure('XYZ', 'buy') !== 100 * openOrders)
  throw new Error('the gateway lost count');
console.log(JSON.stringify({ stepNs, stepBytes: growths[50] }));
