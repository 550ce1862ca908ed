// Puts the router behind gatesim's port. To test your own gateway, call it from here instead.
import type { Gateway, Inbound, Intent, IntentResult, OrderState, OrderView } from 'gatesim';
import type { GatewaySetup } from 'gatesim/harness';
import { Pacer } from './pacer.js';
import { type Exchange, Router } from './router.js';

/** The router's own settings, with their defaults. Try `--set gateway.options.maxOrderSize=50`. */
export const options = { maxOrderSize: 1_000_000 };

const REFUSALS = {
  halted: 'killed',
  duplicate: 'state',
  badSize: 'invalid',
  notReady: 'offline',
  overLimit: 'exposure',
  tooFast: 'throttle',
} as const;

export default function createGateway({ port, rules, settings, options: own }: GatewaySetup): Gateway {
  const { maxLong, maxShort, rate, burst } = settings;
  const exchange: Exchange = {
    place: ({ ref: id, name: order, symbol, way: side, size: qty, limit: price, lifetime: tif }) =>
      port.send({ kind: 'new', id, order, symbol, side, qty, price, tif }),
    pull: ({ ref, exchangeRef }) => port.send({ kind: 'cancel', id: ref, venueId: exchangeRef }),
    enquire: ({ ref }, queryId) => port.send({ kind: 'queryStatus', queryId, id: ref }),
    wakeAt: (time) => port.setTimer(time),
  };
  const allowances = rules.limits.map(({ limit: most, perNs: span, weights }) => {
    return { most, span, weights: { place: weights.new, pull: weights.cancel, enquire: weights.queryStatus } };
  });
  const pacer = new Pacer(rate, burst, allowances);
  const router = new Router(exchange, pacer, {
    limits: { buy: maxLong, sell: maxShort },
    maxOrderSize: own.maxOrderSize as number,
    enquiries: rules.queries && { travel: rules.queries.requestTtlNs, lag: rules.queries.lagNs },
    pollEvery: rules.losesMessages && rules.dropCopyLagNs === null ? 10e9 : Number.POSITIVE_INFINITY,
    pullsByExchangeRef: rules.cancelBy === 'venueId',
  });

  function decide(intent: Intent, now: number): IntentResult {
    if (intent.kind === 'new') {
      const { order, symbol, side: way, qty: size, price: limit, tif: lifetime } = intent;
      const denial = router.place(order, { symbol, way, size, limit, lifetime }, now);
      return denial === null ? 'sent' : REFUSALS[denial];
    }
    if (intent.kind === 'kill') router.halt(now);
    else if (intent.kind === 'cancelAll')
      router.pullAll(({ symbol, way }) => (intent.symbol ?? symbol) === symbol && (intent.side ?? way) === way, now);
    else {
      const ticket = router.tickets.get(intent.order);
      if (intent.kind !== 'cancel' || ticket?.phase !== 'open') return 'state';
      router.pull(ticket, now);
    }
    return 'sent';
  }

  function update({ id, revision: version, venueId: exchangeRef, status: phase, cumQty, openQty }: OrderView): void {
    router.update(Number(id), { version, exchangeRef, phase, done: cumQty, left: openQty });
  }

  function hear(message: Inbound, now: number): void {
    if ('revision' in message) update(message);
    else if (message.kind === 'copy') update(message.report);
    else if (message.kind === 'linkDown') router.interrupted('down');
    else if (message.kind === 'linkUp' || message.kind === 'gap') router.interrupted('catchingUp');
    else if (message.kind === 'caughtUp') router.resumed(!message.complete, now);
    else if (message.kind === 'reject') {
      pacer.pauseUntil(now + message.retryAfterNs);
      if (message.request === 'new' && message.reason !== 'duplicateId') router.neverWorked(Number(message.id));
    } else if (message.kind === 'status') {
      if (message.order === null) router.neverWorked(Number(message.id));
      else update(message.order);
      router.answered(Number(message.id), message.queryId);
    }
  }

  return {
    declares: {
      maxLong,
      maxShort,
      budget: { rate, burst },
      supports: ['cancelAll', 'kill', 'marketOrders', 'anyVenue'],
    },
    intent(intent, nowNs) {
      const result = decide(intent, nowNs);
      router.work(nowNs);
      return result;
    },
    receive(message, nowNs) {
      hear(message, nowNs);
      router.work(nowNs);
    },
    timer: (nowNs) => router.work(nowNs),
    position: (symbol) => router.position(symbol),
    exposure: (symbol, side) => router.worstCase(symbol, side),
    orderState(order): OrderState | undefined {
      const ticket = router.tickets.get(order);
      if (ticket?.phase !== 'open') return ticket?.phase;
      if (ticket.isPulled) return 'pendingCancel';
      return ticket.version === 0 ? 'pendingNew' : ticket.done > 0 ? 'partial' : 'live';
    },
  };
}
