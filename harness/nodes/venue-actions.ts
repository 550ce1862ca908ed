import type { Action } from '../scenario/action.js';
import { defaultPriceOf } from '../scenario/scenario.js';
import { FixAcceptor } from '../venue/fix-acceptor.js';
import type { VenueOrder } from '../venue/venue-order.js';
import type { Client, NodeContext } from './context.js';

export type VenueAction = Action<'trade' | 'quote' | 'stall' | 'congest' | 'halt' | 'expire' | 'resetSequence'>;

export type OrderAction = Action<'fill' | 'venueCancel' | 'bust' | 'correct'>;

/** Carries out an action on the venue as a whole. Returns false if the venue has no such thing. */
export function actOnVenue(world: NodeContext, client: Client, action: VenueAction): boolean {
  const { exchange, member, activity } = world;
  switch (action.verb) {
    case 'trade':
    case 'quote': {
      const { symbol = client.impliedSymbol, side, qty, price = null } = action;
      exchange.counterparty(symbol, side, qty, price, action.verb === 'quote');
      return true;
    }
    case 'stall':
      activity.timedFault(action.for);
      member.stall(action.for);
      return true;
    case 'congest':
      activity.timedFault(action.for + action.by);
      member.ingress.congest(action);
      return true;
    case 'halt':
      activity.timedFault(action.for);
      halt(world, action.symbol === undefined ? client.symbols : [action.symbol], action);
      return true;
    case 'expire':
      member.requests.cancelAll(({ tif }) => tif !== 'gtc', 'expired');
      return true;
    case 'resetSequence':
      if (member.session instanceof FixAcceptor) member.session.reset(action.how);
      return member.session instanceof FixAcceptor;
  }
}

/** Carries out an action on one order. Returns false if it found nothing to act on. */
export function actOnOrder({ exchange }: NodeContext, order: VenueOrder, action: OrderAction): boolean {
  if (action.verb === 'bust' || action.verb === 'correct') {
    const execution = action.fill === undefined ? order.lastUnbustedExecution() : order.executions?.[action.fill - 1];
    // A bust is final: it cannot itself be busted or corrected.
    if (execution === undefined || execution.qty === 0) return false;
    if (action.verb === 'bust') exchange.amend(order, execution, 0, execution.price);
    else exchange.amend(order, execution, action.qty, action.price ?? execution.price);
  } else if (order.status !== 'open') return false;
  else if (action.verb === 'venueCancel') exchange.cancel(order, 'venue', action.qty);
  else exchange.fill(order, action.qty, action.price ?? order.price ?? defaultPriceOf(order.book.instrument));
  return true;
}

function halt({ clock, exchange, member }: NodeContext, symbols: Iterable<string>, action: Action<'halt'>): void {
  const books = Array.from(symbols, (symbol) => exchange.book(symbol));
  for (const book of books) book.haltCount++;
  if (action.cancels) member.requests.cancelAll(({ book }) => books.includes(book), 'halted');
  clock.at(clock.nowNs + action.for, () => {
    for (const book of books) book.haltCount--;
  });
}
