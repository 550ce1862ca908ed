import type { ExecutionReport } from '../../src/protocol/reports.js';
import type { OrderRecord, SymbolRecord } from '../facts/order-record.js';
import { eachTurn, type Invariant, inSymbol } from './invariant.js';

interface Booking {
  position: number;
  /** All that the venue's position has risen and fallen by, and what of that the gateway has yet to book. */
  risenQty: number;
  fallenQty: number;
  unbookedRiseQty: number;
  unbookedFallQty: number;
}

/** Every move of the gateway's position books something that happened at the venue, and nothing is booked twice. */
export const fillBookedOnce: Invariant = {
  name: 'fill-booked-once',
  watch(run, fail) {
    const bookings: Booking[] = [];
    /** The message in hand, if it is a fill that the gateway has had before. */
    let repeated: ExecutionReport | undefined;
    let lastCopy: object | undefined;
    const bookingOf = ({ index }: SymbolRecord): Booking => {
      while (bookings.length <= index) {
        bookings.push({ position: 0, risenQty: 0, fallenQty: 0, unbookedRiseQty: 0, unbookedFallQty: 0 });
      }
      return bookings[index] as Booking;
    };
    const check = (account: SymbolRecord, order?: OrderRecord): void => {
      const booking = bookingOf(account);
      const position = run.gateway === null ? booking.position : run.gateway.position(account.symbol);
      const movedQty = position - booking.position;
      if (movedQty === 0) return;
      booking.position = position;
      if (movedQty > 0) booking.unbookedRiseQty -= movedQty;
      else booking.unbookedFallQty += movedQty;
      if (booking.unbookedRiseQty >= 0 && booking.unbookedFallQty >= 0) return;
      const booked =
        repeated === undefined || movedQty !== (repeated.side === 'buy' ? repeated.execQty : -repeated.execQty)
          ? `a ${movedQty > 0 ? 'rise' : 'fall'} of ${account.text(Math.abs(movedQty))} that no fill or bust accounts for`
          : `fill e${repeated.execId} twice`;
      const positions = `its position${inSymbol(run, account)} is ${account.text(position)}, and the venue's is ${account.text(account.position)}`;
      fail(`the gateway booked ${booked}: ${positions}`, order);
    };
    return {
      changed: (order, _report, addedFilledQty) => {
        if (addedFilledQty === 0) return;
        const booking = bookingOf(order.account);
        const qty = Math.abs(addedFilledQty);
        if (addedFilledQty > 0 === (order.side === 'buy')) {
          booking.risenQty += qty;
          booking.unbookedRiseQty += qty;
        } else {
          booking.fallenQty += qty;
          booking.unbookedFallQty += qty;
        }
      },
      // A new life books everything afresh, from its store or from the venue.
      crashed: () => {
        for (const booking of bookings) {
          Object.assign(booking, {
            position: 0,
            unbookedRiseQty: booking.risenQty,
            unbookedFallQty: booking.fallenQty,
          });
        }
      },
      intended: () => {
        repeated = undefined;
      },
      delivered: (message, order) => {
        const report = message.kind === 'copy' ? message.report : message;
        // A gateway may book from the drop copy, which can come first.
        const isRepeat = report.kind === 'fill' && (order?.heardExecutions?.has(report.execId) || report === lastCopy);
        repeated = isRepeat ? report : undefined;
        if (message.kind === 'copy') lastCopy = report;
      },
      reacted: eachTurn(run, check),
    };
  },
};
