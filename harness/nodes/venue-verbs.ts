import type { Clock } from '../kernel/scheduler.js';
import { DEFAULT_PRICE, type Step } from '../scenario/scenario.js';
import type { Book } from '../venue/book.js';
import { FixAcceptor } from '../venue/sessions/fix-acceptor.js';
import type { Venue } from '../venue/venue.js';
import type { VenueOrder } from '../venue/venue-order.js';

export interface VenueStage {
  readonly clock: Clock;
  readonly venue: Venue;
  readonly impliedSymbol: string;
  readonly symbols: Iterable<string>;
  findOrder(id: string): VenueOrder | null | undefined;
}

/** Carries out a step that happens at the venue. Returns false if it found nothing to act on. */
export function actAtVenue(stage: VenueStage, step: Step): boolean {
  const { venue, impliedSymbol } = stage;
  const order = step.trade ?? step.quote;
  if (order !== undefined) {
    venue.engine.counterparty(
      order.symbol ?? impliedSymbol,
      order.side,
      order.qty,
      order.price ?? null,
      order === step.quote,
    );
  } else if (step.stall !== undefined) venue.stall(step.stall.for);
  else if (step.congest !== undefined) venue.intake.congest(step.congest);
  else if (step.halt !== undefined) halt(stage, step.halt);
  else if (step.expire !== undefined) venue.desk.cancelAll(({ tif }) => tif !== 'gtc', 'expired');
  else if (step.resetSequence !== undefined && venue.session instanceof FixAcceptor)
    venue.session.reset(step.resetSequence);
  else return actOnOrder(stage, step);
  return true;
}

function actOnOrder({ venue: { engine }, findOrder }: VenueStage, { fill, venueCancel, bust, correct }: Step): boolean {
  const amendment = bust ?? correct;
  const order = findOrder((fill ?? venueCancel ?? amendment)?.id ?? '');
  if (order === null || order === undefined) return false;
  if (amendment !== undefined) {
    // A bust is final: it cannot itself be busted or corrected.
    const execution =
      amendment.fill === undefined
        ? order.executions?.findLast(({ qty }) => qty > 0)
        : order.executions?.[amendment.fill - 1];
    if (execution === undefined || execution.qty === 0) return false;
    engine.amend(order, execution, correct?.qty ?? 0, correct?.price ?? execution.price);
  } else if (order.status !== 'open') return false;
  else if (fill !== undefined) engine.fill(order, fill.qty, fill.price ?? order.price ?? DEFAULT_PRICE);
  else engine.cancel(order, 'venue', venueCancel?.qty);
  return true;
}

function halt({ clock, venue, symbols }: VenueStage, spec: NonNullable<Step['halt']>): void {
  const books: Book[] = [...(spec.symbol === undefined ? symbols : [spec.symbol])].map((symbol) =>
    venue.engine.book(symbol),
  );
  for (const book of books) book.haltCount++;
  if (spec.cancels) venue.desk.cancelAll(({ book }) => books.includes(book), 'halted');
  clock.at(clock.nowNs + spec.for, () => {
    for (const book of books) book.haltCount--;
  });
}
